// Installs and builds when that is needed, so that each npm script works as the first command in a fresh clone.
import { spawnSync } from 'node:child_process';
import { lstatSync, readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

// Each part has a script `build:<part>`, which runs when one of these inputs, or the lockfile, has changed.
const PARTS = {
  service: ['src', 'migrations', '.swcrc', 'nest-cli.json'],
  types: ['src/client', 'tsconfig.json', 'tsconfig.client.json'],
  dashboard: ['web', 'src/client'],
};

process.chdir(join(dirname(fileURLToPath(import.meta.url)), '..'));

if (needsInstall()) {
  const startedAt = new Date();
  npm('Installing the dependencies', ['ci', '--include=dev']);
  // The `prepare` script has built as well, unless npm is set to ignore scripts.
  if (modifiedMs('dist') >= startedAt.getTime()) for (const part in PARTS) stampBuild(part, startedAt);
}
for (const part of Object.keys(PARTS).filter(needsBuild)) {
  const startedAt = new Date();
  rmSync(stampOf(part), { force: true });
  npm(`Building the ${part}`, ['run', '--silent', `build:${part}`]);
  stampBuild(part, startedAt);
}

function needsInstall() {
  // A linked node_modules belongs to another checkout, and `npm ci` would empty it.
  if (lstatSync('node_modules', { throwIfNoEntry: false })?.isSymbolicLink()) return false;
  const installed = readPackages('node_modules/.package-lock.json');
  return Object.entries(readPackages('package-lock.json')).some(([path, wanted]) => {
    if (path === '') return false;
    return installed[path] ? installed[path].version !== wanted.version : !(wanted.optional || wanted.devOptional);
  });
}

function readPackages(lockfile) {
  return statSync(lockfile, { throwIfNoEntry: false }) ? JSON.parse(readFileSync(lockfile, 'utf8')).packages : {};
}

function needsBuild(part) {
  return Math.max(...[...PARTS[part], 'package-lock.json'].map(modifiedMs)) > modifiedMs(stampOf(part));
}

function stampOf(part) {
  return `dist/.built-${part}`;
}

/** The latest change at or under a path. A folder's own time counts, since that is how a deleted file shows. */
function modifiedMs(path) {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats || path.endsWith('.spec.ts')) return 0;
  const children = stats.isDirectory() ? readdirSync(path).map((name) => modifiedMs(join(path, name))) : [];
  return Math.max(stats.mtimeMs, ...children);
}

/** Dated at the build's start, so that an edit made during it counts as newer. */
function stampBuild(part, startedAt) {
  writeFileSync(stampOf(part), '');
  utimesSync(stampOf(part), startedAt, startedAt);
}

function npm(activity, args) {
  console.error(`${activity}…`);
  // Its output goes to stderr, which leaves stdout to the command that follows.
  const { status, error } = spawnSync('npm', args, { stdio: ['ignore', 2, 2], shell: process.platform === 'win32' });
  if (error) console.error(`Cannot run npm: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}
