// Prints the folder of the last release, installed and built. The upgrade test and the benchmark run it beside this code.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

const COMMIT = '84c760eb6b65de6d786fddcc4841f5ced168f5cc';
const PROJECT_DIR = join(import.meta.dirname, '..');

const cacheDir = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'flashsale/releases');
const releaseDir = join(cacheDir, COMMIT);

if (!existsSync(releaseDir)) {
  if (spawnSync('git', ['cat-file', '-e', COMMIT], { cwd: PROJECT_DIR }).status !== 0) {
    console.error(`Git has no commit ${COMMIT.slice(0, 7)} here. In a shallow clone, run: git fetch --unshallow`);
    process.exit(1);
  }
  console.error(`Building release ${COMMIT.slice(0, 7)} in ${cacheDir}…`);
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
  run('git', ['archive', '--output', join(dir, 'source.tar'), COMMIT], PROJECT_DIR);
  run('tar', ['-xf', 'source.tar']);
  run('npm', ['ci', '--include=dev', '--ignore-scripts', '--prefer-offline', '--loglevel=error']);
  run('npm', ['run', '--silent', 'build']);
}
