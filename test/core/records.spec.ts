import { ORDER } from '../../src/ledger/records/records.js';
import { orderView } from '../../src/ledger/views.js';
import { saleEvents } from '../support/events.js';
import { bodyOf, eventually, type Resource, type Shop, SKU, until, useShop } from '../support/index.js';

const keyOf = (shop: Shop, sale: Resource, name: string) => `${shop.prefix}:{${sale.id}}:${name}`;

describe("orders' records", () => {
  const shop = useShop();
  const recordOf = async (sale: Resource, orderId: string) =>
    (await shop.redis.hget(keyOf(shop, sale, 'orders'), orderId))!;

  it.concurrent.each([99900, 0])('are as the order is defined, at a price of %d', async (price) => {
    const sale = await shop.openSale({ price });
    const order = await shop.buy(sale, 'alice', { key: 'k-1', metadata: { gift: 'yes' } });

    const record = await recordOf(sale, order.id);

    const stored = ORDER.decode(record);
    expect(ORDER.encode(stored)).toBe(record);
    expect(orderView(sale.id, stored)).toEqual(order);
    expect(stored).toMatchObject({
      paidAt: price === 0 ? stored.createdAt : null,
      expiredAt: null,
      cancelledAt: null,
      refundedAt: null,
      lapsed: false,
      fromLine: false,
      retryKey: 'k-1',
      metadataDigest: expect.stringMatching(/^[\w-]{22}$/),
    });
  });

  it.concurrent('are as the order is defined, also from the line', async () => {
    const sale = await shop.openSale({ stock: 0, line: 'waitlist' });
    const entryPath = `/v1/sales/${sale.id}/entry`;
    await bodyOf(shop.buyer('alice').post(entryPath, { sku: SKU }));
    await bodyOf(shop.adjustStock(sale, 1));

    const record = await recordOf(
      sale,
      await until(async () => (await bodyOf(shop.buyer('alice').get(entryPath))).orderId),
    );

    expect(ORDER.encode(ORDER.decode(record))).toBe(record);
    expect(ORDER.decode(record)).toMatchObject({ buyerId: 'alice', lapsed: false, fromLine: true, retryKey: null });
  });

  it.concurrent.each([
    ['paid', (cart: Resource) => shop.pay(cart)],
    ['edited', ({ id }: Resource) => shop.admin.patch(`/v1/admin/orders/${id}`, { checkoutAdjustment: 500 })],
    ['cancelled', ({ id }: Resource) => shop.admin.post(`/v1/admin/orders/${id}/cancel`, { reason: "it's gone" })],
  ])('reach MySQL with every field when ten are %s at once, by one UPDATE', async (_, change) => {
    const skus = [...'ABCDEFGHIJ'];
    const items = skus.map((sku, n) => ({ sku, price: 100 + n, stock: 1 }));
    const sale = await shop.openSale({ carts: true, limitPerBuyer: null, items });
    const cart = await shop.buyCart(sale, 'alice', Object.fromEntries(skus.map((sku) => [sku, 1])));

    await bodyOf(change(cart));

    const rows = await shop.sql(`SELECT ${ORDER.columns.join()}, spare_bytes FROM orders WHERE sale_id = ?`, [sale.id]);
    expect(rows).toHaveLength(10);
    for (const { spare_bytes, ...columns } of rows) {
      const stored = ORDER.decode(Object.values(columns).join('\t'));
      expect(stored).toEqual(ORDER.decode(await recordOf(sale, stored.id)));
      expect([stored.version, spare_bytes]).toEqual([2, null]);
    }
  });

  it.concurrent("keep a shop's reason for a cancel as text, through a rebuild", async () => {
    const sale = await shop.openSale();
    const order = await shop.buy(sale, 'alice');
    const reason = "价格\twrong\n'; --";

    const cancelled = await bodyOf(shop.admin.post(`/v1/admin/orders/${order.id}/cancel`, { reason }));
    await shop.expectBalanced(sale);
    await shop.rebuild(sale);

    expect(cancelled).toMatchObject({ status: 'cancelled', cancelReason: reason });
    await eventually(async () =>
      expect(await bodyOf(shop.buyer('alice').get(`/v1/orders/${order.id}`))).toEqual(cancelled),
    );
    expect((await saleEvents(shop, sale)).at(-1).data).toEqual(cancelled);
    await shop.expectBalanced(sale);
  });
});

describe('what a newer release has stored', () => {
  const shop = useShop();

  it('is refused in Redis, for that sale alone', async () => {
    const [newer, other] = await Promise.all([shop.openSale(), shop.openSale()]);

    await shop.redis.hset(keyOf(shop, newer, 'meta'), 'format', 99);
    expect((await shop.tryBuy(newer)).status).toBe(503);

    expect((await shop.tryBuy(other)).status).toBe(201);
  });

  it('stops the flush at a change that is not known, and keeps it', async () => {
    const sale = await shop.openSale();
    const outbox = keyOf(shop, sale, 'outbox');

    await shop.redis
      .multi()
      .xadd(outbox, '1-0', '0', 'voucher\tV-1', 'mark', '1.1.0', 'bytes', 11)
      .hset(keyOf(shop, sale, 'meta'), 'seq', 1, 'mark', '1.1.0', 'bytes', 11)
      .exec();

    await until(() => JSON.stringify(shop.instance(0).logs).includes('does not know: voucher'));
    expect(await shop.sql('SELECT seq FROM ledgers WHERE sale_id = ?', [sale.id])).toEqual([{ seq: 0 }]);
    expect(await shop.redis.xlen(outbox)).toBe(1);
  });

  it('stops a boot', async () => {
    await shop.sql('UPDATE stored_format SET format = 99');

    await expect(shop.addInstance()).rejects.toThrow('the database has format 99');
  });
});
