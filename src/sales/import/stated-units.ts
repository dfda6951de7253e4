import type { Row } from '../../files/sheet.js';
import { Problem } from '../../http/problems/problem.js';
import { fieldAt } from './columns.js';
import type { Layout, Place } from './layout.js';
import type { Units } from './units.js';

// `单位：万元` or `Prices in USD`. 单位 also heads the name of a firm, so it must be followed by a unit.
const UNIT_IN_TITLE =
  /(?:单位|單位|币种|货币):\s*(\p{Script=Han}{0,4}[元币幣镑万萬千分]|[A-Z]{3})(?!\p{L})|\b(?:currency:|(?:prices|amounts) in) *(.{1,20})/iu;

export function checkHeadingUnit(layout: Layout, { column, unit }: Place, units: Units): void {
  const reading = units.judge(unit, column === 'price' ? 'money' : 'count');
  if ('fault' in reading) throw Problem.invalid([{ field: fieldAt(layout.heading.number, column), ...reading.fault }]);
  if (reading.note) layout.note(column, reading.note);
}

/** Refuses a file whose headings, titles or column of currencies put its numbers in another unit than the sale's. */
export function checkStatedUnits(layout: Layout, rows: Row[], units: Units): void {
  for (const column of ['price', 'stock', 'limit'] as const) {
    const place = layout.placeOf(column);
    if (place) checkHeadingUnit(layout, place, units);
  }
  if (!layout.placeOf('price')) return;

  const check = (field: string, words = ''): void => {
    const reading = units.judge(words.slice(0, 100), 'money');
    if ('fault' in reading) throw Problem.invalid([{ field, ...reading.fault }]);
  };
  for (const { number, cells } of rows.filter((row) => row.number < layout.heading.number)) {
    const title = cells.map((cell) => cell?.text.slice(0, 200)).join(' ');
    const [, chinese, english] = UNIT_IN_TITLE.exec(title.normalize('NFKC')) ?? [];
    check(fieldAt(number, 'price'), chinese ?? english);
  }
  const currencyAt = layout.find(/^(?:currency|currencycode|币种|货币|幣別)$/);
  if (currencyAt < 0) return;
  const below = rows.filter((row) => row.number > layout.heading.number);
  // Each spelling is judged once, at its first row.
  const firstRows = new Map(below.toReversed().map(({ number, cells }) => [cells[currencyAt]?.text, number]));
  for (const [text, number] of firstRows) {
    if (text !== layout.heading.cells[currencyAt]!.text) check(fieldAt(number, 'currency'), text);
  }
}
