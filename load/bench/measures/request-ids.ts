import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT_DIR } from '../../support/processes.js';
import type { Contender, Measure } from '../bench.js';
import { compareInPairs, keeping } from '../pairs.js';
import type { Sample } from '../report.js';
import { openSoldOut } from './refusals.js';

const REFUSALS_PER_SAMPLE = 10_000;
const PAIRS_PER_ROUND = 20;
const WARM_UP_PAIRS = 3;

/** No setting turns the ids off, so a copy of the build loses the code that makes and sends them. */
const CUTS = [
  ['server.js', 'genReqId: requestIdOf,'],
  ['server.js', 'ServerResponse: ResponseWithId'],
  ['whole-reply.js', '${REQUEST_ID}: ${reply.request.id}\\r\\n'],
] as const;

export default {
  summary: 'refusals a second, against the same build without request ids',
  onRequest: true,

  async run(bench) {
    const { report, session, workspace } = bench;
    const withIds = await bench.startProduct();
    const without = await bench.startInstance(withIds.database, [], buildWithoutIds(join(workspace.dir, 'build')));
    const { headers } = await fetch(`${without.url}/v1/sales/any/orders`, { method: 'POST' });
    if (headers.has('x-request-id')) throw new Error('The build without request ids still sends one');

    const samples = { without: [] as Sample[], withIds: [] as Sample[] };
    const refusing = async (contender: Contender, kept: Sample[]) => {
      const saleId = await openSoldOut(bench, contender);
      return keeping(kept, () => bench.sample(contender, saleId, 409, { count: REFUSALS_PER_SAMPLE }));
    };
    const { ratio, method } = await compareInPairs(
      session.rounds * PAIRS_PER_ROUND,
      await refusing(without, samples.without),
      await refusing(withIds, samples.withIds),
      WARM_UP_PAIRS,
    );

    report.addSeries('request-ids: without', samples.without);
    report.addSeries('request-ids: with', samples.withIds);
    report.figure('Refusals', ratio, '× without request ids');
    report.note(`request-ids: ${method}.`);
  },
} satisfies Measure;

function buildWithoutIds(dir: string): string {
  for (const name of ['dist', 'package.json']) cpSync(join(PROJECT_DIR, name), join(dir, name), { recursive: true });
  symlinkSync(join(PROJECT_DIR, 'node_modules'), join(dir, 'node_modules'));
  for (const [file, code] of CUTS) {
    const path = join(dir, 'dist/src/http/server', file);
    const text = readFileSync(path, 'utf8');
    if (!text.includes(code)) throw new Error(`${file} no longer holds ${code}`);
    writeFileSync(path, text.replace(code, ''));
  }
  return dir;
}
