import { BACK_OFFICE } from './chinese/back-office.js';
import { OPERATIONS } from './chinese/operations.js';
import { PEOPLE } from './chinese/people.js';
import { SELLING } from './chinese/selling.js';

/** Every text of the pages, by its English. */
export const CHINESE = { ...BACK_OFFICE, ...OPERATIONS, ...PEOPLE, ...SELLING };
