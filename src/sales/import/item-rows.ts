import { fault, quoted, type Reading, remark, unreadable } from '../../files/faults.js';
import { type Cell, isBlank, type Row, saysNone, type Sheet } from '../../files/sheet.js';
import type { Table } from '../../files/table.js';
import { type FieldError, Problem } from '../../http/problems/problem.js';
import type { ItemChange } from '../sale-rules.js';
import { MAX_ITEMS } from '../sale.dto.js';
import { breakIn } from './broken-rows.js';
import { type Column, fieldAt, type ImportedSale, isHeadingRow } from './columns.js';
import { Layout, type UsedColumn } from './layout.js';
import { Numbers } from './numbers.js';
import { checkHeadingUnit, checkStatedUnits } from './stated-units.js';
import { ignoreStoreColumns, withoutEndedPrices, withoutStoreRows } from './store-exports.js';
import { nameOf, shownText, titleOf } from './texts.js';
import { timeOf } from './times.js';
import { Units } from './units.js';

const MAX_NOTES = 100;
const TOTAL = /^(?:total|totals|grand total|subtotal|sum|合计|总计|小计)[:：]?$/i;
const TOTALS = fault('totals_row', 'starts a row of totals, which is no item. Delete that row');

export interface FileItems {
  changes: ItemChange[];
  /** Of each change. */
  rowNumbers: number[];
  columns: UsedColumn[];
  ignoredColumns: string[];
  charset: string | null;
  notes: FieldError[];
}

type Reader<T> = (cell: Cell) => Reading<T>;

/** Throws every fault that it finds, each with its row and column. */
export function itemsOf(sheet: Table, sale: ImportedSale, timeZone?: string): FileItems {
  const layout = new Layout(sheet.heading);
  const units = new Units(sale.currency);
  const itemRows = withoutEndedPrices(layout, itemRowsOf(sheet, layout), sale);
  checkStatedUnits(layout, sheet.rows, units);
  ignoreStoreColumns(layout, itemRows, sale);
  const prices = pricesOf(itemRows, layout, sale, units);
  const numbers = new Numbers(
    units,
    prices.filter((cell) => cell !== undefined),
  );
  const price = sound((cell) => numbers.price(cell));
  const count = (minimum: number): Reader<number> => sound((cell) => numbers.count(cell, minimum));
  const time = orNone((cell) => timeOf(cell, timeZone));

  const errors: FieldError[] = [];
  const notes = [...layout.notes];
  const changes = itemRows.map((row, index): ItemChange => {
    const broken = sheet.delimiter === undefined ? undefined : breakIn(row, layout, sheet.delimiter);
    if (broken) {
      errors.push(broken);
      return { sku: '' };
    }
    const read = <T>(column: Column, reader: Reader<T>, cell = layout.cellAt(row, column)): T | undefined => {
      const field = fieldAt(row.number, column);
      if (isBlank(cell)) {
        if (column === 'sku') errors.push({ field, ...remark('required', 'is required') });
        return undefined;
      }
      const reading = reader(cell!);
      if ('fault' in reading) return void errors.push({ field, ...reading.fault });
      if (reading.note) notes.push({ field, ...reading.note });
      return reading.value;
    };
    const isPartRow = isBlank(layout.cellAt(row, 'title')) || isBlank(prices[index]);
    const sku = sound((cell) => (isPartRow && TOTAL.test(cell.text) ? TOTALS : nameOf(cell)));
    return {
      sku: read('sku', sku) ?? '',
      title: read('title', sound(titleOf)),
      price: read('price', price, prices[index]),
      stock: read('stock', count(0)),
      limitPerBuyer: read('limit', orNone(count(1))),
      group: read('group', orNone(sound(nameOf))),
      variant: read('variant', orNone(sound(nameOf))),
      stockOf: read('stock of', orNone(sound(nameOf))),
      startsAt: read('starts at', time),
      endsAt: read('ends at', time),
    };
  });
  if (errors.length > 0) throw Problem.invalid(errors);

  return {
    changes,
    rowNumbers: itemRows.map(({ number }) => number),
    columns: layout.usedColumns(),
    ignoredColumns: layout.ignoredColumns(),
    charset: sheet.charset ?? null,
    notes: notes.slice(0, MAX_NOTES),
  };
}

function itemRowsOf(sheet: Sheet, layout: Layout): Row[] {
  // A list that was printed in pages repeats its heading row.
  const below = sheet.rows.filter((row) => row.number > layout.heading.number && !isHeadingRow(row));
  const rows = withoutStoreRows(layout, below);
  if (rows.length === 0) throw unreadable('no_items', 'has no items below its heading row');
  if (rows.length <= MAX_ITEMS) return rows;
  const message = `is one too many: a sale holds ${MAX_ITEMS} items`;
  throw Problem.invalidField(fieldAt(rows[MAX_ITEMS]!.number, 'sku'), message, 'too_many_items', { max: MAX_ITEMS });
}

/** Each row's price. A new item with no sale price has the shop's ordinary one, if the file has that too. */
function pricesOf(rows: Row[], layout: Layout, sale: ImportedSale, units: Units): (Cell | undefined)[] {
  const ordinary = layout.ordinaryPrice();
  const takesOrdinary = (row: Row): boolean =>
    isBlank(layout.cellAt(row, 'price')) &&
    !isBlank(row.cells[ordinary?.at ?? -1]) &&
    !sale.skus.has(shownText(layout.cellAt(row, 'sku')));
  const takers = new Set(rows.filter(takesOrdinary));
  const [first] = takers;
  if (ordinary && first) {
    checkHeadingUnit(layout, ordinary, units);
    layout.use(ordinary);
    const params = { heading: quoted(ordinary.text), count: takers.size, row: first.number };
    const message = `is read from ${params.heading} for new items that have no other: ${params.count}, from row ${params.row}`;
    layout.note('price', remark('ordinary_price', message, params));
  }
  return rows.map((row) => (takers.has(row) ? row.cells[ordinary!.at] : layout.cellAt(row, 'price')));
}

/** Reads only a cell in which the workbook's reader found no fault. */
function sound<T>(reader: Reader<T>): Reader<T> {
  return (cell) => (cell.fault ? { fault: cell.fault } : reader(cell));
}

function orNone<T>(reader: Reader<T>): Reader<T | null> {
  return (cell) => (saysNone(cell) ? { value: null } : reader(cell));
}
