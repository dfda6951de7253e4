import { SKU } from '../../support/admin.js';
import { openDraw, startDraw } from '../../support/draws.js';
import { until } from '../../support/until.js';
import type { Bench, Contender, Measure } from '../bench.js';
import type { Load } from '../crowd.js';
import { request } from '../requests.js';
import { STRIPE_WEBHOOK_SECRET, stripeNotification } from '../stripe.js';
import { reportFloods, underFlood } from '../under-flood.js';

const POSITIONS = 100_000;
const ENTRIES = 2000;

type Flood = Omit<Load, 'url'>;

export default {
  summary: 'four floods from callers without a token, on one port, while payments come on new connections',

  async run(bench) {
    const product = await bench.startProduct({ STRIPE_WEBHOOK_SECRET });
    const floods = {
      '500 with a wrong admin token': wrongTokens(),
      '500 with forged notifications': forgedNotifications(),
      '500 ask for a point in 100,000 positions': await lookUps(product),
      "200 read a draw's list": await drawReads(bench, product),
    };
    for (const [name, flood] of Object.entries(floods)) {
      const load = { connections: 500, ...flood, url: product.url, seconds: bench.session.seconds };
      reportFloods(bench, name, [await underFlood(bench, product, load)]);
    }
  },
} satisfies Measure;

function wrongTokens(): Flood {
  const token = 'x'.repeat(48);
  const requests = [
    request('GET', '/v1/admin/sales', { token }),
    request('POST', '/v1/admin/orders/1/payments', { token, body: {} }),
  ];
  return { requests, status: 401, text: '"unauthorized"' };
}

function forgedNotifications(): Flood {
  const { bytes } = stripeNotification({ orderId: '1', buyerId: '', token: '' });
  return { requests: [{ bytes: bytes.replace('"paid"', '"PAID"'), mark: '' }], status: 401, text: '"unauthorized"' };
}

async function lookUps({ admin }: Contender): Promise<Flood> {
  const ring = Array.from({ length: POSITIONS - 1 }, (_, at) => {
    const angle = (2 * Math.PI * at) / POSITIONS;
    return [110 + 5 * Math.cos(angle), 30 + 5 * Math.sin(angle)].map((degrees) => Number(degrees.toFixed(6)));
  });
  await admin.call('PUT', '/regions/round', { type: 'Polygon', coordinates: [[...ring, ring[0]]] });
  return { requests: [request('GET', '/v1/regions?lat=30.5&lng=110.5')], status: 200, text: '"round"' };
}

/** Half of them ask for the longest page, and half for ever other ones, which no cache helps with. */
async function drawReads(bench: Bench, product: Contender): Promise<Flood> {
  const { saleId } = await openDraw(product.admin, 1);
  const requests = { path: `/v1/sales/${saleId}/entry`, body: { sku: SKU } };
  await bench.drive(product, { requests, status: 201, text: '"waiting"', count: ENTRIES });
  await startDraw(product.admin, saleId);
  const path = `/v1/sales/${saleId}/draw`;
  await until('the draw is public', async () => (await (await fetch(product.url + path)).text()).includes('"rank"'));
  const reads = Array.from({ length: 1000 }, (_, at) =>
    request('GET', `${path}?limit=${at % 2 ? 1000 : 500 + at / 2}`),
  );
  return { requests: reads, status: 200, text: '"rank"', connections: 200 };
}
