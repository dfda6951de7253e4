import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { formatNumber } from '../../support/figures.js';
import type { Bench, Contender, Measure, Trial } from '../bench.js';
import { cpuSeconds } from '../process-usage.js';
import { CONNECTIONS, settleMs, type WrkResult } from '../wrk.js';

// A grid of 100 × 100 polygons, with one region for each row.
const SIDE = 100;
const CORNERS = 24;
const CELL_DEGREES = 0.2;
const [WEST, SOUTH] = [100, 20];
const POINTS_PER_SECOND = 100_000;

export default {
  summary: 'look-ups of random points among 10,000 polygons, also while the index is swapped',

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
      ceiling: bench.selling(await bench.startBaseline('ceiling')),
      'during swaps': async (seconds) => {
        const done = new AbortController();
        const swapping = async (): Promise<void> => {
          while (!done.signal.aborted) await putRow(swaps++ % SIDE);
        };
        const [sample] = await Promise.all([lookingUp(seconds).finally(() => done.abort()), swapping()]);
        return sample;
      },
    });

    const overCeiling = (name: keyof typeof medians): number => medians[name].perSecond / medians.ceiling.perSecond;
    report.atLeast('GET /v1/regions, 10,000 polygons', overCeiling('look-ups'), 0.7, '× ceiling');
    report.atLeast('  during one swap after another', overCeiling('during swaps'), 0.7, '× ceiling');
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

/** Drives wrk with the script that the ceiling gets, and a new point for each request. */
function lookUps({ workspace, session }: Bench, { url, pid }: Contender): Trial {
  const degrees = (from: number): string => (from + Math.random() * SIDE * CELL_DEGREES).toFixed(5);
  const count = Math.max(session.seconds, 2) * POINTS_PER_SECOND;
  const points = Array.from({ length: count }, () => `lat=${degrees(SOUTH)}&lng=${degrees(WEST)}`);
  const file = join(workspace.dir, 'points');
  writeFileSync(file, points.join(''));

  return async (seconds) => {
    const cpuBefore = cpuSeconds(pid);
    const running = promisify(execFile)('wrk', [
      '--threads=1',
      `--connections=${CONNECTIONS}`,
      `--duration=${Math.ceil(seconds) + 30}`,
      '--timeout=30',
      `--script=${join(import.meta.dirname, '../requests.lua')}`,
      url,
      '--',
      'GET /v1/regions?',
      ` HTTP/1.1\r\nHost: ${new URL(url).host}\r\n\r\n`,
      file,
      ...[0, points[0]?.length, seconds, count, 0, settleMs(CONNECTIONS)].map(String),
    ]);
    workspace.defer(() => running.child.kill('SIGKILL'));
    const result = JSON.parse((await running).stdout.trim().split('\n').at(-1) ?? '') as WrkResult;
    const { sent, statuses, p50Ms, p99Ms } = result;
    if (statuses[200] !== sent)
      throw new Error(`Wanted 200 for each of ${sent} requests, but got ${JSON.stringify(statuses)}`);
    return {
      perSecond: sent / result.seconds,
      p50Ms,
      p99Ms,
      storedPerSecond: NaN,
      backlogSeconds: NaN,
      serverCpuUs: ((cpuSeconds(pid) - cpuBefore) * 1e6) / sent,
      redisCpuUs: NaN,
      mysqlCpuUs: NaN,
      wrkCpuUs: (result.cpuSeconds * 1e6) / sent,
    };
  };
}
