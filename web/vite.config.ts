import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { defineConfig, type Plugin } from 'vite';

/** The service sends these copies as they are, so it spends no time on compression during a sale. */
const gzipAssets: Plugin = {
  name: 'gzip-assets',
  enforce: 'post',
  generateBundle(_options, bundle) {
    for (const file of Object.values(bundle).filter(({ fileName }) => /\.(js|css)$/.test(fileName))) {
      const source = gzipSync(file.type === 'chunk' ? file.code : file.source);
      this.emitFile({ type: 'asset', fileName: `${file.fileName}.gz`, source });
    }
  },
};

export default defineConfig({
  base: '/admin/',
  logLevel: 'warn',
  plugins: [gzipAssets],
  html: { cspNonce: '__CSP_NONCE__' },
  build: {
    outDir: '../dist/web',
    emptyOutDir: true,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 1000,
    license: { fileName: 'licenses.md' },
    rolldownOptions: {
      input: ['admin.html', 'shop.html'].map((page) => join(import.meta.dirname, page)),
      // The libraries' "use client" marks mean nothing in a page without server components.
      onLog: (level, log, pass) => (log.code === 'MODULE_LEVEL_DIRECTIVE' ? undefined : pass(level, log)),
    },
  },
});
