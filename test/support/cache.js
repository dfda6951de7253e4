import { createHash } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
} from 'node:fs';
import { join } from 'node:path';

const CACHE_DIR = join(import.meta.dirname, '../../node_modules/.cache/flashsale-tests');
const KEPT_UNUSED_MS = 2 * 3_600_000;

/** The folder that `fill` makes from these inputs. It is kept for later runs, and several runs may ask at once. */
export async function cachedFolder(name, inputs, fill) {
  const hash = inputs.reduce((sum, input) => sum.update(input), createHash('sha256'));
  const folder = join(CACHE_DIR, `${name}-${hash.digest('hex').slice(0, 16)}`);
  if (!existsSync(folder)) {
    mkdirSync(CACHE_DIR, { recursive: true });
    removeUnused();
    const unfinished = mkdtempSync(join(CACHE_DIR, 'unfinished-'));
    try {
      await fill(unfinished);
      if (!existsSync(folder)) renameSync(unfinished, folder);
    } finally {
      rmSync(unfinished, { recursive: true, force: true });
    }
  }
  utimesSync(folder, new Date(), new Date());
  return folder;
}

/** The contents of all scripts under a folder. */
export function scriptsUnder(folder) {
  const names = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.js'));
  return names.sort((a, b) => a.localeCompare(b)).map((name) => readFileSync(join(folder, name)));
}

function removeUnused() {
  for (const path of readdirSync(CACHE_DIR).map((name) => join(CACHE_DIR, name))) {
    const usedMs = statSync(path, { throwIfNoEntry: false })?.mtimeMs;
    if (usedMs < Date.now() - KEPT_UNUSED_MS) rmSync(path, { recursive: true, force: true });
  }
}
