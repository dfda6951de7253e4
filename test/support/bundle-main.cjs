// Runs the bundle beside it from V8's code cache. With SAVE_CODE_CACHE, it writes that cache as it exits.
const { existsSync, readFileSync, writeFileSync } = require('node:fs');
const path = require('node:path');
const v8 = require('node:v8');
const { Script } = require('node:vm');

const [filename, cache] = ['service.cjs', 'service.cache'].map((name) => path.join(__dirname, name));
const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
const script = new Script(readFileSync(filename, 'latin1'), { filename, cachedData });

if (process.env.SAVE_CODE_CACHE) {
  // V8 refuses a cache that was written under other flags than those of the reader's start.
  v8.setFlagsFromString = () => {};
  process.on('exit', () => writeFileSync(cache, script.createCachedData()));
}
// A short-lived process on busy cores gains little from optimizing early, or from more threads. Later V8s lack the first flag.
if (process.versions.node.startsWith('20.')) v8.setFlagsFromString('--interrupt-budget=2000000 --no-parallel-scavenge');
script.runInThisContext()(require, __dirname, __filename);
