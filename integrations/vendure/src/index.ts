export type { FlashsaleOptions } from './options.js';
export { FlashsalePlugin } from './plugin.js';
