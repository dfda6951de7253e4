import assert from 'node:assert/strict';
import { PROVIDER_SETTINGS } from '../integrate/providers.js';
import { openDeployments } from './deployment.js';
import type { Instance } from './instance.js';
import { isRelease } from './release.js';
import { Shop, useShop } from './shop.js';

// The sales of hooks belong to no test.
const IN_HOOKS = undefined;

/** A test file's view of the shop that shared-shop-process.ts runs. */
class SharedShop extends Shop {
  override async open(): Promise<this> {
    const { prefix, dir, env, urls } = await describeSharedShop();
    Object.assign(this, { prefix, dir, env });
    // They are not this file's to stop, so only their addresses are here.
    this.instances.push(...urls.map((url: string) => ({ url, running: true, options: {} }) as Instance));
    openDeployments?.add(this);
    await this.connect(env.REDIS_URL, env.DATABASE_URL);
    // The driver loads code at its first query, which jest forbids once one of several concurrent tests has ended.
    await this.sql('SELECT 1');
    return this;
  }

  override async close(): Promise<void> {
    openDeployments?.delete(this);
    await this.retireSales(IN_HOOKS).finally(() => this.disconnect());
  }

  protected override isWorthRetiring(): boolean {
    return true;
  }

  override async recentLogs(): Promise<string> {
    return (await describeSharedShop()).logs;
  }
}

async function describeSharedShop(): Promise<any> {
  const description = await (await fetch(process.env.TEST_SHARED_SHOP!)).json();
  assert.ok(description, 'The shared shop is not running');
  return description;
}

/**
 * Two instances with default settings and all providers, which several files use at once. Its lists hold
 * what other files have made, so tests name what is their own with `unique`. They leave no webhook, nor a ban or region
 * that another file could meet, and they have no logs, signals or further instances.
 */
export function useSharedShop(): Shop {
  if (isRelease({})) return useShop({ instances: 2, env: PROVIDER_SETTINGS });
  const shop = new SharedShop();
  beforeAll(() => shop.open(), 240_000);
  afterAll(() => shop.close());
  return shop;
}
