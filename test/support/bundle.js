// Node takes seconds to load the service's thousands of files, and the tests start it over a hundred times.
// So most of them run `dist` joined into one file. test/embedded, the load scenarios and the chaos suite run `dist` itself.
import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';

// Optional packages of the libraries, which the service does not use.
const leaveOutMissing = {
  name: 'leave-out-missing',
  setup(bundler) {
    bundler.onResolve({ filter: /^[^./]/ }, async ({ path, kind, resolveDir, pluginData }) => {
      if (pluginData || !(kind === 'dynamic-import' || kind === 'require-call')) return undefined;
      const { errors } = await bundler.resolve(path, { kind, resolveDir, pluginData: true });
      return errors.length > 0 ? { path, external: true } : undefined;
    });
  },
};

// Lua scripts and the dashboard are found beside the module that asks for them.
const keepLocations = {
  name: 'keep-locations',
  setup(bundler) {
    bundler.onLoad({ filter: /\.m?js$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8')
        .replaceAll('import.meta.url', JSON.stringify(pathToFileURL(path).href))
        .replaceAll('import.meta.dirname', JSON.stringify(dirname(path))),
    }));
  },
};

export async function bundleService(rootDir) {
  const outfile = resolve(rootDir, 'node_modules/.cache/flashsale', `main-${process.pid}.mjs`);
  await build({
    entryPoints: [resolve(rootDir, 'dist/src/cli/main.js')],
    outfile,
    bundle: true,
    platform: 'node',
    format: 'esm',
    keepNames: true,
    minifyWhitespace: true,
    logLevel: 'error',
    // These read files of their own, or are loaded only on demand.
    external: ['swagger-ui-dist', 'swagger-ui-dist/*', 'stripe', 'alipay-sdk', 'pino', 'msgpackr-extract'],
    banner: {
      js: "import { createRequire as makeRequire } from 'node:module'; const require = makeRequire(import.meta.url), __dirname = import.meta.dirname;",
    },
    plugins: [leaveOutMissing, keepLocations],
  });
  return outfile;
}
