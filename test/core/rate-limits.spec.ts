import {
  type Instance,
  outcomeOf,
  type Reply,
  type Resource,
  SKU,
  tally,
  times,
  unique,
  until,
  useShop,
} from '../support/index.js';
import { UNKNOWN_ID } from './matchers.js';

const LIMIT = 3;
const BURST = 60;

const shop = useShop({
  instances: [
    { env: { RATE_LIMIT_BUYER: `${LIMIT}` } },
    { env: { RATE_LIMIT_IP: `${LIMIT}`, TRUST_PROXY: '127.0.0.0/8' } },
    { env: { RATE_LIMIT_IP: `${LIMIT}` } },
  ],
});
let sale: Resource;
let perBuyer: Instance, behindProxy: Instance, direct: Instance;
beforeAll(async () => {
  sale = await shop.openSale({ stock: 10_000, limitPerBuyer: null });
  [perBuyer, behindProxy, direct] = shop.instances as [Instance, Instance, Instance];
});

const buyFrom = (on: Instance, forwardedFor: string) =>
  shop.tryBuy(sale, undefined, { on, headers: { 'x-forwarded-for': forwardedFor } });

/** Sends a burst, of which one allowance may pass, plus what refills while it lasts. Gives how many passed. */
async function expectOneAllowance(request: (index: number) => Promise<Reply>): Promise<number> {
  const startedMs = performance.now();
  const { rate_limited: refused = 0 } = tally(await times(BURST, request));
  const seconds = (performance.now() - startedMs) / 1000;
  expect(BURST - refused).toBeGreaterThanOrEqual(LIMIT);
  expect(BURST - refused).toBeLessThanOrEqual(Math.ceil(LIMIT * (1 + seconds)));
  return BURST - refused;
}

describe("a buyer's rate limit", () => {
  it('refuses the excess, which buys nothing, and lets the buyer in again later', async () => {
    const passed = await expectOneAllowance(() => shop.tryBuy(sale, 'alice', { on: perBuyer }));

    expect(await shop.buyer('alice').list(`/v1/orders?saleId=${sale.id}`)).toHaveLength(passed);
    expect(outcomeOf(await shop.tryBuy(sale, 'bob', { on: perBuyer }))).toBe(201);
    await until(() => shop.buy(sale, 'alice', { on: perBuyer }));
  });

  it('comes before the body is judged, and counts cancels', async () => {
    const buyer = shop.buyer(unique('buyer'));

    await expectOneAllowance((n) =>
      buyer.post(n % 2 ? `/v1/sales/${sale.id}/orders` : `/v1/orders/${UNKNOWN_ID}/cancel`, '{', { on: perBuyer }),
    );
  });

  it('spares reads and admin routes', async () => {
    for (const on of shop.instances) {
      const reads = times(10, () => shop.buyer('carol').get('/v1/orders', { on }));
      const purchases = times(10, () =>
        shop.admin.post(`/v1/admin/sales/${sale.id}/orders`, { sku: SKU, buyerId: 'carol' }, { on }),
      );

      expect(tally([...(await reads), ...(await purchases)])).toEqual({ 200: 10, 201: 10 });
    }
  });
});

describe("an address's rate limit", () => {
  it('is not shared by buyers who come through one proxy', async () => {
    expect(tally(await times(BURST, (n) => buyFrom(behindProxy, `192.0.2.${n}`)))).toEqual({ 201: BURST });
    expect(tally(await times(BURST, (n) => buyFrom(behindProxy, `::ffff:192.0.2.${100 + n}`)))).toEqual({ 201: BURST });
    expect(tally(await times(BURST, () => buyFrom(perBuyer, '192.0.2.1')))).toEqual({ 201: BURST });
  });

  it("is not escaped by forging the entries before the proxy's own", async () => {
    await expectOneAllowance((n) => buyFrom(behindProxy, `198.51.100.${n}, 203.0.113.7`));
  });

  it('is not escaped by a header from a client that is no trusted proxy', async () => {
    await expectOneAllowance((n) => buyFrom(direct, `198.51.100.${n}`));
  });

  it('covers an IPv6 /64 as one client', async () => {
    await expectOneAllowance((n) => buyFrom(behindProxy, `2001:db8:0:ffff::${n}`));

    expect(tally(await times(BURST, (n) => buyFrom(behindProxy, `2001:db8:0:${n}::1`)))).toEqual({ 201: BURST });
  });

  it('bears a forwarded entry that is no address', async () => {
    expect([201, 'rate_limited']).toContain(outcomeOf(await buyFrom(behindProxy, 'unknown')));
  });
});
