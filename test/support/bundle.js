// Node takes seconds to load the service's thousands of files, and the tests start it over a hundred times.
// So most of them run `dist` joined into one file, and compiled beforehand.
// test/embedded, the load scenarios and the chaos suite run `dist` itself.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { cachedFolder, scriptsUnder } from './cache.js';
import { withScratchDatabase } from './schema.js';

const ROOT = join(import.meta.dirname, '../..');
const MAIN = join(import.meta.dirname, 'bundle-main.cjs');
const WARM_UP_TIMEOUT_MS = 120_000;

// Optional packages of the libraries, which the service does not use.
const NOT_INSTALLED = [
  '@fastify/multipart',
  '@fastify/view',
  '@nestjs/microservices',
  '@nestjs/platform-express',
  '@nestjs/websockets',
];

// Lua scripts and the dashboard are found beside the module that asks for them.
const keepLocations = {
  name: 'keep-locations',
  setup(bundler) {
    bundler.onLoad({ filter: /\/dist\/src\/.*\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8')
        .replaceAll('import.meta.url', JSON.stringify(pathToFileURL(path).href))
        .replaceAll('import.meta.dirname', JSON.stringify(dirname(path)))
        // Only CommonJS can use a code cache, and it cannot wait at its top level.
        .replace(/^try \{\n\s+await [^]*/m, '(async () => { $& })();'),
    }));
  },
};

/** Gives the file to run in place of `dist/src/cli/main.js`. */
export async function bundleService(schema) {
  const inputs = [
    ROOT,
    process.version,
    ...[import.meta.filename, MAIN, join(ROOT, 'package-lock.json')].map((file) => readFileSync(file)),
    ...['dist/src', 'dist/migrations'].flatMap((folder) => scriptsUnder(join(ROOT, folder))),
  ];
  const folder = await cachedFolder('service', inputs, async (dir) => {
    await joinInto(join(dir, 'service.cjs'));
    copyFileSync(MAIN, join(dir, 'main.cjs'));
    await withScratchDatabase(async (connection, url, name) => {
      await connection.query(readFileSync(schema, 'utf8'));
      await warmUp(dir, { DATABASE_URL: url, REDIS_PREFIX: name });
    });
  });
  return join(folder, 'main.cjs');
}

function joinInto(outfile) {
  return build({
    entryPoints: [join(ROOT, 'dist/src/cli/main.js')],
    outfile,
    bundle: true,
    platform: 'node',
    format: 'cjs',
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': '__filename' },
    keepNames: true,
    minifyWhitespace: true,
    // Short lines keep an uncaught error, which quotes its line, readable.
    lineLimit: 500,
    logLevel: 'error',
    // The first two read files of their own.
    external: ['swagger-ui-dist', 'msgpackr-extract', ...NOT_INSTALLED],
    banner: { js: '(function (require, __dirname, __filename) {' },
    footer: { js: '})' },
    plugins: [keepLocations],
  });
}

/** Starts the service once, so that the code cache holds all that a start needs. If that fails, the tests will say why. */
async function warmUp(dir, env) {
  const service = spawn(process.execPath, ['main.cjs', 'serve'], {
    cwd: dir,
    stdio: ['ignore', 'ignore', 'pipe'],
    timeout: WARM_UP_TIMEOUT_MS,
    env: {
      ...env,
      SAVE_CODE_CACHE: '1',
      PORT: '0',
      REDIS_URL: process.env.TEST_REDIS_URL,
      ADMIN_TOKEN: 'admin-token-of-the-warm-up-0123456789',
      JWT_SECRET: 'jwt-secret-of-the-warm-up-0123456789',
    },
  });
  createInterface(service.stderr).on('line', (line) => {
    if (!line.includes('"msg":"listening"')) return;
    const stop = () => service.kill();
    fetch(`${JSON.parse(line).url}/openapi.json`, { headers: { connection: 'close' } }).then(stop, stop);
  });
  await once(service, 'close');
}
