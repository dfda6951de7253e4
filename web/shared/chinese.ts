import { BACK_OFFICE } from './chinese/back-office.js';
import { OPERATIONS } from './chinese/operations.js';
import { PEOPLE } from './chinese/people.js';
import { SALE_FORMS } from './chinese/sale-forms.js';
import { SELLING } from './chinese/selling.js';

/** Every text of the pages, by its English. */
export const CHINESE = { ...BACK_OFFICE, ...OPERATIONS, ...PEOPLE, ...SALE_FORMS, ...SELLING };
