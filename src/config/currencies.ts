import { codes } from 'currency-codes';

// The package holds ISO 4217 as of June 2024. Both of the codes that came since have two decimals.
const ADDED = ['XAD', 'XCG'];
// Still taken, so that a shop's program goes on working.
const WITHDRAWN = ['ANG', 'BGN', 'CUC', 'SLL', 'ZWL'];

/** Those in use. */
export const CURRENCY_CODES = [...codes(), ...ADDED].filter((code) => !WITHDRAWN.includes(code)).sort();

const TAKEN = new Set([...CURRENCY_CODES, ...WITHDRAWN]);

export function isCurrency(value: unknown): value is string {
  return typeof value === 'string' && TAKEN.has(value);
}
