import { actionsOf } from '../fair/actions.js';
import { stockMoves } from '../support/events.js';
import {
  bodyOf,
  eventually,
  inSeconds,
  invalidFields,
  outcomeOf,
  type Resource,
  SKU,
  times,
  unique,
  until,
  useShop,
} from '../support/index.js';
import { LocalServer } from './local-server.js';

const shop = useShop({ env: { WEBHOOK_ALLOW_PRIVATE: 'true' } });
const { edit, enter, follow, unfollow } = actionsOf(shop);

const pathOf = (sale: Resource) => `/v1/admin/sales/${sale.id}`;
const openSale = (fields = {}) => shop.openSale({ latePaymentSeconds: 0, ...fields });
const movesOf = (sale: Resource) => stockMoves(shop, sale);
const feedOf = (sale: Resource, query: string) => shop.admin.list(`/v1/admin/events?saleId=${sale.id}&${query}`);

async function close(sale: Resource): Promise<void> {
  await bodyOf(shop.control(sale, 'end'));
  await until(async () => (await feedOf(sale, `type=sale.closed&test=${sale.test}`)).length > 0);
}

describe("a store's count of its stock", () => {
  it.concurrent('is right after an adjustment, a rebuild, the close and a restock', async () => {
    const sale = await openSale({ stock: 10 });
    const [, shipped, returned, early] = await times(4, async () => bodyOf(shop.pay(await shop.buy(sale))));
    await times(2, () => bodyOf(shop.adjustStock(sale, 100, { key: 'once', reason: '加货\t"100"' })));
    await bodyOf(shop.refund(shipped!));
    await bodyOf(shop.refund(early!, { restock: true }));
    await shop.rebuild(sale);
    await shop.expectBalanced(sale);

    await close(sale);
    await bodyOf(shop.refund(returned!));
    for (let repeat = 0; repeat < 2; repeat++) await bodyOf(shop.refund(returned!, { restock: true }));

    expect(await movesOf(sale)).toEqual([
      `added ${SKU} 10`,
      `adjusted ${SKU} 100 加货\t"100"`,
      `closed ${SKU} -107`,
      `returned ${SKU} -1`,
    ]);
    await shop.expectBalanced(sale);
  });

  it.concurrent('follows items that are added, edited, imported and removed, and a deleted sale', async () => {
    const sale = await openSale({ items: [{ sku: 'A', price: 100, stock: 5 }] });
    const csv = { headers: { 'content-type': 'text/csv' } };

    await bodyOf(shop.admin.put(`${pathOf(sale)}/items/B`, { price: 100, stock: 7 }));
    await bodyOf(shop.admin.put(`${pathOf(sale)}/items/A`, { price: 100, stock: 3 }));
    await bodyOf(shop.admin.put(`${pathOf(sale)}/items/A`, { price: 200, stock: 3 }));
    await bodyOf(shop.admin.post(`${pathOf(sale)}/items/import`, 'sku,price,stock\nB,1.00,9\nC,1.00,4\n', csv));
    await bodyOf(shop.admin.delete(`${pathOf(sale)}/items/B`));
    await bodyOf(shop.admin.put(`${pathOf(sale)}/items/C`, { price: 100, stockOf: 'A' }));
    await shop.expectBalanced(sale);
    await bodyOf(shop.admin.delete(pathOf(sale)));

    expect(await movesOf(sale)).toEqual([
      'added A 5',
      'added B 7',
      'edited A -2',
      'edited B 2',
      'added C 4',
      'removed B -9',
      'edited C -4',
      'removed A -3',
    ]);
  });

  it.concurrent('gets the units of a closed sale back once, also if it is then deleted', async () => {
    const sale = await openSale({ stock: 4 });
    await close(sale);

    await bodyOf(shop.admin.delete(pathOf(sale)));

    expect(await movesOf(sale)).toEqual([`added ${SKU} 4`, `closed ${SKU} -4`]);
  });

  it.concurrent("moves shared stock under its owner's SKU", async () => {
    const items = [
      { sku: 'ADULT', price: 100, stock: 3 },
      { sku: 'CHILD', price: 50, stockOf: 'ADULT' },
    ];
    const sale = await openSale({ items });
    const payment = await bodyOf(shop.pay(await shop.buy(sale, 'alice', { sku: 'CHILD' })));
    await close(sale);

    await bodyOf(shop.refund(payment, { restock: true }));

    expect(await movesOf(sale)).toEqual(['added ADULT 3', 'closed ADULT -2', 'returned ADULT -1']);
  });

  it.concurrent('hears nothing of a sale that was made before the upgrade', async () => {
    const sale = await openSale();
    await shop.sql('UPDATE sales SET reports_stock = NULL WHERE sale_id = ?', [sale.id]);
    await shop.rebuild(sale);
    const before = await movesOf(sale);

    await bodyOf(shop.adjustStock(sale, 5));
    const payment = await bodyOf(shop.pay(await shop.buy(sale)));
    await close(sale);
    await bodyOf(shop.refund(payment, { restock: true }));

    expect(await movesOf(sale)).toEqual(before);
    await shop.expectBalanced(sale);
  });

  it.concurrent('is audited', async () => {
    const sale = await openSale({ stock: 8 });

    await shop.sql('DELETE FROM event_batches WHERE sale_id = ?', [sale.id]);

    expect((await shop.audit(sale)).findings).toEqual([
      { code: 'moves_mismatch', detail: expect.stringContaining('add up to 0, and the sale has taken 8') },
    ]);
  });
});

describe("the events for a shop's own mail", () => {
  it.concurrent('tell of a start once, when buyers can first buy', async () => {
    const sale = await openSale({ title: '开抢\t"now"', startsAt: inSeconds(600) });
    const clock = await openSale();
    await until(async () => (await feedOf(clock, 'type=sale.started')).length > 0);
    expect(await feedOf(sale, 'type=sale.started')).toEqual([]);

    const { startsAt } = await edit(sale, { startsAt: inSeconds(0) });

    await until(async () => (await feedOf(sale, 'type=sale.started')).length > 0);
    expect(await feedOf(sale, 'type=sale.started')).toMatchObject([
      { test: false, data: { saleId: sale.id, title: sale.title, startsAt } },
    ]);
    expect(await feedOf(clock, 'type=sale.started')).toHaveLength(1);
  });

  it.concurrent('are marked in a test sale, as its moves of stock are', async () => {
    const sale = await openSale({ test: true, line: 'waitlist', stock: 1 });
    await bodyOf(shop.pay(await shop.buy(sale)));
    await enter(sale, 'bob');
    await until(async () => (await feedOf(sale, 'test=true&type=sale.started')).length > 0);
    await close(sale);

    expect(await feedOf(sale, 'test=false')).toEqual([]);
    for (const type of ['stock.moved', 'sale.started', 'entry.lost']) {
      expect(await feedOf(sale, `test=true&type=${type}`)).toMatchObject([{ type, test: true }]);
    }
  });

  it.concurrent('come with a list of the followers, a page at a time', async () => {
    const sale = await openSale();
    for (const buyerId of ['李', 'bob', 'alice', 'ALICE', 'gone']) await bodyOf(follow(sale, buyerId));
    await bodyOf(unfollow(sale, 'gone'));

    expect(await shop.admin.list(`${pathOf(sale)}/followers?limit=3`)).toEqual(
      ['ALICE', 'alice', 'bob', '李'].map((buyerId) => ({ buyerId })),
    );
    expect(await invalidFields(shop.admin.get(`${pathOf(sale)}/followers?cursor=x`))).toEqual(['cursor']);
    expect(outcomeOf(await shop.admin.get('/v1/admin/sales/no-such-sale/followers'))).toBe('not_found');
  });
});

it('sends moves, starts and lost entries only to a webhook that names them, and erases a buyer there too', async () => {
  const types = ['stock.moved', 'sale.started', 'entry.lost'];
  const [usual, naming] = await times(2, () => LocalServer.start());
  await bodyOf(shop.admin.post('/v1/admin/webhooks', { url: usual!.url }));
  await bodyOf(shop.admin.post('/v1/admin/webhooks', { url: naming!.url, types }));
  const [sale, buyerId] = [await openSale({ line: 'waitlist', stock: 1 }), unique('entrant')];
  const eventsAt = ({ received }: LocalServer): Resource[] =>
    received
      .map(({ body }) => JSON.parse(body))
      .filter(({ data }) => data.saleId === sale.id)
      .sort((a, b) => a.id - b.id);

  await bodyOf(shop.pay(await shop.buy(sale)));
  await enter(sale, buyerId);
  await until(() => eventsAt(naming!).length === 2);
  await close(sale);

  await eventually(() => {
    expect(eventsAt(usual!).map(({ type }) => type)).toEqual(['order.created', 'order.paid', 'sale.closed']);
    expect(eventsAt(naming!).map(({ type }) => type)).toEqual(types);
  });
  expect(eventsAt(naming!)[2]!.data).toEqual({ saleId: sale.id, buyerId, sku: SKU, reason: 'ended' });
  const copies = () => shop.sql('SELECT 1 FROM webhook_deliveries WHERE LOCATE(?, body)', [buyerId]);
  expect(await copies()).toHaveLength(1);
  await bodyOf(shop.erase(buyerId));
  expect(await copies()).toEqual([]);
});
