import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { AdminClient, BuyerClient, type FeedEvent, type InboxMessage, type Result } from '../../src/client/index.js';
import { checkConformance } from '../support/conformance.js';
import { ADMIN_TOKEN, eventually, inSeconds, saleBody, signToken, SKU, until, useShop } from '../support/index.js';
import { answering, down, LocalServer, silent } from './local-server.js';

const ROOT = join(import.meta.dirname, '../..');

const shop = useShop({ instances: [{ args: ['--demo'], env: { WEBHOOK_ALLOW_PRIVATE: 'true' } }] });

/** Holds the replies that the client gets against the OpenAPI document, like those of every other test. */
const faults: unknown[] = [];
const checkedFetch: typeof fetch = async (url, init) => {
  const response = await fetch(url, init);
  const { origin, pathname } = new URL(url as string);
  const bytes = Buffer.from(await response.clone().arrayBuffer());
  const body = bytes.length > 0 ? JSON.parse(bytes.toString()) : '';
  const reply = { status: response.status, headers: Object.fromEntries(response.headers), bytes, body };
  await checkConformance({ baseUrl: origin, method: init!.method!, path: pathname, ...reply }).catch((fault) =>
    faults.push(fault),
  );
  return response;
};
afterAll(() => expect(faults).toEqual([]));

const adminClient = () => new AdminClient({ baseUrl: `${shop.url}/`, token: ADMIN_TOKEN, fetch: checkedFetch });
const buyerClient = (sub: string, options = {}) =>
  new BuyerClient({ baseUrl: shop.url, token: async () => signToken({ sub }), fetch: checkedFetch, ...options });

async function dataOf<T>(pending: Promise<Result<T>>): Promise<T> {
  const result = await pending;
  if (!result.ok) throw new Error(result.problem.detail);
  return result.data;
}

describe('against the service', () => {
  it('takes a buyer from the sale to a paid order, with refusals as values', async () => {
    const { id } = await shop.openSale({ stock: 1 });
    const [alice, bob] = [buyerClient('alice'), buyerClient('bob')];
    expect(await dataOf(alice.getTime())).toHaveProperty('now');
    expect((await dataOf(alice.listSales({ limit: 1, cursor: undefined }))).data).toHaveLength(1);
    expect(await dataOf(alice.getSale(id))).toMatchObject({ status: 'live' });
    expect((await dataOf(alice.findRegions({ lat: 1.5, lng: -2 }))).data).toEqual([]);

    const first = await dataOf(alice.buy(id, { sku: SKU }));
    expect(await bob.buy(id, { sku: SKU })).toMatchObject({
      ok: false,
      status: 409,
      problem: { code: 'sold_out', mayReturn: true },
    });
    expect(await dataOf(alice.cancelOrder(first.id))).toMatchObject({ status: 'cancelled' });
    const order = await until(() => dataOf(bob.buy(id, { sku: SKU })));
    await dataOf(bob.payInSandbox(order.id));

    expect(await dataOf(bob.getOrder(order.id))).toMatchObject({ status: 'paid' });
    expect((await dataOf(bob.listOrders({ saleId: id }))).data).toHaveLength(1);
  });

  it('buys once when the first reply is lost', async () => {
    const sale = await shop.openSale({ limitPerBuyer: null });
    let attempts = 0;
    const losing: typeof fetch = async (url, init) => {
      const response = await checkedFetch(url, init);
      if (++attempts === 1) throw new TypeError('fetch failed');
      return response;
    };

    expect(await buyerClient('alice', { fetch: losing }).buy(sale.id, { sku: SKU })).toMatchObject({
      ok: true,
      replayed: true,
    });

    expect(await shop.stock(sale)).toMatchObject({ reserved: 1 });
  });

  it('enters a draw, and does not wait for a sale that has not started', async () => {
    const { id } = await shop.openSale({ line: 'draw', startsAt: inSeconds(600) });
    const alice = buyerClient('alice');

    expect(await alice.buy(id, { sku: SKU })).toMatchObject({
      problem: { code: 'not_started' },
      retryAfterSeconds: expect.any(Number),
    });
    const sent: string[] = [];
    const watched = new BuyerClient({
      baseUrl: shop.url,
      token: signToken({ sub: 'alice' }),
      fetch: (url, request) => (sent.push(request!.body as string), fetch(url, request)),
    });
    await dataOf(watched.enterLine(id, { sku: SKU }));
    expect(await dataOf(alice.getEntry(id))).toMatchObject({ state: 'waiting', salt: JSON.parse(sent[0]!).salt });
    expect((await dataOf(alice.listEntries(id))).data).toMatchObject([{ state: 'waiting' }]);
    expect((await dataOf(buyerClient('bob').listEntries(id))).data).toEqual([]);
    expect(await dataOf(alice.getDraw(id))).toHaveProperty('seedHash');
    expect(await dataOf(alice.leaveLine(id))).toMatchObject({ state: 'withdrawn' });
    expect((await dataOf(adminClient().listEntries(id))).data).toHaveLength(1);
  });

  it('streams the inbox until it is told to stop, or is refused', async () => {
    const { id } = await shop.openSale();
    const carol = buyerClient('carol', { fetch });
    await dataOf(carol.followSale(id));
    const messages: InboxMessage[] = [];
    const stop = new AbortController();
    const onOpen = () => void adminClient().announce(id, '加货\n100');
    const watching = carol.watchInbox((message) => messages.push(message), { signal: stop.signal, onOpen });

    await eventually(() =>
      expect(messages.at(-1)).toMatchObject({ type: 'sale.announcement', data: { text: '加货\n100' } }),
    );
    stop.abort();

    expect(await watching).toBeUndefined();
    expect((await dataOf(carol.listInbox())).data[0]).toEqual(messages.at(-1));
    expect(await carol.unfollowSale(id)).toMatchObject({ ok: true, status: 204 });
    expect(await buyerClient('carol', { token: 'x' }).watchInbox(() => {})).toMatchObject({
      problem: { code: 'unauthorized' },
    });
  });

  it("runs a sale from the shop's server", async () => {
    const admin = adminClient();
    const { id } = await dataOf(admin.createSale(saleBody() as any));
    const sku = 'a/b?c #%';
    await dataOf(admin.updateSale(id, { title: 'New' }));
    expect((await dataOf(admin.putItem(id, sku, { price: 1, stock: 1 }))).items[1]).toMatchObject({ sku });
    await dataOf(admin.deleteItem(id, sku));
    expect(() => admin.deleteItem(id, '..')).toThrow(TypeError);
    await dataOf(admin.adjustStock(id, { sku: SKU, delta: 5, reason: 'found' }));
    const { id: orderId, amount, currency } = await dataOf(admin.buy(id, { sku: SKU, buyerId: 'dave' }));
    await dataOf(admin.updateOrder(orderId, { metadata: { gift: 'yes' } }));
    const payment = await dataOf(admin.recordPayment(orderId, { provider: 'bank', reference: 'r', amount, currency }));
    expect(await admin.cancelOrder(orderId)).toMatchObject({ problem: { code: 'invalid_state' } });
    await dataOf(admin.recordRefund(payment.id, { restock: true }));
    await dataOf(admin.recordDispute(payment.id, { status: 'open' }));
    await dataOf(admin.controlSale(id, 'pause'));

    expect(await dataOf(admin.getSale(id))).toMatchObject({ title: 'New', status: 'paused' });
    expect((await dataOf(admin.listSales({ status: 'paused' }))).data).toMatchObject([{ id }]);
    expect((await dataOf(admin.getStock(id))).items).toMatchObject([{ total: 15, available: 15 }]);
    expect(await dataOf(admin.getOrder(orderId))).toMatchObject({ status: 'refunded' });
    expect((await dataOf(admin.listOrders({ saleId: id }))).data).toHaveLength(1);
    expect((await dataOf(admin.listPayments({ saleId: id }))).data).toHaveLength(1);
    expect((await dataOf(admin.listStatement({ saleId: id }))).data).toHaveLength(3);
    expect(await dataOf(admin.auditSale(id))).toMatchObject({ ok: true });
    expect(await admin.deleteSale(id)).toMatchObject({ problem: { code: 'invalid_state' } });
    expect(await dataOf(admin.request('GET', '/v1/admin/bans'))).toMatchObject({ data: [] });
  });

  it('follows the feed, and manages a webhook', async () => {
    const admin = adminClient();
    const sale = await shop.openSale();
    const { id } = await dataOf(admin.createWebhook({ url: (await LocalServer.start()).url }));
    const events: FeedEvent[] = [];
    const stop = new AbortController();
    const onEvent = (event: FeedEvent) => event.type !== 'sale.started' && events.push(event) === 3 && stop.abort();
    const watching = admin.watchEvents(onEvent, { saleId: sale.id, limit: 1, signal: stop.signal });

    await shop.pay(await shop.buy(sale));

    expect(await watching).toBeUndefined();
    expect(events.map(({ type }) => type)).toEqual(['stock.moved', 'order.created', 'order.paid']);
    const delivery = await until(async () => (await dataOf(admin.listDeliveries(id))).data[0]);
    await dataOf(admin.retryDelivery(id, delivery.id));
    await dataOf(admin.deleteWebhook(id));
    expect((await dataOf(admin.listWebhooks())).data).toEqual([]);
    expect(await admin.watchEvents(() => {}, { cursor: 'x' })).toMatchObject({ status: 400 });
  });
});

describe('against a server that misbehaves', () => {
  it.concurrent('keeps one key, waits out Retry-After, and then hands over the key', async () => {
    const server = await LocalServer.start(answering(503, { 'retry-after': '1' }));

    const result = await new BuyerClient({ baseUrl: server.url, retries: 1 }).buy('sale', { sku: SKU });

    const [first, second] = server.received;
    expect(server.received).toHaveLength(2);
    expect(second!.atMs - first!.atMs).toBeGreaterThanOrEqual(1000);
    expect(first!.headers['idempotency-key']).toMatch(/^[\da-f]{32}$/);
    expect(second!.headers['idempotency-key']).toBe(first!.headers['idempotency-key']);
    expect(result).toMatchObject({
      ok: false,
      problem: { code: 'unavailable' },
      key: first!.headers['idempotency-key'],
    });
  });

  it.concurrent('does not repeat what would happen twice, or wait for long', async () => {
    const server = await LocalServer.start(down);
    const admin = new AdminClient({ baseUrl: server.url });
    expect(await admin.rehearseSale('sale')).toMatchObject({
      status: 0,
      problem: { code: 'unavailable' },
    });

    server.handle = answering(503, { 'retry-after': '3600' });
    expect(await admin.getSale('sale')).toMatchObject({ retryAfterSeconds: 3600 });
    expect(server.received).toHaveLength(2);
  });

  it.concurrent('gives up on silence, and stops when aborted', async () => {
    const server = await LocalServer.start(silent);
    const impatient = new BuyerClient({ baseUrl: server.url, timeoutMs: 50, retries: 0 });
    expect(await impatient.getTime()).toMatchObject({
      status: 0,
      problem: { detail: expect.stringContaining('timed out') },
    });

    const stop = new AbortController();
    server.handle = () => stop.abort(new Error('left the page'));
    await expect(new BuyerClient({ baseUrl: server.url }).getTime({ signal: stop.signal })).rejects.toThrow(
      'left the page',
    );
  });

  it.concurrent('resumes a broken stream after the last whole message', async () => {
    const replies = [
      'id: 4\n\n',
      ':\n\nid: 5\ndata: {"id":"5"}\n\nid: 6\ndata: {"i',
      'id: 6\r\ndata: {"id":"6"}\r\n\r\n',
    ];
    const server = await LocalServer.start((response) => response.end(replies.shift()));
    const ids: string[] = [];
    const stop = new AbortController();

    await new BuyerClient({ baseUrl: server.url }).watchInbox(({ id }) => ids.push(id) === 2 && stop.abort(), {
      signal: stop.signal,
    });

    expect(ids).toEqual(['5', '6']);
    expect(server.received.map(({ headers }) => headers['last-event-id'])).toEqual([undefined, '4', '5']);
  });
});

it('imports nothing from outside its own folder, but for the proof of work', () => {
  const folder = join(ROOT, 'dist/src/client');
  const sources = readdirSync(folder)
    .filter((file) => file.endsWith('.js') && file !== 'proof-of-work.js')
    .map((file) => readFileSync(join(folder, file), 'utf8'));
  const imports = sources.flatMap((source) =>
    Array.from(source.matchAll(/(?:from|import)\s*\(?['"](.+?)['"]/g), ([, name]) => name),
  );
  expect(imports).toContain('./transport.js');
  expect(imports.filter((name) => !/^\.\/[\w-]+\.js$/.test(name!))).toEqual([]);
});
