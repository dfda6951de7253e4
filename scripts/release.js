// Prints the folder of a release, installed and built. The upgrade tests and the benchmark run it.
// Usage: node scripts/release.js [format], where the default is the last.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

const COMMITS_BY_FORMAT = {
  1: '84c760eb6b65de6d786fddcc4841f5ced168f5cc',
  2: '46566675897c389382c163c02778dde0a371add2',
};
const PROJECT_DIR = join(import.meta.dirname, '..');

const format = process.argv[2] ?? Object.keys(COMMITS_BY_FORMAT).at(-1);
const commit = COMMITS_BY_FORMAT[format];
if (!commit) {
  console.error(`No release has format ${format}`);
  process.exit(1);
}

const cacheDir = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'flashsale/releases');
const releaseDir = join(cacheDir, commit);

if (!existsSync(releaseDir)) {
  if (spawnSync('git', ['cat-file', '-e', commit], { cwd: PROJECT_DIR }).status !== 0) {
    console.error(`Git lacks the release of format ${format}. In a shallow clone, run: git fetch --unshallow`);
    process.exit(1);
  }
  console.error(`Building the release of format ${format} in ${cacheDir}…`);
  mkdirSync(cacheDir, { recursive: true });
  // Each builder has a folder of its own and the first to finish renames it, so nobody sees half a build.
  const draftDir = mkdtempSync(`${releaseDir}-`);
  try {
    buildIn(draftDir);
    renameSync(draftDir, releaseDir);
  } catch (error) {
    if (!existsSync(releaseDir)) throw error;
  } finally {
    rmSync(draftDir, { recursive: true, force: true });
  }
}
console.log(releaseDir);

/** With the release's own lockfile and build script, so that no later change of ours can alter it. */
function buildIn(dir) {
  const run = (program, args, cwd = dir) => execFileSync(program, args, { cwd, stdio: ['ignore', 2, 2] });
  run('git', ['archive', '--output', join(dir, 'source.tar'), commit], PROJECT_DIR);
  run('tar', ['-xf', 'source.tar']);
  run('npm', ['ci', '--include=dev', '--ignore-scripts', '--prefer-offline', '--loglevel=error']);
  run('npm', ['run', '--silent', 'build']);
}
