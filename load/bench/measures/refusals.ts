import { SKU } from '../../support/admin.js';
import type { Bench, Contender, Measure, Trial } from '../bench.js';

const STOCK = 1000;
const COUNTED_REFUSALS = 10_000;

export default {
  summary: 'refusals and reads of a sale a second, and what refusals cost Redis',

  async run(bench) {
    const { report } = bench;
    const product = await bench.startProduct();
    const soldOut = await openSoldOut(bench, product);

    const readWork = await bench.stores.meterWork();
    await bench.sample(product, soldOut, 409, { count: COUNTED_REFUSALS });
    const { redisCommands } = await readWork();

    const scheduled = await product.admin.openSale({ stock: STOCK, startsAt: new Date(Date.now() + 3_600_000) });
    await expectRefusal(bench, product, scheduled, 'not_started');
    const textbook = await bench.startBaseline('textbook');
    const refusing =
      (contender: Contender, saleId: string): Trial =>
      (seconds) =>
        bench.sample(contender, saleId, 409, { seconds });
    const medians = await bench.interleave({
      'sold out': refusing(product, soldOut),
      ceiling: bench.selling(await bench.startBaseline('ceiling')),
      'before the start': refusing(product, scheduled),
      'GET of the sale': (seconds) => bench.sample(product, soldOut, 200, { seconds, action: 'read' }),
      'textbook, sold out': refusing(textbook, await openSoldOut(bench, textbook)),
    });

    const overCeiling = (name: keyof typeof medians): number => medians[name].perSecond / medians.ceiling.perSecond;
    report.atLeast('Refusals, sold out', overCeiling('sold out'), 0.9, '× ceiling');
    report.atLeast('Refusals, before the start', overCeiling('before the start'), 0.9, '× ceiling');
    report.atMost('Redis commands for 10,000 refusals', redisCommands, 500);
    report.atLeast('GET /v1/sales/{id}', overCeiling('GET of the sale'), 1, '× ceiling');
    const { headers } = await fetch(`${product.url}/v1/sales/${soldOut}`);
    const hasCdnHeaders = [headers.has('etag'), /public, max-age=\d/.test(headers.get('cache-control') ?? '')];
    report.atLeast('  its ETag and public Cache-Control', hasCdnHeaders.filter(Boolean).length, 2, 'headers');
  },
} satisfies Measure;

/** Sold to real winners, whose retries the service must still tell from the crowd. */
export async function openSoldOut(bench: Bench, contender: Contender): Promise<string> {
  const saleId = await contender.admin.openSale({ stock: STOCK });
  await bench.sample(contender, saleId, 201, { count: STOCK });
  await expectRefusal(bench, contender, saleId, 'sold_out');
  return saleId;
}

/** wrk sees only the status, which all refusals share. */
async function expectRefusal(bench: Bench, { url }: Contender, saleId: string, wanted: string): Promise<void> {
  const reply = await fetch(`${url}/v1/sales/${saleId}/orders`, {
    method: 'POST',
    headers: { authorization: `Bearer ${bench.session.buyers.next().token}`, 'content-type': 'application/json' },
    body: JSON.stringify({ sku: SKU }),
  });
  const { code } = (await reply.json()) as { code?: string };
  if (code !== wanted) throw new Error(`Wanted ${wanted}, but got ${reply.status} ${code}`);
}
