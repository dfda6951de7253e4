import { code as currencyRecord, codes } from 'currency-codes';

const COMMON_CURRENCIES = ['CNY', 'USD', 'EUR', 'GBP', 'JPY', 'HKD'];

export const CURRENCIES = [...new Set([...COMMON_CURRENCIES, ...codes()])];

/** By ISO 4217, as the service counts. Browsers differ from it for some currencies. */
export function decimalsOf(currency: string): number {
  return currencyRecord(currency)?.digits ?? 2;
}

/** 1990 fen is `19.90`. Done on the digits, since a division could round. */
export function toMajor(minor: number, currency: string): `${number}` {
  const decimals = decimalsOf(currency);
  const digits = String(Math.abs(minor)).padStart(decimals + 1, '0');
  const whole = digits.slice(0, digits.length - decimals);
  return `${minor < 0 ? '-' : ''}${whole}${decimals > 0 ? `.${digits.slice(-decimals)}` : ''}` as `${number}`;
}

/** Undefined unless the text is a plain amount that the currency can hold exactly. */
export function toMinor(major: string, currency: string): number | undefined {
  const decimals = decimalsOf(currency);
  const [, whole, fraction = ''] = /^(\d+)(?:\.(\d*?)0*)?$/.exec(major.normalize('NFKC').trim()) ?? [];
  if (whole === undefined || fraction.length > decimals) return undefined;
  const minor = Number(whole + fraction.padEnd(decimals, '0'));
  return Number.isSafeInteger(minor) ? minor : undefined;
}
