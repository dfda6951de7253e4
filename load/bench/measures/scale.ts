import type { Measure } from '../bench.js';
import { peakResidentMb } from '../process-usage.js';
import type { Sample } from '../report.js';

const ORDERS_PER_SAMPLE = 25_000;

export default {
  summary: 'rate and memory as one sale grows to 1,000,000 orders',

  async run(bench) {
    const { report, stores } = bench;
    const product = await bench.startProduct();
    const saleId = await bench.openAmpleSale(product, { paymentWindowSeconds: 7200 });
    const redisBytes = (): Promise<number> => stores.redisInfo('memory', /^used_memory:(\d+)/);
    const emptyBytes = await redisBytes();
    const ordersSoFar = async (): Promise<number> => (await product.admin.stock(saleId)).reserved;

    const rateWith = async (orders: number): Promise<number> => {
      // More than once only if some purchases were shed.
      for (let count; (count = orders - (await ordersSoFar())) > 0;)
        await bench.sample(product, saleId, 201, { count });
      const samples: Sample[] = [];
      while (samples.length < bench.session.rounds) {
        samples.push(await bench.sample(product, saleId, 201, { count: ORDERS_PER_SAMPLE }));
      }
      return report.addSeries(`scale: from ${orders.toLocaleString('en-US')} orders`, samples).perSecond;
    };
    const [small, large] = [await rateWith(100_000), await rateWith(1_000_000)];

    report.atLeast('Rate with 1,000,000 orders in the sale', large / small, 0.8, '× with 100,000');
    report.atMost(
      'Redis memory for each live order',
      ((await redisBytes()) - emptyBytes) / (await ordersSoFar()),
      1000,
      'bytes',
    );
    report.atMost('Peak memory of the process by then', peakResidentMb(product.pid), 400, 'MB');
  },
} satisfies Measure;
