import { gzipSync } from 'node:zlib';
import type { Plugin } from 'vite';

/** The service sends these copies as they are, so it spends no time on compression during a sale. */
export const gzipAssets: Plugin = {
  name: 'gzip-assets',
  enforce: 'post',
  generateBundle(_options, bundle) {
    for (const file of Object.values(bundle).filter(({ fileName }) => /\.(js|css)$/.test(fileName))) {
      const source = gzipSync(file.type === 'chunk' ? file.code : file.source);
      this.emitFile({ type: 'asset', fileName: `${file.fileName}.gz`, source });
    }
  },
};
