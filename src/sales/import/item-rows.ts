import { isName, isText, MAX_SKU_LENGTH } from '../../http/formats.js';
import { type FieldError, Problem } from '../../http/problem.js';
import type { ItemChange } from '../sale-rules.js';
import { MAX_ITEMS, MAX_TITLE_LENGTH } from '../sale.dto.js';
import { type Column, findHeadingRow, headingOf } from './columns.js';
import { Numbers, quoted, type Reading } from './numbers.js';
import { type Cell, isBlank, type Row, type Sheet, unreadable } from './sheet.js';

const NO_LIMIT = /^(?:none|unlimited|no limit|null|不限|不限购|无|-|—)$/i;
const TOTAL = /^(?:total|totals|grand total|subtotal|sum|合计|总计|小计)[:：]?$/i;
const SHORTENED_NUMBER = /^\d(?:[.,]\d+)?E\+\d+$/i;
const OTHER_PRICE_UNIT = /^(?:[A-Z]{3}|\p{Sc}|[千万]?元)$|分|[Cc]ents?\b|fen|minor/u;

export interface FileItems {
  changes: ItemChange[];
  /** Of each change. */
  rowNumbers: number[];
  ignoredColumns: string[];
}

type Places = Partial<Record<Column, number>>;

export function fieldAt(rowNumber: number, column: Column): string {
  return `row ${rowNumber}, column ${column}`;
}

/** The items of a sheet that has a heading row. Throws every fault that it finds, each with its row and column. */
export function itemsOf(sheet: Sheet, currency: string): FileItems {
  const heading = findHeadingRow(sheet.rows)!;
  const places = placesOf(heading);
  const cellAt = (row: Row, column: Column): Cell | undefined => row.cells[places[column] ?? -1];
  // A list that was printed in pages repeats its heading row.
  const rows = sheet.rows.filter((row) => row.number > heading.number && !findHeadingRow([row]));
  if (rows.length === 0) throw unreadable('has no items below its heading row');
  if (rows.length > MAX_ITEMS) {
    throw Problem.invalidField(
      fieldAt(rows[MAX_ITEMS]!.number, 'sku'),
      `is one too many: a sale holds ${MAX_ITEMS} items`,
    );
  }

  const numbers = new Numbers(
    currency,
    rows.flatMap((row) => cellAt(row, 'price') ?? []),
  );
  const unit = headingOf(cellAt(heading, 'price')?.text)?.unit ?? '';
  if (OTHER_PRICE_UNIT.test(unit) && !numbers.isOwnSign(unit)) {
    throw Problem.invalidField(fieldAt(heading.number, 'price'), `must be in whole ${currency}, not in ${unit}`);
  }

  const errors: FieldError[] = [];
  const changes = rows.map((row): ItemChange => {
    const refuse = (column: Column, message: string): undefined => {
      errors.push({ field: fieldAt(row.number, column), message });
    };
    const read = <T>(column: Column, reader: (cell: Cell) => Reading<T>): T | undefined => {
      const cell = cellAt(row, column);
      if (isBlank(cell)) return column === 'sku' ? refuse(column, 'is required') : undefined;
      const reading = cell!.fault === undefined ? reader(cell!) : { fault: cell!.fault };
      return 'value' in reading ? reading.value : refuse(column, reading.fault);
    };
    const shifted = shiftedColumn(row, heading, places, sheet.delimiter);
    if (shifted) {
      refuse(
        shifted,
        'is in a row with more cells than the heading row. Put quotes around a value that holds the separator',
      );
      return { sku: '' };
    }
    return {
      sku: read('sku', (cell) => skuOf(cell, isBlank(cellAt(row, 'title')) || isBlank(cellAt(row, 'price')))) ?? '',
      title: read('title', titleOf),
      price: read('price', (cell) => numbers.price(cell)),
      stock: read('stock', (cell) => numbers.count(cell, 0)),
      limitPerBuyer: read<number | null>('limit', (cell) =>
        NO_LIMIT.test(cell.text) ? { value: null } : numbers.count(cell, 1),
      ),
    };
  });
  if (errors.length > 0) throw Problem.invalid(errors);

  const used = Object.values(places);
  const ignoredColumns = heading.cells.flatMap((cell, at) =>
    cell?.text && !used.includes(at) ? [cell.text.slice(0, MAX_TITLE_LENGTH).toWellFormed()] : [],
  );
  return { changes, rowNumbers: rows.map(({ number }) => number), ignoredColumns };
}

function placesOf(heading: Row): Places {
  const places: Places = {};
  heading.cells.forEach((cell, at) => {
    const column = headingOf(cell?.text)?.column;
    if (!column) return;
    const earlier = heading.cells[places[column] ?? -1];
    if (earlier) {
      const message = `is there twice, as ${quoted(earlier)} and ${quoted(cell!)}. Rename or remove one`;
      throw Problem.invalidField(fieldAt(heading.number, column), message);
    }
    places[column] = at;
  });
  return places;
}

/** Where a delimiter without quotes may have split a value, such as `19,90`, and moved the cells after it. */
function shiftedColumn(row: Row, heading: Row, places: Places, delimiter?: string): Column | undefined {
  if (delimiter === undefined) return undefined;
  const namedCount = heading.cells.findLastIndex((cell) => !isBlank(cell)) + 1;
  const [price, next] = row.cells.slice(places.price ?? Infinity).map((cell) => cell!.text);
  const mayBeSplit = delimiter === ',' && /^\D*\d{1,3}$/.test(price ?? '') && /^\d{2,3}(?:\.\d+)?\D*$/.test(next ?? '');
  if (mayBeSplit && row.cells.length > heading.cells.length) return 'price';
  const hasStrayCell = row.cells.length > heading.cells.length && !row.cells.slice(namedCount).every(isBlank);
  return hasStrayCell ? (places.title === undefined ? 'sku' : 'title') : undefined;
}

function skuOf(cell: Cell, isPartRow: boolean): Reading<string> {
  const { text, isNumber } = cell;
  if (SHORTENED_NUMBER.test(text) || (isNumber && /^\d{16}/.test(text))) {
    return { fault: `lost digits in a spreadsheet, and is now ${quoted(cell)}. Format it as text, and type it again` };
  }
  if (isPartRow && TOTAL.test(text)) return { fault: 'starts a row of totals, which is no item. Delete that row' };
  if (isName(text, MAX_SKU_LENGTH)) return intact(text);
  return { fault: `must be text of at most ${MAX_SKU_LENGTH} characters, on one line` };
}

function titleOf({ text }: Cell): Reading<string> {
  if (isText(text, 1, MAX_TITLE_LENGTH)) return intact(text.replace(/\r\n?/g, '\n'));
  return { fault: `must be well-formed text of at most ${MAX_TITLE_LENGTH} characters` };
}

function intact(text: string): Reading<string> {
  return text.includes('\uFFFD') ? { fault: 'has characters that were lost when the file was saved' } : { value: text };
}
