import assert from 'node:assert/strict';
import { Client, type RequestOptions } from './client.js';
import { Deployment, type DeploymentOptions } from './deployment.js';
import { bodyOf, type Reply } from './reply.js';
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

/** A deployment, and what its buyers and its operator do. Actions that may be refused give the whole reply. */
export class Shop extends Deployment {
  readonly anonymous = this.withToken(undefined);
  readonly admin = this.withToken(ADMIN_TOKEN);

  withToken(token: string | undefined): Client {
    return new Client(() => this.url, token);
  }

  buyer(buyerId: string, claims?: object): Client {
    return this.withToken(signToken({ sub: buyerId, ...claims }));
  }

  openSale(fields?: Record<string, unknown>): Promise<Resource> {
    return bodyOf(this.admin.post('/v1/admin/sales', saleBody(fields)));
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
    { on, key, ...body }: With = {},
  ): Promise<Reply> {
    const items = Object.entries(wanted).map(([sku, quantity]) => ({ sku, quantity }));
    return this.buyer(buyerId).post(`/v1/sales/${sale.id}/carts`, { items, ...body }, { on, key });
  }

  buyCart(sale: Resource, buyerId: string, wanted: Record<string, number>, options?: With): Promise<Resource> {
    return bodyOf(this.tryBuyCart(sale, buyerId, wanted, options));
  }

  cancel(order: Resource, options?: RequestOptions): Promise<Reply> {
    return this.buyer(order.buyerId).post(`/v1/orders/${order.id}/cancel`, undefined, options);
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

  /** Moves the deadline close and waits for it. It must be in the future on arrival, so each try leaves more room. */
  async expire(order: Resource): Promise<void> {
    let seconds = 0.025;
    await until(() =>
      bodyOf(this.admin.patch(`/v1/admin/orders/${order.id}`, { expiresAt: inSeconds((seconds *= 2)) })),
    );
    await this.untilOrderIs(order, 'expired');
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
    const orders = await this.sql('SELECT sku, status, quantity FROM orders WHERE sale_id = ?', [sale.id]);
    const owners = new Map((await this.readSale(sale)).items.map((item: any) => [item.sku, item.stockOf ?? item.sku]));
    for (const { sku, total, available, reserved, sold } of items) {
      const units = (status: string) =>
        orders.reduce(
          (sum: number, row: any) => sum + (owners.get(row.sku) === sku && row.status === status ? row.quantity : 0),
          0,
        );
      assert.deepEqual({ sku, reserved, sold }, { sku, reserved: units('pending_payment'), sold: units('paid') });
      assert.ok(available >= 0 && total === available + reserved + sold, `${sku} does not add up`);
    }
    const { ok, findings } = await this.audit(sale);
    assert.ok(ok && findings.length === 0, `The audit found ${JSON.stringify(findings)}`);
  }
}

/** A shop for the tests of this file or `describe` block. */
export function useShop(options?: DeploymentOptions): Shop {
  const shop = new Shop(options);
  beforeAll(() => shop.open(), 240_000);
  afterAll(() => shop.close());
  return shop;
}
