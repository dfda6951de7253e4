import { SKU } from '../../support/admin.js';
import { openDraw } from '../../support/draws.js';
import type { Measure } from '../bench.js';
import { compareInPairs, keeping } from '../pairs.js';
import type { Sample } from '../report.js';

const PER_SAMPLE = 10_000;
const PAIRS_PER_ROUND = 3;
const WARM_UP_PAIRS = 1;

export default {
  summary: 'entries in a draw a second, against orders',

  async run(bench) {
    const { report, session, stores } = bench;
    const product = await bench.startProduct();
    const buy = async (): Promise<Sample> =>
      bench.sample(product, await bench.openAmpleSale(product), 201, { count: PER_SAMPLE });
    const enter = async (): Promise<Sample> => {
      const { saleId } = await openDraw(product.admin, 1);
      const sql = `SELECT COUNT(*) AS count FROM ${product.database}.line_entries WHERE sale_id = ?`;
      return bench.drive(product, {
        requests: { path: `/v1/sales/${saleId}/entry`, body: { sku: SKU } },
        status: 201,
        text: '"state":"waiting"',
        count: PER_SAMPLE,
        check: async ({ good }) => {
          const stored = Number((await stores.query<{ count: string }>(sql, [saleId]))[0]?.count);
          if (stored < good) throw new Error(`${good} entries were accepted, but MySQL has ${stored}`);
        },
      });
    };
    const samples = { orders: [] as Sample[], entries: [] as Sample[] };
    const { ratio, method } = await compareInPairs(
      session.rounds * PAIRS_PER_ROUND,
      keeping(samples.orders, buy),
      keeping(samples.entries, enter),
      WARM_UP_PAIRS,
    );

    report.addSeries('entries: orders', samples.orders);
    report.addSeries('entries: in a draw', samples.entries);
    report.figure('Entries in a draw', ratio, '× orders');
    report.note(`entries: ${method}.`);
  },
} satisfies Measure;
