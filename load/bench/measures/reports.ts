import { readFileSync } from 'node:fs';
import { encodeCursor } from '../../../src/http/paging.js';
import { formatNumber, median } from '../../support/figures.js';
import { say } from '../../support/target.js';
import type { Bench, Contender, Measure } from '../bench.js';
import { peakResidentMb } from '../process-usage.js';
import { DAY_MS, type SeededSale, seedSale } from '../seeded-orders.js';

const SIZES = [10_000, 1_000_000] as const;
const CALLS_PER_ROUND = 5;

type Shop = Contender & SeededSale;

export default {
  summary: 'lists, searches and trends with 1,000,000 orders against 10,000, and the memory of an export',
  onRequest: true,

  async run(bench) {
    const shops: Shop[] = [];
    for (const orders of SIZES) {
      say(`  writing ${formatNumber(orders)} orders`);
      const product = await bench.startProduct();
      shops.push({ ...product, ...(await seedSale(bench, product, orders)) });
    }
    for (const name of Object.keys(pathsOf(shops[0]!))) await compare(bench, name, shops);
    await measureExports(bench, shops[1]!);
  },
} satisfies Measure;

function pathsOf({ saleId, startMs, idAt }: Shop): Record<string, string> {
  const time = (hours: number): string => new Date(startMs + (hours * DAY_MS) / 24).toISOString();
  const sale = `/orders?saleId=${saleId}`;
  const lastPage = `cursor=${encodeCursor(String(idAt(100)))}`;
  const earlyHour = `from=${time(0)}&to=${time(1)}`;
  const trend = `/sales/${saleId}/trend?from=${time(0)}&to=${time(24)}`;
  return {
    'First page': '/orders',
    'Last page': `/orders?${lastPage}`,
    'First page of a sale': sale,
    'Last page of a sale': `${sale}&${lastPage}`,
    'Last page of a status in a sale': `${sale}&status=paid&${lastPage}`,
    'Search by buyer': '/orders?buyerId=buyer-5',
    'Search by buyer, sale, status and time': `${sale}&buyerId=buyer-1&status=paid&${earlyHour}`,
    'Search by a rare SKU': '/orders?sku=RARE',
    'Search by a rare SKU and a common status': `${sale}&sku=RARE&status=paid`,
    'Search by a rare status': `${sale}&status=refunded`,
    'Search by a common SKU and a rare status': `${sale}&sku=SKU-0&status=refunded`,
    'Search by a common SKU and status': `${sale}&sku=SKU-3&status=expired`,
    'Search by time': `/orders?${earlyHour}`,
    'Search by sale and time': `${sale}&${earlyHour}`,
    'Search by sale, SKU, status and time': `${sale}&sku=SKU-3&status=paid&from=${time(0)}&to=${time(6)}`,
    'Search from a time that few follow': `${sale}&from=${time(23.99)}`,
    "A day's trend by the minute": trend,
    "A day's trend by the hour in Shanghai": `${trend}&interval=hour&timeZone=Asia/Shanghai`,
  };
}

async function compare({ session, report }: Bench, name: string, shops: Shop[]): Promise<void> {
  const timesMs = shops.map((): number[] => []);
  // The first call warms up.
  for (let call = 0; call <= session.rounds * CALLS_PER_ROUND; call++) {
    for (const [at, shop] of shops.entries()) {
      const startedMs = performance.now();
      const { data } = await shop.admin.call<{ data: unknown[] }>('GET', pathsOf(shop)[name]!);
      if (data.length === 0) throw new Error(`${name} found nothing`);
      if (call > 0) timesMs[at]!.push(performance.now() - startedMs);
    }
  }
  const [smallMs = NaN, largeMs = NaN] = timesMs.map(median);
  say(`  ${name}: ${formatNumber(smallMs, 1)} ms, then ${formatNumber(largeMs, 1)} ms`);
  report.figure(`${name}, 1,000,000 orders`, largeMs / smallMs, '× with 10,000');
}

/** The growth is the process's peak so far over its size before the first export. */
async function measureExports({ report }: Bench, { url, admin, pid, saleId }: Shop): Promise<void> {
  const beforeMb = (Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) * 1024) / 1e6;
  for (const file of ['orders.csv', 'orders.xlsx']) {
    const startedMs = performance.now();
    const reply = await fetch(`${url}/v1/admin/sales/${saleId}/${file}`, {
      headers: { authorization: `Bearer ${admin.token}` },
    });
    let bytes = 0;
    for await (const chunk of reply.body!) bytes += (chunk as Uint8Array).length;
    if (!reply.ok || bytes < 10 * SIZES[1]) throw new Error(`${file} got ${reply.status} and ${bytes} bytes`);
    const [seconds, grownMb] = [(performance.now() - startedMs) / 1000, peakResidentMb(pid) - beforeMb];
    say(
      `  ${file}: ${formatNumber(bytes / 1e6)} MB in ${formatNumber(seconds, 1)} s, grown by ${formatNumber(grownMb)} MB`,
    );
    report.figure(`Growth of the process by ${file}, 1,000,000 orders`, grownMb, 'MB');
  }
}
