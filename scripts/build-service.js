// Compiles src and migrations into dist with swc, which checks no types: `npm run typecheck` does.
import { copyFileSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { transformFile } from '@swc/core';

const FOLDERS = ['src', 'migrations'];

const sources = FOLDERS.flatMap(filesUnder).filter((file) => /(?<!\.spec)\.ts$|\.lua$/.test(file));
const outputs = new Set(await Promise.all(sources.map(compile)));

// The client's types have a build of their own.
for (const file of FOLDERS.flatMap((folder) => filesUnder(join('dist', folder)))) {
  if (!outputs.has(file) && !file.endsWith('.d.ts')) rmSync(file);
}

async function compile(source) {
  const output = join('dist', source.replace(/\.ts$/, '.js'));
  mkdirSync(dirname(output), { recursive: true });
  if (source.endsWith('.lua')) copyFileSync(source, output);
  else writeFileSync(output, (await transformFile(source)).code);
  return output;
}

function filesUnder(folder) {
  const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name));
  return paths.filter((path) => statSync(path).isFile());
}
