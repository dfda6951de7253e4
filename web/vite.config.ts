import { join } from 'node:path';
import { defineConfig } from 'vite';
import { gzipAssets } from './gzip-assets.js';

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
