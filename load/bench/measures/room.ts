import { once } from 'node:events';
import { createServer, request as forward } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Nginx } from '../../../test/support/nginx.js';
import { until } from '../../support/until.js';
import type { Bench, Contender, Drive, Measure } from '../bench.js';
import { reportPairs } from '../pairs.js';
import { peakResidentMb } from '../process-usage.js';
import type { Sample } from '../report.js';
import { request } from '../requests.js';
import { openSoldOut, refusing, SOLD_OUT } from './refusals.js';

const COUNTED_TICKETS = 10_000;
const PAIRS = { pairsPerRound: 10, warmUpPairs: 2 };
const MILLION = 1_000_000;
// The generator's usual bound on a timed run is too low for nginx's cache.
const MOST_POLLS_PER_SECOND = 500_000;

export default {
  summary: 'tickets and polls of a waiting room against sold-out refusals, and what a million tickets add',
  onRequest: true,

  async run(bench) {
    const { report } = bench;
    const product = await bench.startProduct();
    const soldOut = await openSoldOut(bench, product);
    // After the start and with the door held, since a room remembers most about late tickets that still wait.
    const openRoom = (): Promise<string> => bench.openAmpleSale(product, { room: { admitPerSecond: 0 } });
    const saleId = await openRoom();
    const takeTickets = (): Promise<Sample> => bench.drive(product, { ...joining(saleId), count: COUNTED_TICKETS });

    const readWork = await bench.stores.meterWork();
    await takeTickets();
    report.figure('Redis commands for 10,000 tickets', (await readWork()).redisCommands);

    await reportPairs(
      bench,
      { ...PAIRS, figure: 'Tickets', unit: '× sold-out refusals' },
      [
        'refusals beside tickets',
        () => bench.sample(product, soldOut, 409, { count: COUNTED_TICKETS, text: SOLD_OUT }),
      ],
      ['tickets', takeTickets],
    );

    const proxy = await startProxy(bench, product);
    const polling = { requests: [request('GET', `/v1/sales/${saleId}/room`)], status: 200, text: '"front":' };
    let mostSeen = 0;
    const medians = await bench.interleave({
      'sold-out refusals': refusing(bench, product, soldOut),
      'polls behind nginx': async (seconds) => {
        const before = proxy.passedOn();
        const count = Math.ceil(seconds * MOST_POLLS_PER_SECOND);
        const sample = await bench.drive({ ...product, url: proxy.url }, { ...polling, seconds, count });
        mostSeen = Math.max(mostSeen, (proxy.passedOn() - before) / seconds);
        return sample;
      },
    });
    const refusals = medians['sold-out refusals'].perSecond;
    report.figure('Polls behind nginx', medians['polls behind nginx'].perSecond / refusals, '× sold-out refusals');
    report.figure('Polls that reach the service', mostSeen, 'a second');

    await fill(bench, product, await openRoom());
  },
} satisfies Measure;

function joining(saleId: string): Drive {
  return { requests: { path: `/v1/sales/${saleId}/room/tickets`, body: {} }, status: 201, text: '"ticket":' };
}

/** The process is warm by now, so its growth is the tickets' and not that of a first crowd of any kind. */
async function fill(bench: Bench, product: Contender, saleId: string): Promise<void> {
  const [storedBefore, residentBefore] = [await storedMb(bench, product), peakResidentMb(product.pid)];
  await bench.drive(product, { ...joining(saleId), count: MILLION });
  await until('the room has counted them', async () => {
    const { waiting } = await product.admin.call<{ waiting: number }>('GET', `/sales/${saleId}/room`);
    return waiting > 0.99 * MILLION;
  });
  bench.report.figure('1,000,000 tickets, in Redis and MySQL', (await storedMb(bench, product)) - storedBefore, 'MB');
  bench.report.figure('1,000,000 tickets, in the process', peakResidentMb(product.pid) - residentBefore, 'MB');
}

async function storedMb({ stores }: Bench, { database }: Contender): Promise<number> {
  const [row] = await stores.query<{ bytes: string }>(
    'SELECT SUM(file_size) AS bytes FROM information_schema.innodb_tablespaces WHERE name LIKE ?',
    [`${database}/%`],
  );
  return (Number(row?.bytes) + (await stores.redisInfo('memory', /^used_memory:(\d+)/))) / 1e6;
}

/** ops/nginx.conf, with a relay behind it that counts what it lets through. */
async function startProxy({ workspace }: Bench, { url }: Contender): Promise<{ url: string; passedOn: () => number }> {
  let count = 0;
  const relay = createServer((incoming, outgoing) => {
    // The generator opens each connection with a health check.
    if (incoming.url!.endsWith('/room')) count++;
    forward(url + incoming.url, (reply) => reply.pipe(outgoing.writeHead(reply.statusCode!, reply.headers)))
      .on('error', () => outgoing.destroy())
      .end();
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  workspace.defer(() => relay.close());
  const nginx = new Nginx();
  workspace.defer(() => nginx.stop());
  await nginx.start([{ url: `http://127.0.0.1:${(relay.address() as AddressInfo).port}` }]);
  return { url: nginx.url, passedOn: () => count };
}
