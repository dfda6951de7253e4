import { PRICE, SKU } from '../../support/admin.js';
import type { Measure, Trial } from '../bench.js';
import { request } from '../requests.js';

const ITEMS = 1000;
const READERS = 64;
const READS_PER_SECOND = 200;
const STOCK = 10_000_000;

export default {
  summary: 'purchases in a sale of 1,000 items while 64 clients read it, 200 times a second in all',

  async run(bench) {
    const { report, session } = bench;
    const product = await bench.startProduct();
    const items = Array.from({ length: ITEMS }, (_, at) => ({
      sku: at === 0 ? SKU : `ITEM-${at}`,
      title: `双11 限时秒杀 item ${at}`,
      price: PRICE,
      stock: STOCK,
    }));
    const openSale = (): Promise<string> => bench.openAmpleSale(product, { items });
    let fewestReads = Infinity;

    const besideReaders: Trial = async (seconds) => {
      const saleId = await openSale();
      const readers = await session.crowd.connect({
        url: product.url,
        requests: [request('GET', `/v1/sales/${saleId}`)],
        status: 200,
        text: `"sku":"ITEM-${ITEMS - 1}"`,
        seconds,
        connections: READERS,
        rate: READS_PER_SECOND,
      });
      const beside = async (): Promise<void> => {
        const result = await readers.start();
        fewestReads = Math.min(fewestReads, bench.countReplies(result).good / result.seconds);
      };
      return bench.sample(product, saleId, 201, { seconds, beside });
    };
    const medians = await bench.interleave({
      'purchases alone': async (seconds) => bench.sample(product, await openSale(), 201, { seconds }),
      'purchases beside readers': besideReaders,
    });

    const ratio = medians['purchases beside readers'].perSecond / medians['purchases alone'].perSecond;
    report.figure('Purchases while 64 clients read their sale of 1,000 items', ratio, '× without them');
    report.figure('Reads of that sale that were answered, in the worst run', fewestReads, 'a second');
  },
} satisfies Measure;
