import { remark } from '../../files/faults.js';
import { isBlank, type Row, saysNone } from '../../files/sheet.js';
import type { FieldError } from '../../http/problems/problem.js';
import { fieldAt } from './columns.js';
import type { Layout } from './layout.js';

const NUMBER = /^\D{0,4}\d[\d.,' ]*\D{0,4}$/;

const STRAY_QUOTE = remark(
  'stray_quote',
  'has a quote that is not closed on its line, and so takes in the next row. Remove it, or write it twice inside quotes',
);
const TOO_MANY_CELLS = remark(
  'too_many_cells_in_row',
  'is in a row with more cells than the heading row. Put quotes around a value that holds the separator',
);

/** Finds a row of a CSV that a quote too many or too few has put out of shape. */
export function breakIn(row: Row, layout: Layout, delimiter: string): FieldError | undefined {
  if (holdsTwoRows(row, layout, delimiter)) return { field: `row ${row.number}`, ...STRAY_QUOTE };
  const column = shiftedColumn(row, layout, delimiter);
  return column && { field: fieldAt(row.number, column), ...TOO_MANY_CELLS };
}

/** A cell may hold several lines, but not lines that would be items if its quotes were plain text. */
function holdsTwoRows({ cells }: Row, layout: Layout, delimiter: string): boolean {
  const isItem = (line: string): boolean => {
    const texts = line.split(delimiter);
    const [sku, ...others] = (['sku', 'price', 'stock', 'limit'] as const).map((column) =>
      texts[layout.placeOf(column)?.at ?? -1]?.trim(),
    );
    const numbers = others.filter((text) => text && !saysNone({ text }));
    return Boolean(sku) && numbers.length > 0 && numbers.every((text) => NUMBER.test(text!));
  };
  // A separator in a cell of one line was rightly quoted.
  const texts = cells.map((cell) => (/[\r\n]/.test(cell!.text) ? cell!.text : cell!.text.replaceAll(delimiter, '')));
  const [first, ...later] = texts.join(delimiter).split(/[\r\n]+/);
  return later.some(isItem) && isItem(first!);
}

/** Where a delimiter without quotes may have split a value, such as `19,90`, and moved the cells after it. */
function shiftedColumn(row: Row, layout: Layout, delimiter: string): 'price' | 'sku' | 'title' | undefined {
  const headings = layout.heading.cells;
  if (row.cells.length <= headings.length) return undefined;
  const [price = '', next = ''] = row.cells.slice(layout.placeOf('price')?.at ?? Infinity).map((cell) => cell!.text);
  if (delimiter === ',' && /^\D*\d{1,3}$/.test(price) && /^\d{2,3}(?:\.\d+)?\D*$/.test(next)) return 'price';
  const namedCount = headings.findLastIndex((cell) => !isBlank(cell)) + 1;
  if (row.cells.slice(namedCount).every(isBlank)) return undefined;
  return layout.placeOf('title') ? 'title' : 'sku';
}
