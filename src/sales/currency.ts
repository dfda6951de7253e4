import { code as currencyRecord } from 'currency-codes';

const known = new Map<string, number>();

/** Digits of the minor unit, by ISO 4217. `Intl` gives the digits in common use, which differ for some currencies. */
export function decimalsOf(currency: string): number {
  let decimals = known.get(currency);
  if (decimals === undefined) known.set(currency, (decimals = currencyRecord(currency)?.digits ?? 2));
  return decimals;
}

/** 1990 fen is `19.90`. Done on the digits, since a division could round. */
export function majorUnits(minor: number, decimals: number): string {
  if (decimals === 0) return String(minor);
  const digits = String(Math.abs(minor)).padStart(decimals + 1, '0');
  return `${minor < 0 ? '-' : ''}${digits.slice(0, -decimals)}.${digits.slice(-decimals)}`;
}
