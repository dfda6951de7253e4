import type { ServerResponse } from 'node:http';
import { ofDefaultTypes } from '../support/events.js';
import {
  bodyOf,
  eventually,
  invalidFields,
  outcomeOf,
  type Resource,
  times,
  unique,
  until,
  useShop,
} from '../support/index.js';
import { names } from '../fair/actions.js';
import { LocalServer } from './local-server.js';

const shop = useShop({ env: { WEBHOOK_ALLOW_PRIVATE: 'true' } });

const create = (body: object, key?: string) => shop.admin.post('/v1/admin/webhooks', body, { key });
const eventsAt = ({ received }: LocalServer): Resource[] => received.map(({ body }) => JSON.parse(body));
const feedOf = async (query: string) => ofDefaultTypes(await shop.admin.list(`/v1/admin/events?limit=1000&${query}`));
const idsOf = (events: Resource[]) => events.map(({ id }) => Number(id)).sort((a, b) => a - b);

/** A receiver that answers only when the test says so. */
async function holdingReceiver() {
  const held: ServerResponse[] = [];
  const receiver = await LocalServer.start((response) => held.push(response));
  const letGo = () => {
    receiver.handle = (response) => response.end();
    for (const response of held.splice(0)) response.end();
  };
  return { receiver, held, letGo };
}

/** Makes twenty orders for each cart, and waits until they are in the feed. */
async function crowd(cartCount: number) {
  const skus = names('SKU', 20);
  const items = skus.map((sku) => ({ sku, price: 100, stock: 1000 }));
  const sale = await shop.openSale({ carts: true, limitPerBuyer: null, items });
  const wanted = Object.fromEntries(skus.map((sku) => [sku, 1]));
  await times(cartCount, () => shop.buyCart(sale, unique('buyer'), wanted));
  await shop.untilPersisted(sale);
  return sale;
}

afterEach(async () => {
  for (const { id } of await shop.admin.list('/v1/admin/webhooks')) await shop.admin.delete(`/v1/admin/webhooks/${id}`);
});

describe('concurrency', () => {
  it('is 32 unless it is given, from 1 to 256, and part of what a key stands for', async () => {
    const { url } = await LocalServer.start();
    for (const concurrency of [0, 257, 1.5, '8', null]) {
      expect(await invalidFields(create({ url, concurrency }))).toEqual(['concurrency']);
    }
    await bodyOf(create({ url }, 'key'));
    await bodyOf(create({ url, concurrency: 256 }));

    expect(outcomeOf(await create({ url, concurrency: 32 }, 'key'))).toBe(201);
    expect(outcomeOf(await create({ url, concurrency: 33 }, 'key'))).toBe('idempotency_conflict');
    expect(await shop.admin.list('/v1/admin/webhooks')).toMatchObject([{ concurrency: 256 }, { concurrency: 32 }]);
  });

  it.each([1, 256])('of %i is used in full, and never passed', async (concurrency) => {
    const { receiver, held, letGo } = await holdingReceiver();
    await bodyOf(create({ url: receiver.url, concurrency }));
    const sale = await crowd(15);

    for (let answered = 0; answered < 3; answered++) {
      await until(() => receiver.received.length >= concurrency + answered);
      expect(held).toHaveLength(concurrency);
      held.shift()!.end();
    }

    letGo();
    await until(() => receiver.received.length >= 300);
    expect(idsOf(eventsAt(receiver))).toEqual(idsOf(await feedOf(`saleId=${sale.id}`)));
  });

  it('sends the rest past a request that is never answered', async () => {
    const receiver = await LocalServer.start((response) => receiver.received.length > 1 && response.end());
    const { id } = await bodyOf(create({ url: receiver.url, concurrency: 2 }));
    await crowd(15);

    await until(() => receiver.received.length === 300);

    const pending = () => shop.admin.list(`/v1/admin/webhooks/${id}/deliveries?status=pending`);
    await eventually(async () => expect(await pending()).toMatchObject([{ attempts: 0 }]));
  });
});

describe('events about money', () => {
  it('go before a crowd of orders, which all follow, once each', async () => {
    const { receiver, held, letGo } = await holdingReceiver();
    const { id } = await bodyOf(create({ url: receiver.url, concurrency: 1 }));
    const sale = await crowd(50);
    const order = await shop.buy(sale);
    await shop.refund(await bodyOf(shop.pay(order)));
    await shop.pay(order);

    // One answer at a time, until the last of the money has come: the log shows it before the worker puts it first.
    await until(async () => {
      const [newest] = (await bodyOf(shop.admin.get(`/v1/admin/webhooks/${id}/deliveries?limit=1`))).data;
      if (newest?.type === 'payment.refund_due' && eventsAt(receiver).some(({ type }) => type === newest.type))
        return true;
      held.shift()?.end();
      return false;
    });
    letGo();
    await until(() => receiver.received.length >= 1005, 60_000);

    const events = eventsAt(receiver);
    const money = events.slice(0, 100).filter(({ type }) => type !== 'order.created');
    expect(money.map(({ type }): string => type).sort()).toEqual([
      'order.paid',
      'order.refunded',
      'payment.refund_due',
      'payment.refunded',
    ]);
    expect(idsOf(events)).toEqual(idsOf(await feedOf(`saleId=${sale.id}`)));
  });

  it('go first when all that failed is sent again', async () => {
    const receiver = await LocalServer.start();
    const { id } = await bodyOf(create({ url: receiver.url, concurrency: 1 }));
    const failed = ['order.created', 'order.expired', 'order.paid'].map((type, at) => [
      id,
      at + 1e6,
      type,
      'failed',
      0,
      JSON.stringify({ type }),
    ]);
    await shop.sql('INSERT INTO webhook_deliveries (webhook_id, event_id, type, status, created_at, body) VALUES ?', [
      failed,
    ]);

    await bodyOf(shop.admin.post(`/v1/admin/webhooks/${id}/retry`));

    await until(() => receiver.received.length === 3);
    expect(eventsAt(receiver).map(({ type }) => type)).toEqual(['order.paid', 'order.created', 'order.expired']);
  });
});

describe('the events of a test sale', () => {
  it('are marked, and reach only the readers and webhooks that ask for tests', async () => {
    const [real, rehearsing] = await times(2, () => LocalServer.start());
    expect(await bodyOf(create({ url: real!.url }))).toMatchObject({ test: false });
    expect(await bodyOf(create({ url: rehearsing!.url, test: true }))).toMatchObject({ test: true });
    const cursor = (await shop.sql('SELECT last_id FROM event_counter'))[0].last_id;
    const run = async (test: boolean) => {
      const sale = await shop.openSale({ test, latePaymentSeconds: 0 });
      const order = await shop.buy(sale);
      await times(2, () => bodyOf(shop.pay(order)));
      await shop.control(sale, 'end');
      await shop.untilSaleIs(sale, 'closed');
      return order;
    };
    const [realOrder, testOrder] = await Promise.all([run(false), run(true)]);

    const types = ['order.created', 'order.paid', 'payment.refund_due', 'sale.closed'];
    for (const [receiver, query, test, { saleId }] of [
      [real!, '', false, realOrder],
      [rehearsing!, '&test=true', true, testOrder],
    ] as const) {
      await until(() => eventsAt(receiver).some(({ type }) => type === 'sale.closed'));
      const feed = ofDefaultTypes((await bodyOf(shop.admin.get(`/v1/admin/events?cursor=${cursor}${query}`))).data);
      expect(feed).toMatchObject(types.map((type) => ({ type, test, data: { saleId } })));
      await eventually(() => expect(eventsAt(receiver).sort((a, b) => +a.id - +b.id)).toEqual(feed));
    }
    expect(await feedOf(`saleId=${testOrder.saleId}`)).toEqual([]);
    expect(await feedOf(`orderId=${testOrder.id}`)).toHaveLength(3);
    expect(await feedOf(`orderId=${realOrder.id}&test=true`)).toEqual([]);
  });
});
