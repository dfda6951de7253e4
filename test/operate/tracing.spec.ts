import { once } from 'node:events';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { eventually, signToken, SKU, times, unique, until, useShop } from '../support/index.js';

const ORIGIN = 'https://shop.example';
const NEW_ID = /^[\da-f-]{36}$/;

const shop = useShop({ env: { LOG_LEVEL: 'debug', CORS_ORIGINS: ORIGIN } });

const linesOf = (requestId: unknown) => shop.instance(0).logs.filter((line) => line.requestId === requestId);
const under = (id: string) => ({ headers: { 'x-request-id': id } });

async function exchange(bytes: string) {
  const socket = connect(Number(new URL(shop.url).port), '127.0.0.1');
  await once(socket, 'connect');
  socket.write(bytes, 'latin1');
  const reply = await text(socket);
  return { status: Number(reply.slice(9, 12)), id: /^x-request-id: (.*)\r$/im.exec(reply)?.[1] };
}

describe('a request id', () => {
  it.concurrent("is the caller's own on every kind of reply", async () => {
    const sale = await shop.openSale({ stock: 1 });
    const own = under('trace 1; "~"');
    const { etag } = (await shop.anonymous.get(`/v1/sales/${sale.id}`)).headers;
    const replies = [
      await shop.anonymous.get(`/v1/sales/${sale.id}`, { headers: { ...own.headers, 'if-none-match': etag! } }),
      await shop.tryBuy(sale, 'alice', own),
      await shop.tryBuy(sale, 'bob', own),
      await shop.anonymous.post(`/v1/sales/${sale.id}/orders`, {}, own),
      await shop.anonymous.post(`/v1/sales/${sale.id}/orders`, 'x'.repeat(70_000), own),
      await shop.admin.get(`/v1/admin/sales/${sale.id}/orders.csv`, own),
      await shop.anonymous.get('/v1/sales/%zz', own),
      await shop.anonymous.get('/nowhere', own),
      await shop.anonymous.get('/healthz', own),
      await shop.anonymous.get('/admin/', own),
      await shop.anonymous.send('OPTIONS', '/v1/time', undefined, own),
    ];
    expect(replies.slice(1).map(({ status }) => status)).toEqual([201, 409, 401, 413, 200, 404, 404, 200, 200, 204]);
    for (const { headers } of replies) expect(headers['x-request-id']).toBe(own.headers['x-request-id']);
  });

  it.concurrent('is on a stream, and a page of another origin may read it', async () => {
    const headers = { authorization: `Bearer ${signToken({ sub: 'alice' })}`, origin: ORIGIN };
    const stream = await fetch(`${shop.url}/v1/inbox/stream`, { headers });
    await stream.body!.cancel();
    expect([stream.status, stream.headers.get('x-request-id')]).toEqual([200, expect.stringMatching(NEW_ID)]);
    expect(stream.headers.get('access-control-expose-headers')).toContain('X-Request-Id');
  });

  it.concurrent('is a new one each time, unless the caller sends 1 to 128 printable characters', async () => {
    const idUnder = async (id: string) => (await shop.anonymous.get('/healthz', under(id))).headers['x-request-id'];
    expect(await idUnder('x'.repeat(128))).toBe('x'.repeat(128));
    const ids = await times(300, (n) => idUnder(['', 'x'.repeat(129), 'a\tb', 'café'][n % 4]!));
    expect(new Set(ids.filter((id) => NEW_ID.test(id as string))).size).toBe(300);
  });

  it.concurrent.each([
    ['what is not HTTP', 'HELLO\r\n\r\n', 400, NEW_ID],
    ['headers that are too large', `GET / HTTP/1.1\r\nCookie: ${'x'.repeat(20_000)}\r\n\r\n`, 413, NEW_ID],
    ['a request with no host', 'GET /healthz HTTP/1.1\r\nX-Request-Id: mine\r\n\r\n', 400, /^mine$/],
    [
      'a broken body',
      'POST /v1/sales/a/orders HTTP/1.1\r\nHost: a\r\nX-Request-Id: mine\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n',
      400,
      /^mine$/,
    ],
  ])('is on the refusal of %s', async (_what, bytes, status, id) => {
    expect(await exchange(bytes)).toEqual({ status, id: expect.stringMatching(id) });
  });

  it.concurrent('finds a change in the activity log', async () => {
    const sale = await shop.openSale();
    const requestId = (await shop.control(sale, 'pause')).headers['x-request-id'] as string;
    expect(await shop.admin.list(`/v1/admin/activity?requestId=${requestId}`)).toMatchObject([
      { action: 'pauseSale', saleId: sale.id, requestId },
    ]);
  });
});

describe('the log', () => {
  it.concurrent('has each refusal at debug, with its id, route, buyer, sale and code', async () => {
    const sale = await shop.openSale({ stock: 1 });
    const [buyerId, saleId] = [unique('买家"\\'), sale.id];
    const won = await shop.tryBuy(sale);
    const refusals = [
      [await shop.tryBuy(sale, buyerId), { route: '/v1/sales/:saleId/orders', buyerId, saleId, code: 'sold_out' }],
      [await shop.tryBuy(sale, buyerId, { quantity: 0 }), { buyerId, saleId, code: 'invalid_request' }],
      [await shop.buyer(buyerId).get(`/v1/orders/${won.body.id}`), { buyerId, method: 'GET', code: 'not_found' }],
      [await shop.tryBuy(sale, buyerId, { claims: { exp: 1 } }), { saleId, code: 'unauthorized', reason: 'expired' }],
      [
        await shop.admin.post(`/v1/admin/sales/${saleId}/orders`, { sku: SKU, buyerId }),
        { buyerId, saleId, code: 'sold_out' },
      ],
    ] as const;
    for (const [{ headers }, line] of refusals) {
      await eventually(() => expect(linesOf(headers['x-request-id'])).toMatchObject([{ level: 'debug', ...line }]));
    }
    expect(linesOf(won.headers['x-request-id'])).toEqual([]);
  });

  it.concurrent('warns once of a run of 401s, and names the setting but no token', async () => {
    const token = signToken({ sub: 'alice' }, 'the-secret-of-some-other-login-0123');
    const replies = await times(30, () => shop.withToken(token).post('/v1/sales/any/orders', { sku: SKU }));
    await until(() => replies.every(({ headers }) => linesOf(headers['x-request-id']).length > 0));
    const { logs } = shop.instance(0);
    expect(logs.filter(({ level, reason }) => level === 'warn' && reason === 'signature')).toMatchObject([
      { msg: 'a run of 401s', check: expect.stringContaining('JWT_SECRET') },
    ]);
    expect(JSON.stringify(logs)).not.toContain(token.split('.')[2]);
  });
});
