import { CURRENCY_CODES } from '../../src/config/currencies.js';
import { decimalsOf, majorUnits } from '../../src/sales/currency.js';

export { decimalsOf };

const COMMON_CURRENCIES = ['CNY', 'USD', 'EUR', 'GBP', 'JPY', 'HKD'];

export const CURRENCIES = [...new Set([...COMMON_CURRENCIES, ...CURRENCY_CODES])];

export function toMajor(minor: number, currency: string): `${number}` {
  return majorUnits(minor, decimalsOf(currency)) as `${number}`;
}

/** Undefined unless the text is a plain amount that the currency can hold exactly. */
export function toMinor(major: string, currency: string): number | undefined {
  const decimals = decimalsOf(currency);
  const [, whole, fraction = ''] = /^(\d+)(?:\.(\d*?)0*)?$/.exec(major.normalize('NFKC').trim()) ?? [];
  if (whole === undefined || fraction.length > decimals) return undefined;
  const minor = Number(whole + fraction.padEnd(decimals, '0'));
  return Number.isSafeInteger(minor) ? minor : undefined;
}
