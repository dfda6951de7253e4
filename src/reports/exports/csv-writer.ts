import { stringify } from 'csv-stringify/sync';
import type { Cell, Table } from './tables.js';

// Without it, Excel reads the file in the system's code page.
const BYTE_ORDER_MARK = '\uFEFF';
// Spreadsheets skip leading space, and those set to Chinese or Japanese take the full-width signs too.
const FORMULA_START = /^(?:[\t\r\n]|\s*[=+\-@＝＋－＠])/;
const OPTIONS = { record_delimiter: '\r\n', quoted_match: /[\r\n\t;]/ };

export async function* writeFile({ columns, pages }: Table): AsyncGenerator<Uint8Array> {
  yield Buffer.from(BYTE_ORDER_MARK + stringify([columns.map(({ name }) => name)], OPTIONS));
  for await (const rows of pages) {
    const records = rows.map((row) => row.map(textOf));
    yield Buffer.from(stringify(records, OPTIONS));
  }
}

/** The library's own guard against formulas would also turn a negative amount into text. */
function textOf(cell: Cell): string {
  if (typeof cell === 'string') return FORMULA_START.test(cell) ? `'${cell}` : cell;
  return typeof cell === 'number' ? String(cell) : (cell?.major ?? '');
}
