import { bodyOf, type Client, outcomeOf, useShop } from '../support/index.js';

const shop = useShop();

const ROLES = ['monitor', 'viewer', 'shop', 'operator', 'owner'];

// Written from the roles' description and not taken from the service, whose word is what is being checked.
const OWNER_ONLY = /^\/v1\/admin\/(keys|webhooks)\b/;
const SHOP_MAY = [
  'POST /v1/admin/sales/{saleId}/orders',
  'POST /v1/admin/sales/{saleId}/carts',
  'PATCH /v1/admin/orders/{orderId}',
  'POST /v1/admin/orders/{orderId}/cancel',
  'POST /v1/admin/orders/{orderId}/checkout',
  'POST /v1/admin/orders/{orderId}/payments',
  'POST /v1/admin/payments/{paymentId}/refund',
  'PUT /v1/admin/payments/{paymentId}/dispute',
  'POST /v1/admin/payments/{paymentId}/apply',
];

function neededRole(method: string, path: string): string {
  if (OWNER_ONLY.test(path) || `${method} ${path}` === 'DELETE /v1/admin/buyers/{buyerId}') return 'owner';
  if (path === '/metrics') return 'monitor';
  if (method === 'GET') return path.includes('/invitations') ? 'operator' : 'viewer';
  return SHOP_MAY.includes(`${method} ${path}`) ? 'shop' : 'operator';
}

it('lets each caller through just the admin routes that its role allows', async () => {
  const { paths } = await bodyOf(shop.anonymous.get('/openapi.json'));
  const routes = Object.entries<object>(paths)
    .filter(([path]) => path.startsWith('/v1/admin') || path === '/metrics')
    .flatMap(([path, operations]) => Object.keys(operations).map((method) => [method.toUpperCase(), path] as const));
  expect(routes.map((route) => route.join(' '))).toEqual(
    expect.arrayContaining([...SHOP_MAY, 'GET /metrics', 'POST /v1/admin/keys', 'POST /v1/admin/webhooks']),
  );

  const newKey = (role: string) => bodyOf(shop.admin.post('/v1/admin/keys', { name: role, role }));
  const [monitor, viewer, seller, operator, revoked] = await Promise.all(
    ['monitor', 'viewer', 'shop', 'operator', 'operator'].map(newKey),
  );
  await bodyOf(shop.admin.delete(`/v1/admin/keys/${revoked.id}`));
  const callers: Record<string, Client> = {
    monitor: shop.withToken(monitor.token),
    viewer: shop.withToken(viewer.token),
    shop: shop.withToken(seller.token),
    operator: shop.withToken(operator.token),
    owner: shop.admin,
    revoked: shop.withToken(revoked.token),
    buyer: shop.buyer('alice'),
    nobody: shop.anonymous,
  };

  const seen: Record<string, unknown> = {};
  const wanted: Record<string, unknown> = {};
  for (const [method, path] of routes) {
    const needed = ROLES.indexOf(neededRole(method, path));
    await Promise.all(
      Object.entries(callers).map(async ([name, client]) => {
        // An id that nothing has: whoever is let in gets a 2xx, a 400 or a 404, and nothing of worth changes.
        const reply = await client.send(method, path.replace(/\{\w+\}/g, '1'));
        const key = `${method} ${path} as ${name}`;
        seen[key] = reply.status < 300 || [400, 404].includes(reply.status) ? 'let in' : outcomeOf(reply);
        wanted[key] = !ROLES.includes(name) ? 'unauthorized' : ROLES.indexOf(name) < needed ? 'forbidden' : 'let in';
      }),
    );
  }
  expect(seen).toEqual(wanted);
});
