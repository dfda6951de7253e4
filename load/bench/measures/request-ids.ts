import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT_DIR } from '../../support/processes.js';
import type { Contender, Measure } from '../bench.js';
import { reportPairs } from '../pairs.js';
import { openSoldOut } from './refusals.js';

const REFUSALS_PER_SAMPLE = 10_000;
const PAIRS = { pairsPerRound: 20, warmUpPairs: 3 };

/** No setting turns the ids off, so a copy of the build loses the code that makes and sends them. */
const CUTS = [
  ['server.js', 'genReqId: requestIdOf,'],
  ['listeners.js', 'ServerResponse: ResponseWithId'],
  ['whole-reply.js', '${REQUEST_ID}: ${reply.request.id}\\r\\n'],
] as const;

export default {
  summary: 'refusals a second, against the same build without request ids',
  onRequest: true,

  async run(bench) {
    const withIds = await bench.startProduct();
    const without = await bench.startInstance(
      withIds.database,
      [],
      buildWithoutIds(join(bench.workspace.dir, 'build')),
    );
    const { headers } = await fetch(`${without.url}/v1/sales/any/orders`, { method: 'POST' });
    if (headers.has('x-request-id')) throw new Error('The build without request ids still sends one');

    const refusing = async (contender: Contender) => {
      const saleId = await openSoldOut(bench, contender);
      return () => bench.sample(contender, saleId, 409, { count: REFUSALS_PER_SAMPLE });
    };
    await reportPairs(
      bench,
      { ...PAIRS, figure: 'Refusals', unit: '× without request ids' },
      ['without', await refusing(without)],
      ['with', await refusing(withIds)],
    );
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
