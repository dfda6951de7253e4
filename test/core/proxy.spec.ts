import { once } from 'node:events';
import { createServer, get, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { bodyOf, outcomeOf, type Reply, signToken, tally, times, until, useShop } from '../support/index.js';
import { Nginx, NO_INSTANCE_ANSWERED } from '../support/nginx.js';
import { Wire } from './wire.js';

describe('the shipped nginx set-up, before two instances', () => {
  const shop = useShop({ instances: 2, env: { ADMIN_PORT: '0' } });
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

  it.each([
    ['no Host', 'GET /v1/time HTTP/1.0', 200, '"now"'],
    ['a cookie of 20 KB', `GET /v1/time HTTP/1.1\r\nhost: shop\r\ncookie: ${'x'.repeat(20_000)}`, 200, '"now"'],
    ['another header of 9 KB', `GET /v1/time HTTP/1.1\r\nhost: shop\r\nreferer: ${'x'.repeat(9000)}`, 200, '"now"'],
    ['a header of 40 KB', `GET /v1/time HTTP/1.1\r\nhost: shop\r\ncookie: ${'x'.repeat(40_000)}`, 413, '"too_large"'],
    ['an address of 40 KB', `GET /${'x'.repeat(40_000)} HTTP/1.1\r\nhost: shop`, 413, '"too_large"'],
    ['no Host where HTTP demands one', 'POST /v1/time HTTP/1.1', 400, '"invalid_request"'],
  ])("answers a request with %s in the service's form", async (_what, head, status, text) => {
    const wire = await new Wire(on).send(`${head}\r\n\r\n`);

    expect(await wire.untilAnswered()).toEqual([status]);
    expect(wire.heard).toContain(text);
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
  let servers: Server[];
  const portOf = (nth: number) => (servers[nth]!.address() as AddressInfo).port;
  let seen: IncomingMessage[];
  let answer: (response: ServerResponse) => unknown;
  const send = async (path: string, init?: RequestInit) => {
    const reply = await fetch(nginx.url + path, init);
    return { status: reply.status, text: await reply.text() };
  };

  beforeAll(async () => {
    servers = await times(2, async () => {
      const server = createServer((request, response) => {
        seen.push(request);
        request.resume().on('end', () => answer(response));
      });
      await once(server.listen(0, '127.0.0.1'), 'listening');
      return server;
    });
    await nginx.start([{ url: `http://127.0.0.1:${portOf(0)}`, adminUrl: `http://127.0.0.1:${portOf(1)}` }]);
  });
  beforeEach(() => void (seen = []));
  afterAll(async () => {
    await nginx.stop();
    for (const server of servers) server.close();
  });

  it.each([
    ['/v1/payment-notifications/stripe', 'ADMIN_PORT'],
    ['/v1/admin/orders/1/payments', 'ADMIN_PORT'],
    ['/v1/admin/sales', 'ADMIN_PORT'],
    ['/readyz', 'ADMIN_PORT'],
    ['/metrics', 'ADMIN_PORT'],
    ['/v1/sales/a/orders', 'PORT'],
    ['/v1/admin/sales/a/orders', 'PORT'],
    ['/admin', 'PORT'],
  ])('sends %s to %s', async (path, port) => {
    answer = (response) => response.end();

    await send(path, { method: 'POST' });

    expect(seen.map(({ socket }) => socket.localPort)).toEqual([portOf(port === 'PORT' ? 0 : 1)]);
  });

  it('renews a room from the next instance when one stays silent', async () => {
    answer = (response) => seen.length === 2 || response.setHeader('cache-control', 'max-age=1').end(`${seen.length}`);
    const poll = async () => (await send('/v1/sales/a/room', { signal: AbortSignal.timeout(8000) })).text;

    expect(await poll()).toBe('1');

    expect(await until(() => poll().then((shown) => shown !== '1' && shown), 8000)).toBe('3');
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
