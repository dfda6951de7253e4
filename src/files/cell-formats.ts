import { format as formatted, getFormatFromId, getFormatInfo, isValidFormat } from 'numfmt';
import { type Cell, trimmed } from './sheet.js';

/** A format that a workbook need not spell out. Its currency is that of whoever opens the file, so it names none. */
export function builtInFormat(id: number): string {
  return id >= 0 && id <= 58 ? getFormatFromId(id).replaceAll('$', '') : '';
}

export interface Appearance {
  text: string;
  /** Undefined if the format shows as many as there are. */
  decimals?: number;
  /** The format divides the number, as to show 125000 as `12.5万`. */
  isScaled?: boolean;
}

/** How a sheet shows a cell, except that a long number keeps all its digits. */
export function appearanceOf({ text, isNumber, format }: Cell): Appearance {
  if (!format || !isValidFormat(format)) return { text };
  const { type, maxDecimals, scale } = getFormatInfo(format);
  if (isNumber && (type === 'scientific' || type === 'text')) return { text };
  const shown = trimmed(formatted(format, isNumber ? Number(text) : text));
  if (!isNumber) return { text: shown };
  if (/General/i.test(format)) return { text: shown.replace(formatted('General', Number(text)), text) };
  return { text: shown, decimals: maxDecimals, isScaled: scale !== 1 };
}
