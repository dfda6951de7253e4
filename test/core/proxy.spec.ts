import { once } from 'node:events';
import { createServer, get, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { bodyOf, outcomeOf, type Reply, signToken, tally, times, until, useShop } from '../support/index.js';
import { Nginx, NO_INSTANCE_ANSWERED } from '../support/nginx.js';

describe('the shipped nginx set-up, before two instances', () => {
  const shop = useShop({ instances: 2 });
  const on = new Nginx();
  beforeAll(() => on.start(shop.instances));
  afterAll(() => on.stop());

  it('shows a change of a sale once its cached copy has aged', async () => {
    const sale = await shop.openSale();
    const read = () => bodyOf(shop.anonymous.get(`/v1/sales/${sale.id}`, { on }));
    expect((await read()).title).toBe(sale.title);

    await bodyOf(shop.admin.patch(`/v1/admin/sales/${sale.id}`, { title: 'New' }, { on }));

    await until(async () => (await read()).title === 'New');
  });

  it("passes a stream's messages on as they come", async () => {
    const sale = await shop.openSale();
    const headers = { authorization: `Bearer ${signToken({ sub: 'alice' })}` };
    const [stream] = await once(get(`${on.url}/v1/inbox/stream`, { headers }), 'response');
    let heard = '';
    stream.on('data', (chunk: Buffer) => (heard += chunk.toString()));

    await bodyOf(shop.pay(await shop.buy(sale, 'alice', { on }), { on }));

    await until(() => heard.includes('event: order.paid')).finally(() => stream.destroy());
  });

  it('takes the largest body that the service does, and refuses a larger one in its words', async () => {
    const send = (bytes: number) => shop.admin.post('/v1/admin/sales', '{}'.padEnd(bytes), { on });

    expect(outcomeOf(await send(5 * 2 ** 20))).toBe('invalid_request');
    expect(outcomeOf(await send(5 * 2 ** 20 + 1))).toBe('too_large');
  });

  it('fails no purchase while an instance stops, though without a key none can be sent again', async () => {
    const sale = await shop.openSale({ stock: 100_000 });
    const replies: Reply[] = [];
    const stopped = until(() => replies.length > 200).then(() => shop.instance(0).stop());

    await times(32, async () => {
      while (shop.instance(0).running) replies.push(await shop.tryBuy(sale, undefined, { on }));
    });

    expect(tally(replies)).toEqual({ 201: replies.length });
    expect((await stopped).code).toBe(0);
    await shop.expectBalanced(sale);
  });
});

describe('the shipped nginx set-up, before a server that counts what it is sent', () => {
  const nginx = new Nginx();
  let server: Server;
  let seen: IncomingMessage[];
  let answer: (response: ServerResponse) => unknown;
  const send = async (path: string, init?: RequestInit) => {
    const reply = await fetch(nginx.url + path, init);
    return { status: reply.status, text: await reply.text() };
  };

  beforeAll(async () => {
    server = createServer((request, response) => {
      seen.push(request);
      request.resume().on('end', () => answer(response));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    await nginx.start([{ url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` }]);
  });
  beforeEach(() => void (seen = []));
  afterAll(async () => {
    await nginx.stop();
    server.close();
  });

  it("keeps its connections, and names the client's address", async () => {
    answer = (response) => response.end();

    for (let n = 0; n < 50; n++) await send('/v1/time');

    expect(new Set(seen.map(({ socket }) => socket)).size).toBeLessThan(10);
    expect(seen[0]!.headers['x-forwarded-for']).toBe('127.0.0.1');
  });

  it.each([
    ['/v1/sales', 'public, max-age=1', true],
    ['/v1/sales/open', 'public, max-age=1', true],
    ['/v1/sales/unknown', 'no-store', false],
    ['/v1/sales/open/entry', 'public, max-age=1', false],
  ])('caches only public replies: %s with %s', async (path, caching, isCached) => {
    answer = (response) => response.setHeader('cache-control', caching).end('{}');

    for (let n = 0; n < 20; n++) await send(path);

    expect(seen.length < 20).toBe(isCached);
  });

  it.each([
    ['/v1/sales/a/orders', 'key', true],
    ['/v1/admin/sales/a/carts', 'key', true],
    ['/v1/payment-notifications/stripe', undefined, true],
    ['/v1/sales/a/orders', undefined, false],
    ['/v1/admin/keys', 'key', false],
  ])('repeats a POST that broke off only if that is safe: %s with the key %s', async (path, key, isRepeated) => {
    answer = (response) => (seen.length === 1 ? response.destroy() : response.end('done'));

    const { status, text } = await send(path, {
      method: 'POST',
      body: '{}',
      headers: key ? { 'idempotency-key': key } : {},
    });

    expect([status, seen.length]).toEqual(isRepeated ? [200, 2] : [503, 1]);
    if (!isRepeated) expect(JSON.parse(text).detail).toMatch(NO_INSTANCE_ANSWERED);
  });

  it('leaves a 503 to the client, and says the same when a repeat fails too', async () => {
    const buy = () => send('/v1/sales/a/orders', { method: 'POST', headers: { 'idempotency-key': 'key' } });

    answer = (response) => response.writeHead(503).end('busy');
    expect([await buy(), seen.length]).toEqual([{ status: 503, text: 'busy' }, 1]);

    answer = (response) => response.destroy();
    expect(await buy()).toEqual({ status: 503, text: expect.stringContaining('"code":"unavailable"') });
  });
});
