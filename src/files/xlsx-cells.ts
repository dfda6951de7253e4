import { format as formatted } from 'numfmt';
import { fault } from './faults.js';
import { type Cell, trimmed } from './sheet.js';

// Excel keeps no more, so the rest is either the noise of binary fractions or lost.
const EXCEL_DIGITS = 15;
const MAX_FORMAT_LENGTH = 255;
const DAYS_1900_TO_1904 = 1462;

const RETYPE = 'by the spreadsheet. Format it as text, and type it again';
const DATE = fault('became_date', `was turned into a date ${RETYPE}`);
const PERCENTAGE = fault('became_percentage', `was turned into a percentage ${RETYPE}`);
const DAMAGED = fault('damaged_cell', 'is damaged');
const UNCALCULATED = fault(
  'uncalculated_formula',
  'holds a formula that was never calculated. Open the file in a spreadsheet, and save it again',
);

export interface RawCell {
  type?: string;
  /** Undefined if the cell has no value. */
  value?: string;
  format: string;
  hasFormula: boolean;
}

export function cellOf(raw: RawCell, sharedStrings: Cell[], is1904: boolean): Cell {
  const { type = 'n', value, hasFormula } = raw;
  const format = raw.format.slice(0, MAX_FORMAT_LENGTH);
  if (value === undefined || (value === '' && type === 'n')) return { text: '', ...(hasFormula && UNCALCULATED) };
  if (type === 'e') {
    const error = value.slice(0, 20);
    return { text: '', ...fault('cell_error', `holds the error ${error}`, { error }) };
  }
  if (type === 'b') return { text: value === '1' ? 'TRUE' : 'FALSE' };
  if (type === 'd') return { text: '', time: value, ...DATE };
  if (type !== 'n') {
    const cell = type === 's' ? (sharedStrings[Number(value)] ?? { text: '', ...DAMAGED }) : textCell(value);
    return format.includes('@') ? { ...cell, format } : cell;
  }

  const number = Number(Number(value).toPrecision(EXCEL_DIGITS));
  const signs = format.replace(/"[^"]*"|\[[^\]]*\]|[\\_*].|General/gi, '');
  if (signs.includes('%')) return { text: '', ...PERCENTAGE };
  if (!/[ymdhs]/i.test(signs)) return { text: String(number), isNumber: true, format };

  const [hasDay, hasHour] = [number >= 1, /h/i.test(signs) || !Number.isInteger(number)];
  const pattern = `${hasDay ? 'yyyy-mm-dd' : ''} ${hasHour ? 'hh:mm:ss' : ''}`.trim();
  return { text: '', time: formatted(pattern, number + (is1904 ? DAYS_1900_TO_1904 : 0)), ...DATE };
}

export function textCell(text: string): Cell {
  return {
    text: trimmed(text.replace(/_x([\dA-F]{4})_/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)))),
  };
}
