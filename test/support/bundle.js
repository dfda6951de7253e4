// Node takes seconds to load the service's thousands of files, and the tests start it over a hundred times.
// So most of them run `dist` joined into one file, and compiled beforehand.
// test/embedded, the load scenarios and the chaos suite run `dist` itself.
import { spawn } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { copyFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { cachedFolder, scriptsUnder } from './cache.js';
import { withScratchDatabase } from './schema.js';
import { V8_FLAGS } from './v8-flags.cjs';

const ROOT = join(import.meta.dirname, '../..');
const MAIN = join(import.meta.dirname, 'bundle-main.cjs');
const WARM_UP_TIMEOUT_MS = 120_000;

// Optional packages of the libraries, which the service does not use.
const NOT_INSTALLED = [
  'class-transformer/storage',
  '@fastify/multipart',
  '@fastify/view',
  '@nestjs/microservices',
  '@nestjs/platform-express',
  '@nestjs/websockets',
];
const NOT_IN_EVERY_RELEASE = ['class-transformer', 'class-validator'];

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

// These two would load a second TypeORM and class-validator, file by file, with a `require` of their own.
const useBundledRequire = {
  name: 'use-bundled-require',
  setup(bundler) {
    bundler.onLoad({ filter: /@nestjs\/.*\/(typeorm-compat|type-helpers\.utils)\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replace('const require = createRequire(import.meta.url);', ''),
    }));
  },
};

/** Gives a folder with `main.cjs`, to run in place of `dist/src/cli/main.js`, and `openapi.json`. */
export function bundleService(schema) {
  const scripts = ['dist/src', 'dist/migrations'].flatMap((folder) => scriptsUnder(join(ROOT, folder)));
  return bundle(ROOT, scripts, schema);
}

/** The same for the folder of a release, which never changes and runs its own migrations. */
export function bundleRelease(root) {
  return bundle(root, []);
}

function bundle(root, scripts, schema) {
  const inputs = [
    root,
    ...V8_FLAGS,
    process.version,
    ...[import.meta.filename, MAIN, join(ROOT, 'package-lock.json')].map((file) => readFileSync(file)),
    ...scripts,
  ];
  return cachedFolder('service', inputs, async (dir) => {
    await joinInto(root, join(dir, 'service.cjs'));
    makeAscii(join(dir, 'service.cjs'));
    copyFileSync(MAIN, join(dir, 'main.cjs'));
    await withScratchDatabase(async (connection, url) => {
      if (schema) await connection.query(readFileSync(schema, 'utf8'));
      await warmUp(dir, url);
    });
  });
}

function joinInto(root, outfile) {
  const absent = NOT_IN_EVERY_RELEASE.filter((name) => !existsSync(join(root, 'node_modules', name)));
  return build({
    entryPoints: [join(root, 'dist/src/cli/main.js')],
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
    external: ['swagger-ui-dist', 'msgpackr-extract', ...NOT_INSTALLED, ...absent],
    banner: { js: '(function (require, __dirname, __filename) {' },
    footer: { js: '})' },
    plugins: [keepLocations, useBundledRequire],
  });
}

/** esbuild leaves other characters in regular expressions. With one of them, each start would decode the file and hold it at twice the size. */
function makeAscii(file) {
  const escape = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  writeFileSync(file, readFileSync(file, 'utf8').replace(/[\u0080-\uffff]/g, escape));
}

/**
 * Starts the demo once, on a Redis of its own, so that the code cache holds all that a start needs.
 * It also saves the OpenAPI document, which is slow to build.
 */
async function warmUp(dir, databaseUrl) {
  const service = spawn(process.execPath, [...V8_FLAGS, 'main.cjs', 'serve', '--demo'], {
    cwd: dir,
    stdio: ['ignore', 'ignore', 'pipe'],
    timeout: WARM_UP_TIMEOUT_MS,
    env: { ...inheritedSettings(), ...providerSettings(), SAVE_CODE_CACHE: '1', PORT: '0', DATABASE_URL: databaseUrl },
  });
  const closed = once(service, 'close');
  let log = '';
  const url = await new Promise((resolve, reject) => {
    createInterface(service.stderr).on('line', (line) => {
      log += `${line}\n`;
      if (line.includes('"msg":"listening"')) resolve(JSON.parse(line).url);
    });
    void closed.then(() => reject(new Error(`The service exited at start:\n${log}`)));
  });
  try {
    const reply = await fetch(`${url}/openapi.json`, { headers: { connection: 'close' } });
    if (!reply.ok) throw new Error(`The service gave no OpenAPI document:\n${log}`);
    writeFileSync(join(dir, 'openapi.json'), await reply.text());
  } finally {
    service.kill();
    await closed;
  }
}

/** The service loads a provider's SDK only when it has these. */
function providerSettings() {
  const { publicKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  return {
    STRIPE_WEBHOOK_SECRET: 'whsec_c2VjcmV0IG9mIHRoZSB3YXJtLXVw',
    ALIPAY_APP_ID: '1',
    ALIPAY_PUBLIC_KEY: publicKey.export({ type: 'spki', format: 'der' }).toString('base64'),
  };
}

function inheritedSettings() {
  return Object.fromEntries(
    Object.entries(process.env).filter(([name]) => /^(PATH$|HOME$|XDG_|FLASHSALE_)/.test(name)),
  );
}
