import { signToken, useShop } from '../support/index.js';

const STOREFRONT = 'https://shop.example';

const shop = useShop({ instances: [{ env: { CORS_ORIGINS: `https://other.example, ${STOREFRONT}` } }, {}] });

const from = (origin: string) => ({ headers: { origin } });
const corsHeadersOf = ({ headers }: { headers: object }) =>
  Object.keys(headers).filter((name) => name.startsWith('access-control-allow'));

function preflight(path: string, origin = STOREFRONT, on = shop.instance(0)) {
  const asked = {
    'access-control-request-method': 'POST',
    'access-control-request-headers': 'authorization,idempotency-key',
  };
  return shop.anonymous.send('OPTIONS', path, undefined, { on, headers: { origin, ...asked } });
}

it('answers the preflight of a listed origin', async () => {
  expect(await preflight('/v1/sales/any/orders')).toMatchObject({
    status: 204,
    headers: {
      'access-control-allow-origin': STOREFRONT,
      'access-control-allow-methods': 'GET, POST, PUT, DELETE',
      'access-control-allow-headers': 'authorization,idempotency-key',
      'access-control-max-age': '7200',
    },
  });
});

it('lets a page read orders, refusals and their headers', async () => {
  const sale = await shop.openSale({ stock: 1 });
  const replies = [
    await shop.tryBuy(sale, 'alice', from(STOREFRONT)),
    await shop.tryBuy(sale, 'bob', from(STOREFRONT)),
    await shop.anonymous.get('/v1/orders', from(STOREFRONT)),
    await shop.tryBuy(sale, 'bob', { ...from(STOREFRONT), padding: 'x'.repeat(70_000) }),
  ];

  expect(replies.map(({ status }) => status)).toEqual([201, 409, 401, 413]);
  for (const { headers } of replies) {
    expect(headers['access-control-allow-origin']).toBe(STOREFRONT);
    expect(headers['access-control-expose-headers']).toContain('Location, Retry-After, Idempotent-Replayed');
  }
});

it('makes a cache keep the origins apart, also for a request with none', async () => {
  const path = `/v1/sales/${(await shop.openSale()).id}`;
  const plain = await shop.anonymous.get(path);
  const unchanged = await shop.anonymous.get(path, {
    headers: { origin: STOREFRONT, 'if-none-match': plain.headers.etag! },
  });

  expect([plain.headers.vary, corsHeadersOf(plain)]).toEqual(['Origin', []]);
  expect(unchanged).toMatchObject({
    status: 304,
    headers: { vary: 'Origin', 'access-control-allow-origin': STOREFRONT },
  });
});

it('covers the inbox stream', async () => {
  const headers = { origin: STOREFRONT, authorization: `Bearer ${signToken({ sub: 'alice' })}` };
  const response = await fetch(`${shop.url}/v1/inbox/stream`, { headers });
  await response.body!.cancel();
  expect([response.status, response.headers.get('access-control-allow-origin')]).toEqual([200, STOREFRONT]);
});

it('allows no other origin, no admin route, and nothing at all by default', async () => {
  const replies = [
    await preflight('/v1/orders', `${STOREFRONT}.other.example`),
    await shop.anonymous.get('/v1/time', from('null')),
    await preflight('/v1/admin/sales'),
    await shop.admin.get('/v1/admin/sales', from(STOREFRONT)),
    await shop.anonymous.get('/v1/%61dmin/sales', from(STOREFRONT)),
    await preflight('/v1/orders', STOREFRONT, shop.instance(1)),
    await shop.anonymous.get('/v1/time', { ...from(STOREFRONT), on: shop.instance(1) }),
  ];
  expect(replies.flatMap(corsHeadersOf)).toEqual([]);
});

it('gives an unlisted origin an empty preflight, and finds none outside the buyer routes', async () => {
  const paths = ['/v1/admin/sales', '/v1/%61dmin/sales', '/v1/payment-notifications/stripe', '/metrics'];
  const replies = await Promise.all([
    preflight('/v1/orders', 'https://unlisted.example'),
    shop.anonymous.get('/v1/admin/nothing', from(STOREFRONT)),
    ...paths.map((path) => preflight(path)),
  ]);
  expect(replies.map(({ status }) => status)).toEqual([204, 404, 404, 404, 404, 404]);
  expect(replies.flatMap(corsHeadersOf)).toEqual([]);
});
