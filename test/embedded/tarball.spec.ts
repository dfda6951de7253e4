import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join, normalize } from 'node:path';
import { useScratch } from './scratch.js';

const ROOT = join(import.meta.dirname, '../..');
const scratch = useScratch();

it('packs the command, the typed client and widget, the dashboard and all that the READMEs link to', () => {
  // A copy without scripts, since npm 10 runs `prepare` despite --ignore-scripts, and other tests are using dist.
  const dir = scratch.folder();
  cpSync(ROOT, dir, { recursive: true, filter: (path) => !/^(node_modules|\.git|\.flashsale)$/.test(basename(path)) });
  const manifest = JSON.parse(readFileSync(join(dir, 'package.json'), 'utf8'));
  writeFileSync(join(dir, 'package.json'), JSON.stringify({ ...manifest, scripts: {} }));

  const [{ files }] = JSON.parse(
    execFileSync('npm', ['pack', '--dry-run', '--json'], { cwd: dir, encoding: 'utf8', stdio: 'pipe' }),
  );

  const packed = files.map(({ path }: { path: string }) => path);
  const links = ['README.md', 'README.zh-CN.md'].flatMap((readme) =>
    Array.from(readFileSync(join(dir, readme), 'utf8').matchAll(/\]\((?!https?:)([^)#]+)/g), ([, path]) => path!),
  );
  expect(links).toContain('docs/deploy.md');
  const scripts = [manifest.exports['./client'], manifest.exports['./widget']];
  const types = scripts.map((script) => script.replace(/js$/, 'd.ts'));
  const needed = [manifest.bin.flashsale, ...scripts, ...types, 'dist/web/admin.html', ...links];
  expect(needed.filter((path) => !packed.includes(normalize(path)))).toEqual([]);
});
