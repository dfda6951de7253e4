import { channel } from 'node:diagnostics_channel';
import { Settings } from '../../src/config/settings.js';
import { LoadShedder } from '../../src/http/crowd/load-shedder.js';
import { Problem } from '../../src/http/problems/problem.js';
import { Log } from '../../src/runtime/log.js';
import { type Service, startService } from '../../src/service.js';
import { ADMIN_TOKEN, useShop } from '../support/index.js';

// The service runs in this process, where each lane of its queue answers with a status of its own.
const [IN_CROWD, IN_URGENT_LANE] = [412, 422];
const AS_ADMIN = { authorization: `Bearer ${ADMIN_TOKEN}` };

const shop = useShop({ instances: 0 });
const routes: { method: string; url: string }[] = [];
let service: Service;

beforeAll(async () => {
  const listRoutes = ({ fastify }: any) =>
    fastify.addHook('onRoute', ({ method, url }) =>
      routes.push(...[method].flat().map((each) => ({ method: each, url }))),
    );
  channel('fastify.initialization').subscribe(listRoutes);
  const environment = { ...shop.env, PORT: '0', ADMIN_PORT: '0', CORS_ORIGINS: '*' };
  service = await startService(new Settings(environment, { role: 'api', demo: true }), new Log('silent'));
  channel('fastify.initialization').unsubscribe(listRoutes);

  const shedder = service.app.get(LoadShedder);
  shedder.enter = (request) => request.fail(new Problem('stale', 'Waited with the crowd.'));
  shedder.enterUrgent = (request) => request.fail(new Problem('idempotency_conflict', 'Waited as urgent.'));
});
afterAll(() => service.stop());

async function statusOf(
  method: string,
  url: string,
  headers: Record<string, string>,
  base = service.url,
): Promise<number> {
  const reply = await fetch(new URL(url.replace(/:\w+|\*/g, '1'), base), {
    method,
    headers: { ...headers, connection: 'close' },
  });
  await reply.arrayBuffer();
  return reply.status;
}

it.each([
  ['no token', {}],
  ['a wrong token', { authorization: 'Bearer wrong' }],
  ['a broken content type', { 'content-type': ';' }],
])('makes a request with %s wait its turn on every route, and on an unknown path', async (_how, headers) => {
  const strays = ['/nothing', '/v1/admin/nothing', '/v1/sales/%zz'].map((url) => ({ method: 'GET', url }));
  const outOfCrowd: Record<string, number> = {};

  for (const { method, url } of [...routes, ...strays]) {
    const status = await statusOf(method, url, headers);
    if (status !== IN_CROWD) outOfCrowd[`${method} ${url}`] = status;
  }

  expect(routes.length).toBeGreaterThan(100);
  expect(outOfCrowd).toEqual({
    'GET /healthz': IN_URGENT_LANE,
    'HEAD /healthz': IN_URGENT_LANE,
    'GET /readyz': IN_URGENT_LANE,
    'HEAD /readyz': IN_URGENT_LANE,
    'POST /v1/payment-notifications/stripe': IN_URGENT_LANE,
    'POST /v1/payment-notifications/wechat': IN_URGENT_LANE,
    'POST /v1/payment-notifications/alipay': IN_URGENT_LANE,
    'OPTIONS /v1/payment-notifications/*': IN_URGENT_LANE,
  });
});

it.each([
  ['POST', '/v1/admin/orders/1/payments', 400],
  ['POST', '/v1/admin/orders/1/checkout', 400],
  ['GET', '/v1/admin/sales', 200],
  ['GET', '/metrics', 200],
])("serves an admin's %s %s without a wait, on both ports", async (method, url, status) => {
  expect(await statusOf(method, url, AS_ADMIN)).toBe(status);
  expect(await statusOf(method, url, AS_ADMIN, service.adminUrl)).toBe(status);
});
