import type { OnApplicationBootstrap, OnModuleDestroy } from '@nestjs/common';
import { BootstrappedEvent, ConfigService, EventBus, PluginCommonModule, VendurePlugin } from '@vendure/core';
import { Carts } from './checkout/carts.js';
import { Checks } from './checkout/checks.js';
import { Prices } from './checkout/prices.js';
import { Database } from './database.js';
import { FeedCursor, SaleStock, Task, WonLine } from './entities.js';
import { Flashsale } from './flashsale.js';
import { addHooks, assertHooked } from './hooks.js';
import { checkOptions, type FlashsaleOptions, OPTIONS } from './options.js';
import { OrderChanges } from './reports/order-changes.js';
import { Payments } from './reports/payments.js';
import { Shipping } from './reports/shipping.js';
import { TaskRunner } from './reports/task-runner.js';
import { OrderLineResolver, SHOP_SCHEMA, ShopResolver } from './shop-api.js';
import { Feed } from './stock/feed.js';
import { SetAside } from './stock/set-aside.js';
import { Tasks } from './tasks.js';

let options: FlashsaleOptions | undefined;

function givenOptions(): FlashsaleOptions {
  if (!options) throw new Error('List the plugin as FlashsalePlugin.init({ url, adminToken, jwtSecret }).');
  return options;
}

@VendurePlugin({
  compatibility: '^3.8.2',
  imports: [PluginCommonModule],
  entities: [SaleStock, WonLine, Task, FeedCursor],
  configuration: addHooks,
  shopApiExtensions: { schema: SHOP_SCHEMA, resolvers: [ShopResolver, OrderLineResolver] },
  providers: [
    { provide: OPTIONS, useFactory: givenOptions },
    Flashsale,
    Database,
    Tasks,
    SetAside,
    Feed,
    Prices,
    Carts,
    Checks,
    Payments,
    Shipping,
    OrderChanges,
    TaskRunner,
  ],
})
export class FlashsalePlugin implements OnApplicationBootstrap, OnModuleDestroy {
  static init(given: FlashsaleOptions): typeof FlashsalePlugin {
    options = checkOptions(given);
    return FlashsalePlugin;
  }

  constructor(
    private readonly config: ConfigService,
    private readonly events: EventBus,
    private readonly feed: Feed,
    private readonly runner: TaskRunner,
  ) {}

  onApplicationBootstrap(): void {
    assertHooked(this.config);
    // Only then have the shop's strategies been set up.
    this.events.ofType(BootstrappedEvent).subscribe(() => {
      this.feed.loop.start();
      this.runner.loop.start();
    });
  }

  async onModuleDestroy(): Promise<void> {
    await Promise.all([this.feed.loop.stop(), this.runner.loop.stop()]);
  }
}
