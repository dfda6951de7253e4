import { defineConfig } from 'vite';
import { CURRENCY_CODES } from '../../src/config/currencies.js';
import { decimalsOf } from '../../src/sales/currency.js';
import { gzipAssets } from '../gzip-assets.js';

// The whole table of currencies would be a fifth of the widget.
const unusualDecimals = CURRENCY_CODES.map((code) => [code, decimalsOf(code)]).filter(([, digits]) => digits !== 2);

export default defineConfig({
  logLevel: 'warn',
  plugins: [gzipAssets],
  define: { UNUSUAL_DECIMALS: JSON.stringify(Object.fromEntries(unusualDecimals)) },
  build: {
    outDir: '../../dist/web/widget',
    emptyOutDir: true,
    reportCompressedSize: false,
    license: { fileName: 'licenses.md' },
    lib: { entry: 'flash-sale.ts', formats: ['es'] },
    rolldownOptions: {
      output: { entryFileNames: 'widget.js', chunkFileNames: 'widget/[name]-[hash].js', minify: true },
    },
  },
});
