import { BACK_OFFICE } from './chinese/back-office.js';
import { SELLING } from './chinese/selling.js';

/** Every text of the pages, by its English. */
export const CHINESE = { ...BACK_OFFICE, ...SELLING };
