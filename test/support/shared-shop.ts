import assert from 'node:assert/strict';
import { openDeployments } from './deployment.js';
import type { Instance } from './instance.js';
import { isRelease } from './release.js';
import { Shop, useShop } from './shop.js';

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
    await this.disconnect();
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
 * Two default instances, which other files use at the same time. It is for tests that touch only their own sales:
 * no bans, regions, webhooks or keys, no lists across sales, no logs, no signals or further instances, and no timing.
 */
export function useSharedShop(): Shop {
  if (isRelease({})) return useShop({ instances: 2 });
  const shop = new SharedShop();
  beforeAll(() => shop.open(), 240_000);
  afterAll(() => shop.close());
  return shop;
}
