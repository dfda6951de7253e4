// Fails if a folder of src imports one that stands above it. The linter finds cycles between single files.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';

// `.` stands for the files directly in src, which put the service together.
const TOP_TO_BOTTOM = [
  [
    'cli',
    '.',
    'demo',
    'rehearsal',
    'erasure',
    'dashboard',
    'openapi',
    'doctor',
    'reports',
    'metrics',
    'health',
    'inbox',
    'payments',
    'events',
    'expiry',
  ],
  [
    'line',
    'orders',
    'room',
    'people',
    'sales',
    'regions',
    'bans',
    'auth',
    'abuse',
    'files',
    'ledger',
    'ids',
    'http',
    'redis',
    'database',
  ],
  ['embedded', 'runtime', 'config', 'client'],
].flat();

const IMPORT = /(?:from|import)\s*\(?'(\.[^']*)'/g;

const folderOf = (path) => (path.includes(sep) ? path.split(sep)[0] : '.');

const faults = [];
for (const file of readdirSync('src', { recursive: true, encoding: 'utf8' })) {
  if (!file.endsWith('.ts') || file.endsWith('.spec.ts')) continue;
  const source = readFileSync(join('src', file), 'utf8');
  const level = TOP_TO_BOTTOM.indexOf(folderOf(file));
  if (level < 0) faults.push(`src/${file}: its folder has no place in the order of scripts/check-imports.js`);
  if (source.includes('forwardRef')) faults.push(`src/${file}: uses forwardRef`);
  for (const [, specifier] of source.matchAll(IMPORT)) {
    const target = folderOf(relative('src', join('src', dirname(file), specifier)));
    const isMigration = specifier.includes('../migrations/');
    if (!isMigration && TOP_TO_BOTTOM.indexOf(target) < level)
      faults.push(`src/${file}: imports upwards: ${specifier}`);
  }
}

for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
