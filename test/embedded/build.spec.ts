import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { useScratch } from './scratch.js';

const ROOT = join(import.meta.dirname, '../..');
const scratch = useScratch();

const filesUnder = (folder: string, pattern: RegExp) =>
  readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' })
    .filter((name) => pattern.test(name))
    .sort();

it.each(['src', 'migrations'])('builds every module and Lua script of %s, and no test', (folder) => {
  const sources = filesUnder(folder, /(?<!\.spec)\.ts$|\.lua$/);

  expect(filesUnder(`dist/${folder}`, /\.(js|lua)$/)).toEqual(sources.map((name) => name.replace(/ts$/, 'js')).sort());
});

it("removes what was built from a source that is gone, and keeps the dashboard and the client's types", () => {
  const dir = scratch.folder();
  const kept = ['dist/src/client/a.js', 'dist/src/client/a.d.ts', 'dist/src/a.lua', 'dist/web/admin.html'];
  const stale = ['dist/src/client/b.js', 'dist/src/client/b.d.ts', 'dist/src/gone/a.lua', 'dist/migrations/a.js'];
  for (const path of ['src/client/a.ts', 'src/a.lua', ...kept, ...stale]) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), '');
  }

  execFileSync(process.execPath, [join(ROOT, 'scripts/remove-stale.js')], { cwd: dir });

  expect([...kept, ...stale].filter((path) => existsSync(join(dir, path)))).toEqual(kept);
});
