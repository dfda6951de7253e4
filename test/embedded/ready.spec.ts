import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { useScratch, writeScript } from './scratch.js';

const scratch = useScratch();
let dir: string;

const lockfileWith = (version: string) =>
  writeFileSync(join(dir, 'package-lock.json'), JSON.stringify({ packages: { 'node_modules/a': { version } } }));

/** The exit status, then what npm was asked for. */
function ready(env = {}) {
  writeFileSync(join(dir, 'calls'), '');
  const { status } = spawnSync(process.execPath, [join(dir, 'scripts/ready.js')], {
    env: { PATH: join(dir, 'bin'), ...env },
  });
  return [status, ...readFileSync(join(dir, 'calls'), 'utf8').split('\n').filter(Boolean)];
}

beforeEach(() => {
  dir = scratch.folder();
  cpSync(join(import.meta.dirname, '../../scripts/ready.js'), join(dir, 'scripts/ready.js'));
  mkdirSync(join(dir, 'src'));
  writeFileSync(join(dir, 'src/a.ts'), '');
  writeFileSync(join(dir, 'package.json'), '{ "type": "module" }');
  lockfileWith('1.0.0');
  // As with the real one, an install builds too.
  writeScript(
    join(dir, 'bin/npm'),
    `echo "\${3:-$1}" >> calls; test -z "$BROKEN" || exit 3; sleep 0.05
    if [ "$1" = ci ]; then mkdir -p node_modules; cp package-lock.json node_modules/.package-lock.json; fi
    mkdir -p dist; touch dist/main.js`,
  );
});

it('installs and builds once in a fresh clone, and then does nothing', () => {
  expect(ready()).toEqual([0, 'ci']);
  expect(ready()).toEqual([0]);
});

it('builds again when a source is changed or deleted, and until a build has succeeded', () => {
  ready();
  writeFileSync(join(dir, 'src/a.ts'), 'changed');
  expect(ready({ BROKEN: '1' })).toEqual([3, 'build:service']);
  expect(ready()).toEqual([0, 'build:service']);

  rmSync(join(dir, 'src/a.ts'));
  expect(ready()).toEqual([0, 'build:service']);
});

it.each([
  ['web', ['build:dashboard']],
  ['src/client', ['build:service', 'build:types', 'build:dashboard']],
])('builds only what a change in %s reaches', (folder, builds) => {
  ready();
  mkdirSync(join(dir, folder));
  expect(ready()).toEqual([0, ...builds]);
});

it('installs again when the lockfile wants another version', () => {
  ready();
  lockfileWith('1.0.1');
  expect(ready()).toEqual([0, 'ci']);
});

it('never installs into a linked node_modules', () => {
  symlinkSync(scratch.folder(), join(dir, 'node_modules'));
  expect(ready()).toEqual([0, 'build:service', 'build:types', 'build:dashboard']);
});
