import { formatNumber } from '../../support/figures.js';
import type { Bench, Contender, Measure, Trial } from '../bench.js';
import { request } from '../requests.js';

// A grid of 100 × 100 polygons, with one region for each row.
const SIDE = 100;
const CORNERS = 24;
const CELL_DEGREES = 0.2;
const [WEST, SOUTH] = [100, 20];
const POINTS = 100_000;

export default {
  summary: 'look-ups of random points among 10,000 polygons, also while the index is swapped',
  onRequest: true,

  async run(bench) {
    const { report } = bench;
    const product = await bench.startProduct();
    const putRow = (row: number): Promise<unknown> => product.admin.call('PUT', `/regions/row-${row}`, regionOf(row));
    for (let row = 0; row < SIDE; row += 10) await Promise.all(Array.from({ length: 10 }, (_, at) => putRow(row + at)));
    const found = await (await fetch(`${product.url}/v1/regions?lat=${SOUTH}&lng=${WEST}`)).text();
    if (!found.includes('"row-0"')) throw new Error(`Wanted row-0, but got ${found}`);

    const lookingUp = lookUps(bench, product);
    let swaps = 0;
    const medians = await bench.interleave({
      'look-ups': lookingUp,
      'bare Fastify': bench.selling(await bench.startBaseline('fastify')),
      'during swaps': async (seconds) => {
        const done = new AbortController();
        const swapping = async (): Promise<void> => {
          while (!done.signal.aborted) await putRow(swaps++ % SIDE);
        };
        const [sample] = await Promise.all([lookingUp(seconds).finally(() => done.abort()), swapping()]);
        return sample;
      },
    });

    const overFastify = (name: keyof typeof medians): number =>
      medians[name].perSecond / medians['bare Fastify'].perSecond;
    report.figure('GET /v1/regions, 10,000 polygons', overFastify('look-ups'), '× bare Fastify');
    report.figure('GET /v1/regions, during one swap after another', overFastify('during swaps'), '× bare Fastify');
    report.note(`regions: the index was swapped ${formatNumber(swaps)} times.`);
  },
} satisfies Measure;

/** Jagged polygons whose boxes overlap their neighbours'. */
function regionOf(row: number): object {
  const coordinates = Array.from({ length: SIDE }, (_, column) => {
    const ring = Array.from({ length: CORNERS }, (_unused, corner) => {
      const [angle, radius] = [(2 * Math.PI * corner) / CORNERS, 0.4 + 0.3 * Math.random()];
      const [x, y] = [column + radius * Math.cos(angle), row + radius * Math.sin(angle)];
      return [WEST + x * CELL_DEGREES, SOUTH + y * CELL_DEGREES];
    });
    return [[...ring, ring[0]]];
  });
  return { type: 'MultiPolygon', coordinates };
}

/** Some points lie in no region, so any list of regions is a good reply. */
function lookUps(bench: Bench, product: Contender): Trial {
  const degrees = (from: number): string => (from + Math.random() * SIDE * CELL_DEGREES).toFixed(5);
  const requests = Array.from({ length: POINTS }, () =>
    request('GET', `/v1/regions?lat=${degrees(SOUTH)}&lng=${degrees(WEST)}`),
  );
  return (seconds) => bench.drive(product, { requests, status: 200, text: '{"data":[', seconds });
}
