import { appearanceOf } from '../../files/cell-formats.js';
import { fault, lostDigits, readAsShown, type Reading } from '../../files/faults.js';
import type { Cell } from '../../files/sheet.js';
import { isName, isText, MAX_SKU_LENGTH } from '../../http/validation/formats.js';
import { MAX_TITLE_LENGTH } from '../sale.dto.js';

const SHORTENED_NUMBER = /^\d(?:[.,]\d+)?E\+\d+$/i;
// How an export keeps a spreadsheet from reading text as a number or a formula.
const GUARD = /^'(?=[=+\-@]|\d[\d.,/:E+-]*$)/;

export function shownText(cell: Cell | undefined): string {
  return cell ? appearanceOf(cell).text.replace(GUARD, '') : '';
}

/** A SKU, or another name of that kind. */
export function nameOf(cell: Cell, max = MAX_SKU_LENGTH): Reading<string> {
  if (SHORTENED_NUMBER.test(cell.text) || (cell.isNumber && /^\d{16}/.test(cell.text))) return lostDigits(cell.text);
  const text = shownText(cell);
  if (isName(text, max)) return intact(cell, text);
  return fault('name', `must be text of at most ${max} characters, on one line`, { max });
}

export function titleOf(cell: Cell): Reading<string> {
  const text = shownText(cell);
  if (isText(text, 1, MAX_TITLE_LENGTH)) return intact(cell, text.replace(/\r\n?/g, '\n'));
  return fault('text', `must be well-formed text of at most ${MAX_TITLE_LENGTH} characters`, { max: MAX_TITLE_LENGTH });
}

function intact(cell: Cell, text: string): Reading<string> {
  if (text.includes('\uFFFD')) return fault('lost_characters', 'has characters that were lost when the file was saved');
  return { value: text, note: cell.isNumber && text !== cell.text ? readAsShown(cell.text, text) : undefined };
}
