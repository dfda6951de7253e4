import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import {
  ADMIN_TOKEN,
  bodyOf,
  invalidFields,
  JWT_SECRET,
  outcomeOf,
  type Resource,
  saleBody,
  signToken,
  SKU,
  tally,
  useShop,
} from '../support/index.js';
import { A_TIME, UNKNOWN_ID } from './matchers.js';

const shop = useShop();
let sale: Resource;
beforeAll(async () => (sale = await shop.openSale({ stock: 100, limitPerBuyer: null })));

const purchase = (body: unknown, headers?: Record<string, string>) =>
  shop.buyer('alice').post(`/v1/sales/${sale.id}/orders`, body, { headers });

const BUYER_ROUTES = [
  'POST /v1/sales/none/orders',
  'GET /v1/orders',
  `GET /v1/orders/${UNKNOWN_ID}`,
  `POST /v1/orders/${UNKNOWN_ID}/cancel`,
];

const SALE_ROUTES = [
  'GET ',
  'PATCH ',
  'DELETE ',
  'PUT /items/A',
  'DELETE /items/A',
  'POST /pause',
  'POST /resume',
  'POST /end',
  'GET /stock',
  'GET /audit',
];
const ofSale = (id: string, routes: string[]) => routes.map((route) => route.replace(' ', ` /v1/admin/sales/${id}`));

const ADMIN_ROUTES = [
  'POST /v1/admin/sales',
  'GET /v1/admin/sales',
  ...ofSale('none', [...SALE_ROUTES, 'POST /stock-adjustments', 'POST /orders']),
  'GET /v1/admin/orders',
  `GET /v1/admin/orders/${UNKNOWN_ID}`,
  `PATCH /v1/admin/orders/${UNKNOWN_ID}`,
  `POST /v1/admin/orders/${UNKNOWN_ID}/cancel`,
  `POST /v1/admin/orders/${UNKNOWN_ID}/payments`,
  'GET /v1/admin/payments',
  `POST /v1/admin/payments/${UNKNOWN_ID}/refund`,
];

function call(token: string | undefined, route: string) {
  const [method, path] = route.split(' ') as [string, string];
  const body = { PUT: { price: 1, stock: 1 }, PATCH: { title: 'x' } }[method];
  return shop.withToken(token).send(method, path, body);
}

describe('tokens', () => {
  it.concurrent("keeps every admin route from buyers and every buyer route from the admin's token", async () => {
    for (const token of [undefined, signToken({ sub: 'alice' }), `${ADMIN_TOKEN}x`, ADMIN_TOKEN.slice(0, -1)]) {
      expect(tally(await Promise.all(ADMIN_ROUTES.map((route) => call(token, route))))).toEqual({
        unauthorized: ADMIN_ROUTES.length,
      });
    }
    for (const token of [undefined, ADMIN_TOKEN]) {
      expect(tally(await Promise.all(BUYER_ROUTES.map((route) => call(token, route))))).toEqual({
        unauthorized: BUYER_ROUTES.length,
      });
    }
  });

  it.concurrent('wants the admin token however the path is spelled', async () => {
    for (const path of ['/v1/%61dmin/sales', '/v1/admin/sales/', '/v1//admin/sales', '/v1/ADMIN/sales']) {
      expect(['unauthorized', 'not_found']).toContain(outcomeOf(await shop.anonymous.get(path)));
    }
  });

  const [, claims] = signToken({ sub: 'alice' }).split('.');
  it.concurrent.each([
    ['is signed with another secret', signToken({ sub: 'alice' }, `${JWT_SECRET}x`)],
    ['has altered claims', signToken({ sub: 'bob' }).replace(/\..*\./, `.${claims}.`)],
    ['is not signed', `${Buffer.from('{"alg":"none"}').toString('base64url')}.${claims}.`],
    ['has expired', signToken({ sub: 'alice', exp: Date.now() / 1000 - 600 })],
    ['is not valid yet', signToken({ sub: 'alice', nbf: Date.now() / 1000 + 600 })],
    ['has no exp', signToken({ sub: 'alice', exp: undefined })],
    ['has a null exp', signToken({ sub: 'alice', exp: null })],
    ['has an exp that is text', signToken({ sub: 'alice', exp: 'never' })],
    ['is no JWT', 'a.b.c'],
    ...[undefined, null, '', 'x'.repeat(129), 'a\nb', 'a\u0085', 1.5, 2 ** 53, true, ['a']].map((sub) => [
      `names the buyer ${JSON.stringify(sub)?.slice(0, 20)}`,
      signToken({ sub }),
    ]),
  ])('refuses a token that %s', async (_how, token) => {
    expect(outcomeOf(await shop.withToken(token).post(`/v1/sales/${sale.id}/orders`, { sku: SKU }))).toBe(
      'unauthorized',
    );
  });

  it.concurrent('takes the claims 123 and "123" for one buyer', async () => {
    const order = await bodyOf(
      shop.withToken(signToken({ sub: 123 })).post(`/v1/sales/${sale.id}/orders`, { sku: SKU }),
    );

    expect(order.buyerId).toBe('123');
    expect((await shop.buyer('123').get(`/v1/orders/${order.id}`)).status).toBe(200);
  });

  it.concurrent('reads the Bearer scheme in any case, and no other scheme', async () => {
    const withHeader = async (authorization: string) =>
      (await shop.anonymous.get('/v1/admin/payments', { headers: { authorization } })).status;

    expect(await Promise.all([`bearer ${ADMIN_TOKEN}`, `Basic  ${ADMIN_TOKEN}`, ADMIN_TOKEN].map(withHeader))).toEqual([
      200, 401, 401,
    ]);
  });
});

describe('requests', () => {
  it.concurrent('tells the time and its health without a token', async () => {
    const beforeMs = Date.now();
    const { body } = await shop.anonymous.get('/v1/time');

    expect(body).toEqual({ now: A_TIME });
    expect(Math.abs(Date.parse(body.now) - beforeMs)).toBeLessThanOrEqual(Date.now() - beforeMs + 500);
    expect(tally(await Promise.all(['/healthz', '/readyz'].map((path) => shop.anonymous.get(path))))).toEqual({
      200: 2,
    });
  });

  it.concurrent.each(['{', '', 'sku=A', '[]', 'null', '"A"', '7', `{"sku":"${SKU}"} x`])(
    'refuses the body %j',
    async (body) => {
      expect(await invalidFields(purchase(body))).toEqual([
        body === '' ? expect.stringMatching(/^(body|sku)$/) : 'body',
      ]);
    },
  );

  it.concurrent('gives each error of a field a code, and the values that its message names', async () => {
    expect((await purchase({ quantity: 0, colour: 'red' })).body.errors).toEqual(
      expect.arrayContaining([
        expect.objectContaining({ field: 'sku', code: 'required' }),
        expect.objectContaining({
          field: 'quantity',
          code: 'integer_range',
          params: { min: 1, max: expect.any(Number) },
        }),
        expect.objectContaining({ field: 'colour', code: 'unknown_field' }),
      ]),
    );
  });

  it.concurrent('refuses a body that is not UTF-8, or is a form', async () => {
    const latin1 = Buffer.from(`{"sku":"${SKU}","metadata":{"name":"José"}}`, 'latin1');

    expect(await invalidFields(purchase(latin1))).toEqual(['body']);
    expect((await purchase(`sku=${SKU}`, { 'content-type': 'application/x-www-form-urlencoded' })).status).toBe(400);
    expect((await purchase(`{"sku":"${SKU}"}`, { 'content-type': 'application/json; charset=utf-8' })).status).toBe(
      201,
    );
  });

  it.concurrent('refuses deep nesting and names that objects inherit', async () => {
    const deep = `${'['.repeat(30_000)}${']'.repeat(30_000)}`;

    for (const extra of [
      `"metadata":{"a":${deep}}`,
      `"quantity":${deep}`,
      '"constructor":1',
      '"__proto__":{}',
      '"toString":1',
    ]) {
      expect((await purchase(`{"sku":"${SKU}",${extra}}`)).status).toBe(400);
      expect(
        (await shop.admin.post('/v1/admin/sales', `${JSON.stringify(saleBody()).slice(0, -1)},${extra}}`)).status,
      ).toBe(400);
    }
    expect((await shop.admin.post('/v1/admin/sales', `{"items":${deep}}`)).status).toBe(400);
  });

  it.concurrent('takes 64 KiB on buyer routes and 5 MiB elsewhere, and no more', async () => {
    const padded = (body: object, bytes: number) => JSON.stringify(body).padEnd(bytes);

    expect(outcomeOf(await purchase(padded({ sku: SKU }, 65_536)))).toBe(201);
    expect(outcomeOf(await purchase(padded({ sku: SKU }, 65_537)))).toBe('too_large');
    expect(outcomeOf(await shop.buyer('alice').post(`/v1/orders/${UNKNOWN_ID}/cancel`, padded({}, 65_537)))).toBe(
      'too_large',
    );
    expect(outcomeOf(await shop.admin.post('/v1/admin/sales', padded(saleBody(), 5 * 2 ** 20)))).toBe(201);
    // Only announced: the refusal does not wait for the body.
    const headers = { 'content-length': String(5 * 2 ** 20 + 1), connection: 'close' };
    expect(outcomeOf(await shop.admin.post('/v1/admin/sales', '{', { headers }))).toBe('too_large');
  });

  it.concurrent('takes no body or an empty one where none is needed, but no unknown field', async () => {
    const own = await shop.openSale();
    const order = await shop.buy(own, 'alice');
    const posts = [
      (body: unknown) => shop.buyer('alice').post(`/v1/orders/${order.id}/cancel`, body),
      (body: unknown) => shop.admin.post(`/v1/admin/orders/${order.id}/cancel`, body),
      (body: unknown) => shop.admin.post(`/v1/admin/sales/${own.id}/pause`, body),
    ];

    for (const post of posts) {
      expect(await invalidFields(post({ why: 'x' }))).toEqual(['why']);
      expect(tally(await Promise.all([undefined, '', {}].map(post)))).toEqual({ 200: 3 });
    }
  });

  it.concurrent('refuses an unknown query parameter, except on public routes', async () => {
    for (const path of ['/v1/time', '/v1/sales', `/v1/sales/${sale.id}`]) {
      expect((await shop.anonymous.get(`${path}?utm_source=x`)).status).toBe(200);
    }
    for (const path of ['sales', `sales/${sale.id}`, `sales/${sale.id}/stock`, 'orders', 'payments']) {
      expect(await invalidFields(shop.admin.get(`/v1/admin/${path}?sort=x`))).toEqual(['sort']);
    }
    expect(
      await invalidFields(shop.buyer('alice').post(`/v1/sales/${sale.id}/orders?quantity=2`, { sku: SKU })),
    ).toEqual(['quantity']);
  });

  it.concurrent.each(['/v1/sales', '/v1/orders', '/v1/admin/sales', '/v1/admin/orders', '/v1/admin/payments'])(
    'refuses a bad limit or cursor on %s',
    async (path) => {
      const client = path.includes('admin') ? shop.admin : shop.buyer('alice');
      const encoded = ['null', '[]', '{}', '["x","y"]'].map((json) => Buffer.from(json).toString('base64url'));

      for (const limit of ['0', '1001', '-1', '1.5', 'ten', '', '1&limit=2']) {
        expect(await invalidFields(client.get(`${path}?limit=${limit}`))).toEqual(['limit']);
      }
      for (const cursor of ['nonsense', '%00', '9'.repeat(40), ...encoded]) {
        expect(await invalidFields(client.get(`${path}?cursor=${cursor}`))).toEqual(['cursor']);
      }
    },
  );

  it.concurrent.each(['orders', 'payments'])('refuses a bad filter on %s', async (list) => {
    for (const query of ['status=open', 'from=2027-01-01T00:00:00', 'to=2027-02-30T00:00:00Z', 'saleId=a&saleId=b']) {
      expect(await invalidFields(shop.admin.get(`/v1/admin/${list}?${query}`))).toEqual([query.split('=')[0]]);
    }
    expect([200, 400]).toContain((await shop.admin.get(`/v1/admin/${list}?saleId=%F0%9F%8E%89`)).status);
  });

  it.concurrent('answers 404 for an unknown route or method, and for the sandbox outside the demo', async () => {
    const routes = [
      'GET /v1/nothing',
      'DELETE /v1/time',
      'POST /v1/payment-notifications/stripe',
      `POST /v1/orders/${(await shop.buy(sale, 'alice')).id}/sandbox-payment`,
    ];

    expect(tally(await Promise.all(routes.map((route) => call(signToken({ sub: 'alice' }), route))))).toEqual({
      not_found: 4,
    });
  });

  it.concurrent('answers 404 for an unknown or malformed sale id', async () => {
    for (const id of [
      'none',
      sale.id.toUpperCase(),
      `${sale.id}%20`,
      '%7B%7D',
      '%F0%9F%8E%89',
      '%00',
      '%ff',
      'x'.repeat(2000),
    ]) {
      const replies = await Promise.all([
        ...ofSale(id, SALE_ROUTES).map((route) => call(ADMIN_TOKEN, route)),
        shop.anonymous.get(`/v1/sales/${id}`),
        shop.tryBuy({ ...sale, id }),
        shop.adjustStock({ ...sale, id }, 1),
      ]);
      expect({ id, ...tally(replies) }).toEqual({ id, not_found: SALE_ROUTES.length + 3 });
    }
  });

  it.concurrent('answers bytes that are not HTTP with a 400, and goes on', async () => {
    const { hostname, port } = new URL(shop.url);

    expect(await text(connect(Number(port), hostname).end('hello\r\n\r\n'))).toMatch(/^HTTP\/1.1 400/);
    expect(outcomeOf(await shop.tryBuy(sale))).toBe(201);
  });
});

it('has logged no error and no secret for any of this', () => {
  const { logs } = shop.instance(0);

  expect(logs.filter(({ level }) => level >= 50 || level === 'error')).toEqual([]);
  for (const secret of [ADMIN_TOKEN, JWT_SECRET, 'eyJhbGci']) expect(JSON.stringify(logs)).not.toContain(secret);
});
