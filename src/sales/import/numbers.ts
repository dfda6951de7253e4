import { round } from 'numfmt';
import { appearanceOf } from '../../files/cell-formats.js';
import { fault, lostDigits, quoted, readAsShown, type Reading } from '../../files/faults.js';
import type { Cell } from '../../files/sheet.js';
import { decimalsOf, majorUnits } from '../currency.js';
import { MAX_PRICE, MAX_STOCK } from '../sale.dto.js';
import type { Measure, Units } from './units.js';

type Mark = '.' | ',';

const MAX_NUMBER_LENGTH = 60;
const COUNT_UNITS = /\s*(?:件|个|台|pcs|units?)$/i;
// `1,299` and `1.299` are a thousand or so in one country, and little more than one in the next.
const AMBIGUOUS = /^[1-9]\d{0,2}([.,])\d{3}$/;
// Thousands, and India's lakhs.
const GROUPED = /^[1-9]\d{0,2}([.,' ])(?:\d{2,3}\1)*\d{3}$/;
const SCIENTIFIC = /^(\d)[.,](\d+)E([+-]?\d\d?)$/i;

/** Reads the numbers of one file, as people write them. It never guesses where a wrong guess would change a value. */
export class Numbers {
  private readonly decimals: number;
  /** Set if the file's prices show it, and agree. */
  private readonly decimalMark?: Mark;

  constructor(
    private readonly units: Units,
    prices: Cell[],
  ) {
    this.decimals = decimalsOf(units.currency);
    const written = prices.filter(({ isNumber }) => !isNumber).map((cell) => splitSign(cell).digits);
    const marks = new Set(written.flatMap((digits) => decimalMarkIn(digits) ?? []));
    if (marks.size === 1) [this.decimalMark] = marks;
  }

  /** In minor units. */
  price(cell: Cell): Reading<number> {
    const rounded = String(round(Number(cell.text), this.decimals));
    const isRounded = cell.isNumber && rounded !== cell.text && appearanceOf(cell).decimals === this.decimals;
    const reading = this.underFormat(cell, 'money', this.amount(isRounded ? { ...cell, text: rounded } : cell));
    return isRounded && 'value' in reading ? { ...reading, note: readAsShown(cell.text, rounded) } : reading;
  }

  count(cell: Cell, minimum: number): Reading<number> {
    const digits = normalized(cell).replace(COUNT_UNITS, '');
    // Nobody writes a count with three decimals after a comma, unless the prices say that they do.
    const usual = this.decimalMark ?? (digits.includes(',') ? '.' : undefined);
    // Nor can `1.000` be trusted to be one.
    const mark = cell.isNumber ? '.' : usual && digits.includes(usual) ? undefined : usual;
    return this.underFormat(cell, 'count', scaled(cell, digits, mark, 0, minimum, MAX_STOCK));
  }

  private amount(cell: Cell): Reading<number> {
    const { signs, digits } = splitSign(cell);
    if (!signs.every((sign) => this.units.isOwnSign(sign)) || digits === '') {
      const { currency } = this.units;
      const [example, value] = [majorUnits(19 * 10 ** this.decimals, this.decimals), quoted(cell.text)];
      const message = `must be an amount in ${currency}, such as ${example}, not ${value}`;
      return fault('not_an_amount', message, { currency, example, value });
    }
    // A point is the usual mark of a currency with three decimals, and where ¥ is written a comma is never one.
    const usesPoint = this.decimals === 3 ? digits.includes('.') : this.decimals === 0 && digits.includes(',');
    const isAsian = signs.some((sign) => /[¥元円]/.test(sign));
    const usual = this.decimalMark ?? (usesPoint || isAsian ? '.' : undefined);
    return scaled(cell, digits, cell.isNumber ? '.' : usual, this.decimals, 0, MAX_PRICE);
  }

  /** A workbook's format can add a unit that the number itself does not hold. */
  private underFormat(cell: Cell, measure: Measure, reading: Reading<number>): Reading<number> {
    if ('fault' in reading) return reading;
    const { text, isScaled } = appearanceOf(cell);
    if (text === cell.text) return reading;
    const unit = this.units.judge(text.replace(/[\d.,]+/g, ' '), measure, isScaled);
    return 'fault' in unit ? unit : { ...reading, note: unit.note };
  }
}

function scaled(
  cell: Cell,
  digits: string,
  usualMark: Mark | undefined,
  decimals: number,
  minimum: number,
  maximum: number,
): Reading<number> {
  const params = { decimals, min: minimum, max: maximum / 10 ** decimals, value: quoted(cell.text) };
  const [code, kind] =
    decimals === 0
      ? ['not_a_whole_number', 'a whole number']
      : ['not_a_decimal', `a number with at most ${decimals} decimals`];
  const malformed = fault(code, `must be ${kind} from ${params.min} to ${params.max}, not ${params.value}`, params);
  if (AMBIGUOUS.test(digits) && !usualMark) {
    const [{ value }, large, small] = [params, digits.replace(/\D/, ''), Number(digits.replace(',', '.'))];
    const advice = 'Write it without a thousands separator, and with no more decimals than it needs';
    return fault('ambiguous_number', `is ambiguous: ${value} can mean ${large} or ${small}. ${advice}`, {
      value,
      large,
      small,
    });
  }
  const [, first, others, exponent] = SCIENTIFIC.exec(digits) ?? [];
  if (others) {
    // `1.30E+03` is also how a spreadsheet saves 1299.
    if (others.length - Number(exponent) < decimals) return lostDigits(cell.text);
    const value = Number(`${first}.${others}e${Number(exponent) + decimals}`);
    return Number.isInteger(value) && value >= minimum && value <= maximum ? { value } : malformed;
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
