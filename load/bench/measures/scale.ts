import { Workspace } from '../../support/workspace.js';
import { Bench, type Contender, type Measure } from '../bench.js';
import { reportPairs } from '../pairs.js';
import { peakResidentMb } from '../process-usage.js';
import type { Sample } from '../report.js';

const ORDERS_PER_SAMPLE = 5000;
const PAIRS = { pairsPerRound: 5, warmUpPairs: 0 };

interface FilledSale {
  product: Contender;
  sell: () => Promise<Sample>;
  redisBytesPerOrder: () => Promise<number>;
}

export default {
  summary: 'rate and memory of a sale with 1,000,000 orders, against one with 100,000',
  onRequest: true,

  async run(bench) {
    const { report, session } = bench;
    const large = await fillSale(bench, 1_000_000);
    // On servers of its own, or it too would pay for the size of the large one.
    const apart = new Workspace();
    bench.workspace.defer(() => apart.close());
    const small = await fillSale(await Bench.open(session, 'scale-small', apart), 100_000);

    await reportPairs(
      bench,
      { ...PAIRS, figure: 'Rate with 1,000,000 orders in the sale', unit: '× with 100,000' },
      ['from 100,000 orders', small.sell],
      ['from 1,000,000 orders', large.sell],
    );
    report.figure('Redis memory for each live order', await large.redisBytesPerOrder(), 'bytes');
    report.figure('Peak memory of the process by then', peakResidentMb(large.product.pid), 'MB');
  },
} satisfies Measure;

async function fillSale(bench: Bench, orders: number): Promise<FilledSale> {
  const product = await bench.startProduct();
  const saleId = await bench.openAmpleSale(product, { paymentWindowSeconds: 7200 });
  const redisBytes = (): Promise<number> => bench.stores.redisInfo('memory', /^used_memory:(\d+)/);
  const emptyBytes = await redisBytes();
  const ordersSoFar = async (): Promise<number> => (await product.admin.stock(saleId)).reserved;
  // More than once only if some purchases were shed.
  for (let count; (count = orders - (await ordersSoFar())) > 0;) await bench.sample(product, saleId, 201, { count });

  return {
    product,
    sell: () => bench.sample(product, saleId, 201, { count: ORDERS_PER_SAMPLE }),
    redisBytesPerOrder: async () => ((await redisBytes()) - emptyBytes) / (await ordersSoFar()),
  };
}
