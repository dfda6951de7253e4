import { SKU } from '../../support/admin.js';
import { openDraw } from '../../support/draws.js';
import type { Measure } from '../bench.js';
import { reportPairs } from '../pairs.js';
import type { Sample } from '../report.js';

const PER_SAMPLE = 10_000;
const PAIRS = { pairsPerRound: 3, warmUpPairs: 1 };

export default {
  summary: 'entries in a draw a second, against orders',

  async run(bench) {
    const { stores } = bench;
    const product = await bench.startProduct();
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
    await reportPairs(
      bench,
      { ...PAIRS, figure: 'Entries in a draw', unit: '× orders' },
      ['orders', () => bench.sell(product, { count: PER_SAMPLE })],
      ['in a draw', enter],
    );
  },
} satisfies Measure;
