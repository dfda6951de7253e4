import assert from 'node:assert/strict';
import { Client, type RequestOptions } from './client.js';
import { Deployment, type DeploymentOptions } from './deployment.js';
import { bodyOf, type Reply, retried } from './reply.js';
import { releaseUrls } from './release.js';
import { SaleClock } from './sale-clock.js';
import { ADMIN_TOKEN, signToken, unique } from './tokens.js';
import { eventually, inSeconds, until } from './until.js';

/** A resource as the API gave it. */
export type Resource = { id: string } & Record<string, any>;

/** Request options beside fields of the body. */
type With = RequestOptions & Record<string, unknown>;

export const SKU = 'PHONE-1';

/** A live sale with a new id. `stock` and `price` are those of its one item, and other fields go into the sale. */
export function saleBody({ stock = 10, price = 99900, ...fields }: Record<string, unknown> = {}) {
  return {
    id: unique('sale'),
    title: 'Test sale',
    currency: 'CNY',
    startsAt: inSeconds(-60),
    endsAt: inSeconds(3600),
    items: [{ sku: SKU, price, stock }],
    ...fields,
  };
}

/** The chaos suite and hooks run in none. */
function runningTest(): unknown {
  return typeof expect === 'undefined' ? undefined : expect.getState().currentTestIdentity?.();
}

/** A deployment, and what its buyers and its operator do. Actions that may be refused give the whole reply. */
export class Shop extends Deployment {
  readonly anonymous = this.withToken(undefined);
  readonly admin = this.withToken(ADMIN_TOKEN);
  private readonly clocks = new Map<string, SaleClock>();
  private readonly salesByTest = new Map<unknown, Resource[]>();

  withToken(token: string | undefined): Client {
    return new Client(() => this.url, token);
  }

  buyer(buyerId: string, claims?: object): Client {
    return this.withToken(signToken({ sub: buyerId, ...claims }));
  }

  async openSale(fields?: Record<string, unknown>): Promise<Resource> {
    const sale = await bodyOf(this.admin.post('/v1/admin/sales', saleBody(fields)));
    this.salesByTest.set(runningTest(), [...(this.salesByTest.get(runningTest()) ?? []), sale]);
    return sale;
  }

  /** Asks for the sale's first item unless `sku` is given. `claims` go into the token. */
  tryBuy(sale: Resource, buyerId = unique('buyer'), { on, key, headers, claims, ...body }: With = {}): Promise<Reply> {
    const purchase = { sku: sale.items[0].sku, ...body };
    return this.buyer(buyerId, claims as object).post(`/v1/sales/${sale.id}/orders`, purchase, { on, key, headers });
  }

  /** A purchase that must succeed. Gives the order. */
  buy(sale: Resource, buyerId?: string, options?: With): Promise<Resource> {
    return bodyOf(this.tryBuy(sale, buyerId, options));
  }

  /** `wanted` has the quantity of each SKU. */
  tryBuyCart(
    sale: Resource,
    buyerId: string,
    wanted: Record<string, number>,
    { on, key, claims, ...body }: With = {},
  ): Promise<Reply> {
    const items = Object.entries(wanted).map(([sku, quantity]) => ({ sku, quantity }));
    return this.buyer(buyerId, claims as object).post(`/v1/sales/${sale.id}/carts`, { items, ...body }, { on, key });
  }

  buyCart(sale: Resource, buyerId: string, wanted: Record<string, number>, options?: With): Promise<Resource> {
    return bodyOf(this.tryBuyCart(sale, buyerId, wanted, options));
  }

  cancel(order: Resource, options?: RequestOptions): Promise<Reply> {
    return this.buyer(order.buyerId).post(`/v1/orders/${order.id}/cancel`, undefined, options);
  }

  /** As the order's buyer, and under a new reference, unless told otherwise. */
  checkOut(order: Resource, { on, ...fields }: With = {}): Promise<Reply> {
    const checkout = { buyerId: order.buyerId, reference: unique('store-order'), ...fields };
    return this.admin.post(`/v1/admin/orders/${order.id}/checkout`, checkout, { on });
  }

  /** Pays the right amount under a new reference, unless told otherwise. */
  pay(order: Resource, { on, ...fields }: With = {}): Promise<Reply> {
    const { amount, currency } = order;
    const payment = { provider: 'bank', reference: unique('ref'), amount, currency, ...fields };
    return this.admin.post(`/v1/admin/orders/${order.id}/payments`, payment, { on });
  }

  refund(payment: Resource, { on, ...body }: With = {}): Promise<Reply> {
    return this.admin.post(`/v1/admin/payments/${payment.id}/refund`, body, { on });
  }

  adjustStock(sale: Resource, delta: number, { on, key = unique('key'), ...fields }: With = {}): Promise<Reply> {
    const adjustment = { sku: sale.items[0].sku, delta, reason: 'recount', ...fields };
    return this.admin.post(`/v1/admin/sales/${sale.id}/stock-adjustments`, adjustment, { on, key });
  }

  control(sale: Resource, action: 'pause' | 'resume' | 'end'): Promise<Reply> {
    return this.admin.post(`/v1/admin/sales/${sale.id}/${action}`);
  }

  /** An erasure asks every open sale, so one that another test is loading can cost it a 503. It is safe to repeat. */
  erase(buyerId: string): Promise<Reply> {
    return retried(() => this.admin.delete(`/v1/admin/buyers/${encodeURIComponent(buyerId)}`));
  }

  readSale(sale: Resource): Promise<Resource> {
    return bodyOf(this.admin.get(`/v1/admin/sales/${sale.id}`));
  }

  /** The order as it is now, with its payments. */
  readOrder(order: Resource): Promise<Resource> {
    return bodyOf(this.admin.get(`/v1/admin/orders/${order.id}`));
  }

  /** `{ sku, total, available, reserved, sold }` of one item. */
  async stock(sale: Resource, sku: string = sale.items[0].sku) {
    const { items } = await bodyOf(this.admin.get(`/v1/admin/sales/${sale.id}/stock`));
    return items.find((item: any) => item.sku === sku);
  }

  audit(sale: Resource) {
    return bodyOf(this.admin.get(`/v1/admin/sales/${sale.id}/audit`));
  }

  /** `inSeconds` by this sale's clock. */
  inSeconds(sale: { id: string }, seconds: number): string {
    return new Date(this.clockOf(sale.id).nowMs() + seconds * 1000).toISOString();
  }

  /**
   * Moves the clock of `sale` forward, or else those of all sales that this test has opened, and returns once every
   * instance follows. Work that falls due, such as an expiry, comes with the next sweep.
   */
  async moveClockTo(
    time: string,
    { plusSeconds = 0, sale }: { plusSeconds?: number; sale?: { id: string } } = {},
  ): Promise<void> {
    const sales = sale ? [sale] : this.salesByTest.get(runningTest());
    assert.ok(sales, 'This test has opened no sale, so name one');
    await Promise.all(sales.map(({ id }) => this.clockOf(id).moveTo(Date.parse(time) + plusSeconds * 1000)));
  }

  /** Moves the clock past the order's deadline and grace, and so past every earlier one of its sale, and waits for its expiry. */
  async outlast(order: Resource): Promise<void> {
    const sale = await this.readSale({ id: order.saleId });
    await this.moveClockTo(order.expiresAt, { sale, plusSeconds: sale.paymentGraceSeconds });
    await this.untilOrderIs(order, 'expired');
  }

  /** Expires this order alone: its deadline comes close first, so the sale's clock moves by little more than the grace. */
  async expire(order: Resource): Promise<void> {
    const sale = { id: order.saleId };
    // The deadline must be in the future on arrival, so each try leaves more room.
    let seconds = 0.1;
    const hurried = await until(() =>
      bodyOf(this.admin.patch(`/v1/admin/orders/${order.id}`, { expiresAt: this.inSeconds(sale, (seconds *= 2)) })),
    );
    // An earlier release has no clock to move, and no grace.
    await (releaseUrls.has(this.url) ? this.untilOrderIs(order, 'expired') : this.outlast(hurried));
  }

  async untilOrderIs(order: Resource, status: string): Promise<void> {
    await eventually(async () => assert.equal((await this.readOrder(order)).status, status));
  }

  async untilSaleIs(sale: Resource, status: string): Promise<void> {
    await eventually(async () => assert.equal((await this.readSale(sale)).status, status));
  }

  /** Waits until MySQL has every change of the sale, and gives the stock reading. */
  untilPersisted(sale: Resource) {
    return until(async () => {
      const reading = await bodyOf(this.admin.get(`/v1/admin/sales/${sale.id}/stock`));
      assert.equal(reading.unpersisted, 0);
      return reading;
    });
  }

  /** Takes the sale out of Redis, and waits until it has been loaded from MySQL. */
  async rebuild(sale: Resource): Promise<void> {
    await this.untilPersisted(sale);
    await this.deleteKeys(await this.keys(sale));
    await this.untilPersisted(sale);
  }

  /** For a sale at rest: the stock reading adds up, MySQL's orders bear it out, and the audit finds nothing. */
  async expectBalanced(sale: Resource): Promise<void> {
    const { items } = await this.untilPersisted(sale);
    const orders = await this.sql('SELECT * FROM orders WHERE sale_id = ?', [sale.id]);
    const owners = new Map((await this.readSale(sale)).items.map((item: any) => [item.sku, item.stockOf ?? item.sku]));
    for (const { sku, total, available, reserved, sold } of items) {
      const units = (status: string) =>
        orders.reduce(
          (sum: number, row: any) =>
            sum + (owners.get(row.sku) === sku && row.status === status ? row.quantity - (row.returned_part ?? 0) : 0),
          0,
        );
      assert.deepEqual({ sku, reserved, sold }, { sku, reserved: units('pending_payment'), sold: units('paid') });
      assert.ok(available >= 0 && total === available + reserved + sold, `${sku} does not add up`);
    }
    const { ok, findings } = await this.audit(sale);
    assert.ok(ok && findings.length === 0, `The audit found ${JSON.stringify(findings)}`);
  }

  /** environment.js calls it after each test. It takes that test's sales out of the sweep, which would tend them for the rest of the file. */
  async retireSales(test: unknown): Promise<void> {
    const ids = (this.salesByTest.get(test) ?? []).filter((sale) => this.isWorthRetiring(sale)).map(({ id }) => id);
    if (ids.length > 0) await this.sql('UPDATE ledgers SET in_redis = FALSE WHERE sale_id IN (?)', [ids]);
  }

  /** A room costs two transactions a second. Other sales stay, for tests that look at the whole shop. A MySQL of its own may be down. */
  protected isWorthRetiring({ room }: Resource): boolean {
    return Boolean(room) && !this.mysqlServer;
  }

  private clockOf(saleId: string): SaleClock {
    if (!this.clocks.has(saleId)) this.clocks.set(saleId, new SaleClock(this, saleId));
    return this.clocks.get(saleId)!;
  }
}

/** A shop for the tests of this file or `describe` block. */
export function useShop(options?: DeploymentOptions): Shop {
  const shop = new Shop(options);
  beforeAll(() => shop.open(), 240_000);
  afterAll(() => shop.close());
  return shop;
}
