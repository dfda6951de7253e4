import type { Measure } from '../bench.js';
import { reportPairs } from '../pairs.js';
import type { Sample } from '../report.js';
import { purchases, request } from '../requests.js';

const POSITIONS = 100_000;
const [LNG, LAT] = [110, 30];
const PER_SAMPLE = 8000;
const PAIRS = { pairsPerRound: 3, warmUpPairs: 1 };

type Position = [lng: number, lat: number];

export default {
  summary: 'orders a second in a region of 100,000 positions, against orders with none',

  async run(bench) {
    const { report, session } = bench;
    const product = await bench.startProduct();
    const ring = star();
    const startedAt = performance.now();
    await product.admin.call('PUT', '/regions/star', { type: 'Polygon', coordinates: [[...ring, ring[0]]] });
    report.figure('Adding a region of 100,000 positions', performance.now() - startedAt, 'ms');

    const buy = async (regionIds: string[]): Promise<Sample> => {
      const saleId = await bench.openAmpleSale(product, { regionIds });
      const requests = session.buyers.take(PER_SAMPLE).map(({ token }) => {
        const { path, body } = purchases(saleId, regionIds.length > 0 ? { location: pointIn(ring) } : {});
        return request('POST', path, { token, body });
      });
      return bench.sample(product, saleId, 201, { requests, count: PER_SAMPLE });
    };
    await reportPairs(
      bench,
      { ...PAIRS, figure: 'Orders in a region of 100,000 positions', unit: '× orders with none' },
      ['no region', () => buy([])],
      ['in the region', () => buy(['star'])],
    );
  },
} satisfies Measure;

/** Far harder than a coast: each latitude meets thousands of its long spikes, and so does each spike's box. */
function star(): Position[] {
  return Array.from({ length: POSITIONS - 1 }, (_, at) => {
    const [angle, radius] = [(2 * Math.PI * at) / (POSITIONS - 1), (at % 2 === 0 ? 1 : 5) + Math.random()];
    return [rounded(LNG + radius * Math.cos(angle)), rounded(LAT + radius * Math.sin(angle))];
  });
}

/** Somewhere between the centre and the tip of a spike. */
function pointIn(ring: Position[]): { lng: number; lat: number } {
  const [lng, lat] = ring[1 + 2 * Math.floor(Math.random() * (POSITIONS / 2 - 1))]!;
  const share = 0.95 * Math.random();
  return { lng: rounded(LNG + share * (lng - LNG)), lat: rounded(LAT + share * (lat - LAT)) };
}

function rounded(degrees: number): number {
  return Number(degrees.toFixed(8));
}
