import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { findPrograms } from '../../src/embedded/index.js';
import { useScratch, writeScript } from './scratch.js';

const scratch = useScratch();
const realEnvironment = process.env;
let dir: string;
let said: string[];

beforeEach(() => {
  dir = scratch.folder();
  said = [];
  process.env = { PATH: join(dir, 'bin'), XDG_CACHE_HOME: join(dir, 'cache') };
});
afterEach(() => {
  process.env = realEnvironment;
});

// k6 stands for all three, since no system package manager would install it under these tests.
const findK6 = async () => (await findPrograms(['k6'], (line) => said.push(line))).k6;
const writeK6 = (path: string, version = '1.2.3') => writeScript(join(dir, path), `echo "k6 v${version} (linux)"`);
const installerCalls = () => readFileSync(join(dir, 'calls'), 'utf8').trim().split('\n');

function writeMicromamba(ending = 'exit 0') {
  const k6 = writeK6('package/k6');
  const install = `echo "$@" >> "${dir}/calls"; mkdir -p "$5/bin"; cp "${k6}" "$5/bin"`;
  writeScript(join(dir, 'bin/micromamba'), `${install}; ${ending}`);
}

it('takes the program on PATH and installs nothing', async () => {
  const onPath = writeK6('bin/k6');
  writeMicromamba();

  expect(await findK6()).toBe(onPath);
  expect(said).toEqual([]);
});

it('prefers the copy that its variable names, and refuses a wrong path', async () => {
  writeK6('bin/k6');
  process.env.FLASHSALE_K6 = writeK6('elsewhere/k6');
  expect(await findK6()).toBe(process.env.FLASHSALE_K6);

  process.env.FLASHSALE_K6 = join(dir, 'nowhere');
  await expect(findK6()).rejects.toThrow('FLASHSALE_K6 must be the path of a program');
});

it('passes over an old copy, says so first, and installs once from conda-forge alone', async () => {
  writeK6('bin/k6', '0.45.0');
  writeMicromamba();

  const paths = await Promise.all([findK6(), findK6(), findK6()]);

  expect(new Set([...paths, await findK6()])).toEqual(new Set([join(dir, 'cache/flashsale/bin/k6')]));
  expect(installerCalls()).toEqual([expect.stringContaining('--override-channels --channel conda-forge k6')]);
  expect(said.filter((line) => line.startsWith('Installing k6 from conda-forge'))).toHaveLength(1);
});

it('does not trust what a failed installation left behind', async () => {
  writeMicromamba('echo "the network is down"; exit 1');
  await expect(findK6()).rejects.toThrow('the network is down');

  writeMicromamba();
  await findK6();
  expect(installerCalls()).toHaveLength(2);
});

it('names a command and the Compose alternative when nothing can install', async () => {
  await expect(findK6()).rejects.toThrow(/brew install k6[^]*docker compose run/);
});
