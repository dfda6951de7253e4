import { Webhook } from 'standardwebhooks';
import { saleEvents } from '../support/events.js';
import {
  bodyOf,
  eventually,
  invalidFields,
  outcomeOf,
  type Resource,
  Shop,
  tally,
  times,
  until,
  useShop,
} from '../support/index.js';
import { answering, down, LocalServer, silent } from './local-server.js';

const ALLOWED = { WEBHOOK_ALLOW_PRIVATE: 'true' };

const shop = useShop({ env: ALLOWED });

const pathOf = (webhook: Resource) => `/v1/admin/webhooks/${webhook.id}`;

function subscribe(url: string, types?: string[], on: Shop = shop): Promise<Resource> {
  return bodyOf(on.admin.post('/v1/admin/webhooks', { url, types }));
}

function untilLogged(webhook: Resource, deliveries: object[], on: Shop = shop): Promise<any[]> {
  return until(async () => {
    const log = await on.admin.list(`${pathOf(webhook)}/deliveries`);
    expect(log).toMatchObject(deliveries);
    return log;
  }, 30_000);
}

const retry = (webhook: Resource, { id }: Resource) => shop.admin.post(`${pathOf(webhook)}/deliveries/${id}/retry`);
const buyOne = async () => shop.buy(await shop.openSale());

afterEach(async () => {
  for (const webhook of await shop.admin.list('/v1/admin/webhooks')) await shop.admin.delete(pathOf(webhook));
});

it('sends the events from then on as the feed has them, signed, and only the types asked for', async () => {
  const sale = await shop.openSale();
  await shop.buy(sale);
  await shop.untilPersisted(sale);
  const [all, paidOnly] = await times(2, () => LocalServer.start());
  const webhook = await subscribe(`${all!.url}/in?a=1`);
  const narrow = await subscribe(paidOnly!.url, ['order.paid']);

  await shop.pay(await shop.buy(sale, "买家 '\\😀", { metadata: { note: '"%\n\u2028?' } }));

  const delivered = { status: 'delivered', attempts: 1, responseStatus: 200, error: null, nextAttemptAt: null };
  await untilLogged(webhook, [delivered, delivered]);
  await untilLogged(narrow, [{ ...delivered, type: 'order.paid' }]);
  const [, created, paid] = await saleEvents(shop, sale);
  const verified = all!.received.map(({ body, headers }) => new Webhook(webhook.secret).verify(body, headers as any));
  expect(verified.toSorted((a: any, b: any) => a.id - b.id)).toEqual([created, paid]);
  expect(all!.received[0]).toMatchObject({ method: 'POST', url: '/in?a=1' });
  const { body, headers } = paidOnly!.received[0]!;
  expect(headers['webhook-id']).toBe(paid.id);
  expect(() => new Webhook(webhook.secret).verify(body, headers as any)).toThrow();
  expect(JSON.stringify([await shop.admin.list('/v1/admin/webhooks'), shop.instance(0).logs])).not.toContain('whsec_');
});

it('times out, backs off and follows no redirect, while a good endpoint waits for none of that', async () => {
  const [good, elsewhere] = await times(2, () => LocalServer.start());
  const hanging = await LocalServer.start(silent);
  const failing = await LocalServer.start(answering(500));
  const moved = await LocalServer.start(answering(307, { location: elsewhere!.url }));
  const endless = await LocalServer.start((response) => response.write(Buffer.alloc(1 << 20)));
  const [toHanging, toFailing, toMoved, toEndless] = await Promise.all(
    [hanging, failing, moved, endless, good!].map(({ url }) => subscribe(url, ['order.created'])),
  );
  const order = await buyOne();
  await until(() => hanging.received.length === 1);
  await untilLogged(toFailing!, [{ status: 'pending', attempts: 1, responseStatus: 500, error: 'answered 500' }]);
  failing.handle = answering(204);

  const cancelsOnly = await LocalServer.start();
  const toCancels = await subscribe(cancelsOnly.url, ['order.cancelled']);
  await shop.cancel(order);
  await untilLogged(toCancels, [{ status: 'delivered' }]);
  expect(good!.received).toHaveLength(1);
  await untilLogged(toHanging!, [{ attempts: 0 }]);

  await untilLogged(toEndless!, [{ status: 'delivered' }]);
  await untilLogged(toMoved!, [{ status: 'pending', responseStatus: 307 }]);
  await untilLogged(toFailing!, [{ status: 'delivered', attempts: 2, responseStatus: 204, error: null }]);
  await untilLogged(toHanging!, [{ status: 'pending', responseStatus: null, error: 'no answer within 10 s' }]);
  const [first, second] = failing.received;
  expect(second!.atMs - first!.atMs).toBeGreaterThanOrEqual(5000);
  expect([second!.headers['webhook-id'], second!.body]).toEqual([first!.headers['webhook-id'], first!.body]);
  expect(elsewhere!.received).toEqual([]);
});

it('gives up after twelve attempts, and redelivers when asked', async () => {
  const receiver = await LocalServer.start(answering(400));
  const webhook = await subscribe(receiver.url);
  await buyOne();
  const [delivery] = await untilLogged(webhook, [{ attempts: 1 }]);
  await shop.sql('UPDATE webhook_deliveries SET attempts = 11, next_attempt_at = 0');
  await untilLogged(webhook, [{ status: 'failed', attempts: 12, nextAttemptAt: null }]);
  expect(await shop.admin.list(`${pathOf(webhook)}/deliveries?status=pending`)).toEqual([]);

  receiver.handle = answering(200);
  for (const attempts of [13, 14]) {
    expect(await bodyOf(retry(webhook, delivery))).toMatchObject({ id: delivery.id, status: 'pending' });
    await untilLogged(webhook, [{ status: 'delivered', attempts }]);
  }
  expect(outcomeOf(await retry(webhook, { id: '999999' }))).toBe('not_found');
});

it('makes one endpoint of requests with one key, and gives each its secret', async () => {
  const { url } = await LocalServer.start();
  const create = (body: object, key = 'once') => shop.admin.post('/v1/admin/webhooks', body, { key });

  const replies = await times(3, () => create({ url, types: ['order.paid', 'order.expired'] }));
  replies.push(await create({ url, types: ['order.expired', 'order.paid'] }));

  expect(tally(replies)).toEqual({ 201: 4 });
  expect(replies.filter(({ headers }) => headers['idempotent-replayed'])).toHaveLength(3);
  for (const { body } of replies) expect(body).toEqual(replies[0]!.body);
  expect(outcomeOf(await create({ url }))).toBe('idempotency_conflict');
  expect(await shop.admin.list('/v1/admin/webhooks')).toHaveLength(1);
  expect((await create({ url }, 'ONCE')).body.id).not.toBe(replies[0]!.body.id);
});

it('lists a failing endpoint from its first failure, names the orders, and resends all that is undelivered', async () => {
  const receiver = await LocalServer.start();
  const webhook = await subscribe(receiver.url, ['order.created', 'payment.refund_due']);
  const listed = async () => (await shop.admin.list('/v1/admin/webhooks'))[0];
  const retryAll = () => shop.admin.post(`${pathOf(webhook)}/retry`);
  const first = await buyOne();
  await untilLogged(webhook, [{ status: 'delivered', orderId: first.id }]);
  expect(await listed()).toMatchObject({ undelivered: 0, error: null });
  expect(await retryAll()).toMatchObject({ body: { retried: 0 }, headers: { 'idempotent-replayed': 'true' } });

  receiver.handle = answering(500);
  const order = await buyOne();
  await shop.pay(order, { amount: 1 });
  const failing = { status: 'pending', orderId: order.id, error: 'answered 500' };
  const [refundDue] = await untilLogged(webhook, [failing, failing, {}]);
  expect(await listed()).toMatchObject({ undelivered: 2, error: 'answered 500' });
  await shop.sql("UPDATE webhook_deliveries SET next_attempt_at = 9e12 WHERE status = 'pending'");
  await shop.sql("UPDATE webhook_deliveries SET status = 'failed', next_attempt_at = NULL WHERE event_id = ?", [
    refundDue.id,
  ]);

  receiver.handle = answering(200);
  expect(await bodyOf(retryAll())).toEqual({ retried: 2 });

  await untilLogged(webhook, [{ status: 'delivered' }, { status: 'delivered' }, { attempts: 1 }]);
  expect(await listed()).toMatchObject({ undelivered: 0, error: null });
  expect(await shop.admin.list('/v1/admin/activity?action=retryWebhook')).toMatchObject([{ details: { retried: 2 } }]);
});

it('resends more deliveries than one statement changes', async () => {
  const webhook = await subscribe((await LocalServer.start()).url);
  const rows = Array.from({ length: 2001 }, (_, n) => [webhook.id, n + 1e6, 'sale.closed', 'failed', 0, '{}']);
  await shop.sql('INSERT INTO webhook_deliveries (webhook_id, event_id, type, status, created_at, body) VALUES ?', [
    rows,
  ]);

  expect(await bodyOf(shop.admin.post(`${pathOf(webhook)}/retry`))).toEqual({ retried: 2001 });
  expect(await shop.admin.list(`${pathOf(webhook)}/deliveries?status=failed`)).toEqual([]);
});

it('turns an endpoint off on a 410 until a retry, and sends a deleted one nothing', async () => {
  const gone = await LocalServer.start(answering(410));
  const [deleted, witness] = await times(2, () => LocalServer.start());
  const webhook = await subscribe(gone.url);
  const toDeleted = await subscribe(deleted!.url);
  await buyOne();
  const [delivery] = await untilLogged(webhook, [{ responseStatus: 410 }]);
  await untilLogged(toDeleted, [{ status: 'delivered' }]);
  expect((await shop.admin.delete(pathOf(toDeleted))).status).toBe(204);
  expect(await shop.admin.list('/v1/admin/webhooks')).toMatchObject([{ id: webhook.id, active: false }]);

  const toWitness = await subscribe(witness!.url);
  await buyOne();
  await untilLogged(toWitness, [{ status: 'delivered' }]);
  expect([gone.received.length, deleted!.received.length]).toEqual([1, 1]);
  expect(outcomeOf(await shop.admin.get(`${pathOf(toDeleted)}/deliveries`))).toBe('not_found');
  expect(outcomeOf(await shop.admin.delete(pathOf(toDeleted)))).toBe('not_found');

  gone.handle = answering(200);
  await retry(webhook, delivery);
  await untilLogged(webhook, [{ status: 'delivered' }, { status: 'delivered' }]);
});

it('names what is wrong with a new endpoint, takes at most 100, and needs ADMIN_TOKEN', async () => {
  const { url } = await LocalServer.start();
  const create = (body: object) => shop.admin.post('/v1/admin/webhooks', body);
  for (const bad of [undefined, 'shop', url.replace('http', 'ftp'), url.replace('//', '//me:secret@'), `${url}/\n`]) {
    expect(await invalidFields(create({ url: bad }))).toEqual(['url']);
  }
  for (const types of [[], ['order.lost'], 'order.paid'])
    expect(await invalidFields(create({ url, types }))).toEqual(['types']);

  const key = await bodyOf(shop.admin.post('/v1/admin/keys', { name: 'operator', role: 'operator' }));
  expect(outcomeOf(await shop.withToken(key.token).get('/v1/admin/webhooks'))).toBe('forbidden');

  await shop.sql('INSERT INTO webhooks (id, url, types, secret, active, queued_event_id, created_at) VALUES ?', [
    Array.from({ length: 99 }, (_, n) => [n + 1, url, null, '', false, 0, 0]),
  ]);
  expect(tally(await times(3, () => create({ url })))).toEqual({ 201: 1, invalid_state: 2 });
  await shop.sql('DELETE FROM webhooks WHERE id < 100');
});

describe('with separate workers', () => {
  const split = useShop({ instances: [{ role: 'api', env: ALLOWED }] });

  it('refuses a private address when it is named, and again when it is connected to', async () => {
    const strict = await split.addInstance();
    const receiver = await LocalServer.start();
    const urls = [receiver.url, receiver.url.replace('127.0.0.1', 'localhost')];
    for (const url of urls) {
      expect(await invalidFields(split.admin.post('/v1/admin/webhooks', { url }, { on: strict }))).toEqual(['url']);
    }

    const webhooks = await Promise.all(urls.map((url) => subscribe(url, undefined, split)));
    await split.buy(await split.openSale());

    for (const webhook of webhooks) {
      await untilLogged(webhook, [{ status: 'pending', error: expect.stringContaining('private') }], split);
      await split.admin.delete(pathOf(webhook));
    }
    expect(receiver.received).toEqual([]);
    await strict.stop();
  });

  it('delivers every event although the receiver was down, a worker was killed and Redis lost its jobs', async () => {
    const worker = await split.addInstance({ role: 'worker', env: ALLOWED });
    const receiver = await LocalServer.start(down);
    const webhook = await subscribe(receiver.url.replace('127.0.0.1', 'localhost'), undefined, split);
    const sale = await split.openSale({ stock: 300 });
    await times(100, () => split.buy(sale));
    await until(() => receiver.received.length >= 100);

    receiver.handle = silent;
    const before = receiver.received.length;
    await times(100, () => split.buy(sale));
    await until(() => receiver.received.length > before);
    await worker.kill();
    await times(50, () => split.buy(sale));
    const arrived = new Set<string>();
    const accept: typeof silent = (response, { body, headers }) => {
      arrived.add((new Webhook(webhook.secret).verify(body, headers as any) as Resource).id);
      response.end();
    };
    // The pauses between attempts have a test of their own.
    const untilArrived = (count: number) =>
      until(async () => {
        await split.sql('UPDATE webhook_deliveries SET next_attempt_at = 0 WHERE next_attempt_at > 0');
        return arrived.size === count;
      }, 60_000);
    receiver.handle = accept;
    await worker.start();
    await untilArrived(250);

    receiver.handle = down;
    await times(50, () => split.buy(sale));
    await split.untilPersisted(sale);
    await split.deleteKeys(await split.keys());
    receiver.handle = accept;
    await untilArrived(300);

    const feed = await saleEvents(split, sale);
    expect(arrived).toEqual(new Set(feed.map(({ id }) => id)));
  }, 180_000);

  it('keeps only the newest 10,000 deliveries that are done with', async () => {
    const webhook = await subscribe((await LocalServer.start()).url, undefined, split);
    const rows = Array.from({ length: 10_005 }, (_, n) => [
      webhook.id,
      n + 1,
      'order.paid',
      n ? 'delivered' : 'failed',
      0,
      '',
    ]);
    await split.sql('INSERT INTO webhook_deliveries (webhook_id, event_id, type, status, created_at, body) VALUES ?', [
      rows,
    ]);

    await split.addInstance({ role: 'worker' });

    const oldest = 'SELECT event_id FROM webhook_deliveries WHERE webhook_id = ? ORDER BY event_id LIMIT 2';
    await eventually(async () =>
      expect(await split.sql(oldest, [BigInt(webhook.id)])).toEqual([{ event_id: '1' }, { event_id: '6' }]),
    );
  });
});
