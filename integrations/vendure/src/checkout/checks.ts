import { Inject, Injectable } from '@nestjs/common';
import { idsAreEqual, Logger, Order, ProductVariantService, type RequestContext } from '@vendure/core';
import { byCheckout, Database, hasWonLines, lineOf } from '../database.js';
import type { WonLine } from '../entities.js';
import { Flashsale } from '../flashsale.js';
import { type FlashsaleOptions, LOG, OPTIONS } from '../options.js';
import { SetAside } from '../stock/set-aside.js';
import { Tasks } from '../tasks.js';
import { isIntact, NO_UNITS } from './carts.js';

const ENDED = 'An item from the flash sale is no longer held for you, and leaves your cart.';
const UNREACHABLE = 'The flash sale cannot be reached, and you have not been charged. Please try again.';

/** Only the Shop API charges. Anything else, such as a provider's webhook, records money that has been taken. */
const isAboutToCharge = (ctx: RequestContext): boolean => ctx.apiType === 'shop';

/** What stands between a won line and the buyer's money. Each check gives the reason to refuse, if there is one. */
@Injectable()
export class Checks {
  constructor(
    private readonly database: Database,
    private readonly flashsale: Flashsale,
    private readonly setAside: SetAside,
    private readonly tasks: Tasks,
    private readonly variants: ProductVariantService,
    @Inject(OPTIONS) private readonly options: FlashsaleOptions,
  ) {}

  async beforeArrangingPayment(ctx: RequestContext, order: Order): Promise<string | undefined> {
    if (!hasWonLines(order)) return undefined;
    const lines = await this.unpaidLines(ctx, order);
    const ended = isAboutToCharge(ctx) ? await this.checkWins(ctx, order, lines) : undefined;
    const refusal = ended ?? (await this.checkOrdinaryLines(ctx, order, lines));
    await this.setAside.lend(ctx, lines);
    return refusal;
  }

  async beforeCharging(ctx: RequestContext, order: Order): Promise<string | undefined> {
    if (!hasWonLines(order)) return undefined;
    // A second press of the button waits here until the first has been charged.
    const present = await this.database.transaction(ctx, (txCtx) => this.database.lock(txCtx, Order, order.id));
    if (!isAboutToCharge(ctx)) return undefined;
    if (present?.state !== order.state) return 'This order has just been paid or changed.';
    return this.checkWins(ctx, order, await this.unpaidLines(ctx, order));
  }

  private async unpaidLines(ctx: RequestContext, order: Order): Promise<WonLine[]> {
    const lines = await this.database.wonLines(ctx, order.id);
    return lines.filter((won) => won.state === 'in_cart' || won.state === 'dropped');
  }

  private async checkWins(ctx: RequestContext, order: Order, unpaid: WonLine[]): Promise<string | undefined> {
    for (const [checkoutId, lines] of byCheckout(unpaid)) {
      if (!lines.some((won) => lineOf(order, won))) continue;
      const refusal = await this.checkWin(ctx, order, checkoutId, lines);
      if (!refusal) continue;
      if (refusal !== UNREACHABLE) await this.tasks.add(ctx, order.id, checkoutId);
      return refusal;
    }
    return undefined;
  }

  private async checkWin(ctx: RequestContext, order: Order, id: string, lines: WonLine[]): Promise<string | undefined> {
    if (!isIntact(order, lines)) return ENDED;
    if (!(await this.setAside.covers(ctx, lines))) return NO_UNITS;
    const request = { buyerId: String(order.customerId), reference: order.code, holdSeconds: this.options.holdSeconds };
    const result = await this.flashsale.inRequest.startCheckout(id, request);
    if (result.ok) return result.data.lines.length === lines.length ? undefined : ENDED;
    if (['invalid_state', 'not_found', 'in_checkout'].includes(result.problem.code)) return ENDED;
    Logger.warn(
      `Order ${order.code} was not charged, because flashsale could not be asked: ${result.problem.detail}`,
      LOG,
    );
    return UNREACHABLE;
  }

  /** Vendure's own check is about to count the sale's units too, and an ordinary line must not live on those. */
  private async checkOrdinaryLines(ctx: RequestContext, order: Order, lines: WonLine[]): Promise<string | undefined> {
    for (const line of order.lines) {
      if (lines.some((won) => lineOf(order, won) === line)) continue;
      if (!lines.some((won) => idsAreEqual(won.variantId, line.productVariantId))) continue;
      if (line.quantity <= (await this.variants.getSaleableStockLevel(ctx, line.productVariant))) continue;
      return `There is not enough of ${line.productVariant.sku} left at the usual price.`;
    }
    return undefined;
  }
}
