import { type Cell, trimmed } from './sheet.js';

// Excel keeps no more, so the rest is either the noise of binary fractions or lost.
const EXCEL_DIGITS = 15;
const MAX_FORMAT_LENGTH = 255;

/** Of the formats that a workbook need not spell out, those of dates and times, in Western and East Asian Excel. */
export function builtInFormat(id: number): string {
  if (id === 9 || id === 10) return '0%';
  return (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || (id >= 45 && id <= 47) || (id >= 50 && id <= 58)
    ? 'd'
    : '';
}

export interface RawCell {
  type?: string;
  /** Undefined if the cell has no value. */
  value?: string;
  format: string;
  hasFormula: boolean;
}

/** A cell as its user saw it. */
export function cellOf({ type = 'n', value, format, hasFormula }: RawCell, sharedStrings: Cell[]): Cell {
  if (value === undefined || (value === '' && type === 'n')) {
    const fault = 'holds a formula that was never calculated. Open the file in a spreadsheet, and save it again';
    return hasFormula ? { text: '', fault } : { text: '' };
  }
  if (type === 's') return sharedStrings[Number(value)] ?? { text: '', fault: 'is damaged' };
  if (type === 'e') return { text: '', fault: `holds the error ${value.slice(0, 20)}` };
  if (type === 'b') return { text: value === '1' ? 'TRUE' : 'FALSE' };
  if (type !== 'n' && type !== 'd') return textCell(value);

  const signs = format.slice(0, MAX_FORMAT_LENGTH).replace(/"[^"]*"|\[[^\]]*\]|[\\_*].|General/gi, '');
  if (type === 'd' || /[ymdhs%]/i.test(signs)) {
    const kind = signs.includes('%') ? 'percentage' : 'date';
    return { text: '', fault: `was turned into a ${kind} by the spreadsheet. Format it as text, and type it again` };
  }
  const text = String(Number(Number(value).toPrecision(EXCEL_DIGITS)));
  // A format of zeros is how a code such as 00123 keeps them.
  return { text: /^0+$/.test(format) && /^\d+$/.test(text) ? text.padStart(signs.length, '0') : text, isNumber: true };
}

export function textCell(text: string): Cell {
  return {
    text: trimmed(text.replace(/_x([\dA-F]{4})_/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)))),
  };
}
