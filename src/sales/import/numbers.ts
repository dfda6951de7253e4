import { decimalsOf, majorUnits } from '../currency.js';
import { MAX_PRICE, MAX_STOCK } from '../sale.dto.js';
import type { Cell } from './sheet.js';

/** A value, or why the cell has none. */
export type Reading<T> = { value: T } | { fault: string };

type Mark = '.' | ',';

const MAX_NUMBER_LENGTH = 60;
const FURTHER_SIGNS: Record<string, string[]> = { CNY: ['元', 'RMB', '人民币'], JPY: ['円'], TWD: ['元'], HKD: ['元'] };
const COUNT_UNITS = /\s*(?:件|个|台|pcs|units?)$/i;
// `1,299` and `1.299` are a thousand or so in one country, and little more than one in the next.
const AMBIGUOUS = /^[1-9]\d{0,2}([.,])\d{3}$/;
// Thousands, and India's lakhs.
const GROUPED = /^[1-9]\d{0,2}([.,' ])(?:\d{2,3}\1)*\d{3}$/;

/** Reads the numbers of one file, as people write them. It never guesses where a wrong guess would change a value. */
export class Numbers {
  private readonly decimals: number;
  private readonly signs: Set<string>;
  /** Set if the file's prices show it, and agree. */
  private readonly decimalMark?: Mark;

  constructor(
    private readonly currency: string,
    prices: Cell[],
  ) {
    this.decimals = decimalsOf(currency);
    this.signs = new Set(signsOf(currency).map((sign) => sign.normalize('NFKC').toUpperCase()));
    const written = prices.filter(({ isNumber }) => !isNumber).map((cell) => splitSign(cell).digits);
    const marks = new Set(written.flatMap((digits) => decimalMarkIn(digits) ?? []));
    if (marks.size === 1) [this.decimalMark] = marks;
  }

  isOwnSign(sign: string): boolean {
    return this.signs.has(sign.toUpperCase());
  }

  /** In minor units. */
  price(cell: Cell): Reading<number> {
    const { signs, digits } = splitSign(cell);
    if (!signs.every((sign) => this.isOwnSign(sign)) || digits === '') {
      const example = majorUnits(19 * 10 ** this.decimals, this.decimals);
      return { fault: `must be an amount in ${this.currency}, such as ${example}, not ${quoted(cell)}` };
    }
    // A point is the usual mark of a currency with three decimals, and where ¥ is written a comma is never one.
    const usesPoint = this.decimals === 3 ? digits.includes('.') : this.decimals === 0 && digits.includes(',');
    const isAsian = signs.some((sign) => /[¥元円]/.test(sign));
    const usual = this.decimalMark ?? (usesPoint || isAsian ? '.' : undefined);
    return scaled(cell, digits, cell.isNumber ? '.' : usual, this.decimals, 0, MAX_PRICE);
  }

  count(cell: Cell, minimum: number): Reading<number> {
    const digits = normalized(cell).replace(COUNT_UNITS, '');
    // Nobody writes a count with three decimals after a comma, unless the prices say that they do.
    const usual = this.decimalMark ?? (digits.includes(',') ? '.' : undefined);
    const mark = cell.isNumber ? '.' : usual;
    // Nor can `1.000` be trusted to be one.
    return scaled(
      cell,
      digits,
      !cell.isNumber && mark && digits.includes(mark) ? undefined : mark,
      0,
      minimum,
      MAX_STOCK,
    );
  }
}

export function quoted({ text }: Cell): string {
  return JSON.stringify(text.length > 40 ? `${text.slice(0, 40).toWellFormed()}…` : text);
}

function scaled(
  cell: Cell,
  digits: string,
  usualMark: Mark | undefined,
  decimals: number,
  minimum: number,
  maximum: number,
): Reading<number> {
  const kind = decimals === 0 ? 'a whole number' : `a number with at most ${decimals} decimals`;
  const range = `from ${minimum} to ${maximum / 10 ** decimals}`;
  const malformed = { fault: `must be ${kind} ${range}, not ${quoted(cell)}` };
  if (AMBIGUOUS.test(digits) && !usualMark) {
    const asDecimal = Number(digits.replace(',', '.'));
    const advice = 'Write it without a thousands separator, and with no more decimals than it needs';
    return { fault: `is ambiguous: ${quoted(cell)} can mean ${digits.replace(/\D/, '')} or ${asDecimal}. ${advice}` };
  }
  const mark = AMBIGUOUS.test(digits) ? usualMark : decimalMarkIn(digits);
  const [whole = '', fraction = '', ...rest] = mark ? digits.split(mark) : [digits];
  const isWellFormed = (/^\d*$/.test(whole) || GROUPED.test(whole)) && /^\d*$/.test(fraction) && rest.length === 0;
  if (!isWellFormed || whole + fraction === '' || /[1-9]/.test(fraction.slice(decimals))) return malformed;
  const value = Number(whole.replace(/\D/g, '') + fraction.slice(0, decimals).padEnd(decimals, '0'));
  return value >= minimum && value <= maximum ? { value } : malformed;
}

/** The mark that these digits prove to be the decimal one. */
function decimalMarkIn(digits: string): Mark | undefined {
  const marks = digits.match(/[.,]/g) as Mark[] | null;
  if (!marks || AMBIGUOUS.test(digits)) return undefined;
  const last = marks.at(-1)!;
  const isRepeated = marks.indexOf(last) < marks.length - 1;
  return isRepeated ? (last === '.' ? ',' : '.') : last;
}

function normalized({ text }: Cell): string {
  return text.length > MAX_NUMBER_LENGTH ? '' : text.normalize('NFKC').replace(/’/g, "'").replace(/^['+]/, '');
}

function splitSign(cell: Cell): { signs: string[]; digits: string } {
  const [, before = '', digits = '', after = ''] = /^(\D*?)([.,]?\d(?:.*\d)?)(\D*)$/.exec(normalized(cell)) ?? [];
  return { signs: [before.trim(), after.trim()].filter((sign) => sign !== ''), digits };
}

function signsOf(currency: string): string[] {
  const symbols = (['symbol', 'narrowSymbol'] as const).flatMap((currencyDisplay) =>
    ['en', 'zh'].flatMap((locale) =>
      new Intl.NumberFormat(locale, { style: 'currency', currency, currencyDisplay })
        .formatToParts(1)
        .flatMap(({ type, value }) => (type === 'currency' ? [value] : [])),
    ),
  );
  return [currency, ...symbols, ...(FURTHER_SIGNS[currency] ?? [])];
}
