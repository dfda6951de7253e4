import { quoted, remark } from '../../files/faults.js';
import { type Cell, isBlank, type Row, saysNone } from '../../files/sheet.js';
import type { Column, ImportedSale } from './columns.js';
import type { Layout } from './layout.js';
import { shownText } from './texts.js';
import { timeOf } from './times.js';

// What a store's own product export holds besides items.

// No zone is further from UTC.
const ZONE_MS = 14 * 3_600_000;
const TIME_OF_DAY = /\d(?:[:：]\d\d|[点时]| ?[ap]m)/i;

/** Leaves out Shopify's rows of pictures and WooCommerce's parent products, and gives Shopify's variants titles. */
export function withoutStoreRows(layout: Layout, rows: Row[]): Row[] {
  const [handleAt, typeAt] = [layout.find(/^(?:url)?handle$/), layout.find(/^type$/)];
  const isEmpty = (row: Row, column: Column): boolean => isBlank(layout.cellAt(row, column));
  const isPicture = (row: Row): boolean =>
    !isBlank(row.cells[handleAt]) && isEmpty(row, 'sku') && isEmpty(row, 'price') && isEmpty(row, 'stock');
  const hasParents = layout.find(/^parent$/) >= 0;
  const isParent = (row: Row): boolean => hasParents && /^(?:variable|grouped)\b/.test(row.cells[typeAt]?.text ?? '');

  const titled = handleAt < 0 ? rows : withVariantTitles(layout, rows, handleAt);
  const skipped = new Set(titled.filter((row) => isPicture(row) || isParent(row)));
  const [first] = skipped;
  if (first) {
    const params = { count: skipped.size, row: first.number };
    const message = `leaves out rows that hold only a picture or a parent product: ${params.count}, from row ${params.row}`;
    layout.note('sku', remark('rows_skipped', message, params));
  }
  return titled.filter((row) => !skipped.has(row));
}

/** Only a product's first row has its title, and each variant has its options. */
function withVariantTitles(layout: Layout, rows: Row[], handleAt: number): Row[] {
  const titleAt = layout.placeOf('title')?.at;
  const optionsAt = [/^option1value$/, /^option2value$/, /^option3value$/].map((name) => layout.find(name));
  if (titleAt === undefined || optionsAt[0]! < 0) return rows;
  const titles = new Map<string, string>();
  return rows.map((row) => {
    const handle = shownText(row.cells[handleAt]);
    const title = shownText(row.cells[titleAt]) || titles.get(handle);
    if (!handle || !title) return row;
    titles.set(handle, title);
    const options = optionsAt.map((at) => shownText(row.cells[at])).filter((text) => text && text !== 'Default Title');
    const cells = [...row.cells];
    cells[titleAt] = { text: options.length > 0 ? `${title} - ${options.join(' / ')}` : title };
    return { ...row, cells };
  });
}

/** WooCommerce keeps a sale price after its last day. One that ends before this sale starts counts as empty. */
export function withoutEndedPrices(layout: Layout, rows: Row[], sale: ImportedSale): Row[] {
  const [priceAt, endAt] = [layout.placeOf('price')?.at, layout.find(/^datesalepriceends$/)];
  if (priceAt === undefined || endAt < 0 || !layout.ordinaryPrice()) return rows;
  const hasEnded = ({ cells }: Row): boolean => {
    const day = (cells[endAt]?.time ?? cells[endAt]?.text ?? '').split(/[T ]/)[0]!;
    const end = timeOf({ text: `${day} 23:59` }, 'UTC');
    return !isBlank(cells[priceAt]) && 'value' in end && Date.parse(end.value) + ZONE_MS < sale.startsAt;
  };
  const ended = new Set(rows.filter(hasEnded));
  const [first] = ended;
  if (!first) return rows;
  const params = { count: ended.size, row: first.number };
  const message = `leaves out sale prices that end before this sale starts: ${params.count}, from row ${params.row}`;
  layout.note('price', remark('prices_ended', message, params));
  return rows.map((row) =>
    ended.has(row) ? { ...row, cells: row.cells.map((cell, at) => (at === priceAt ? { text: '' } : cell)) } : row,
  );
}

/** A store has groups, variants and start times of its own. Such a column is not the sale's if none of its values fits the sale. */
export function ignoreStoreColumns(layout: Layout, rows: Row[], sale: ImportedSale): void {
  const skus = new Set([...sale.skus, ...rows.map((row) => shownText(layout.cellAt(row, 'sku')))]);
  const mayBeSlot = (cell: Cell): boolean => {
    const time = timeOf(cell, 'UTC');
    // A time of day with no readable date must be refused: without it, the item would sell throughout.
    if (!('value' in time)) return TIME_OF_DAY.test(cell.time ?? cell.text);
    const ms = Date.parse(time.value);
    // A workbook puts a bare time of day on the first day of its calendar, long before 1970.
    return ms < 0 || (ms >= sale.startsAt - ZONE_MS && ms <= sale.endsAt + ZONE_MS);
  };
  const tests: [Column, (cell: Cell) => boolean][] = [
    ['group', (cell) => sale.groupIds.includes(shownText(cell))],
    ['variant', () => sale.groupIds.length > 0],
    ['stock of', (cell) => skus.has(shownText(cell))],
    ['starts at', mayBeSlot],
    ['ends at', mayBeSlot],
  ];
  for (const [column, fits] of tests) {
    // A file with no other columns was made for this import, so its faults are refused.
    const mayBeStores = layout.hasOtherColumns || (['group', 'variant'].includes(column) && sale.groupIds.length === 0);
    const cells = rows.flatMap((row) => layout.cellAt(row, column) ?? []).filter((cell) => !isBlank(cell));
    const values = cells.filter((cell) => !saysNone(cell));
    if (!mayBeStores || values.length === 0 || values.some(fits)) continue;
    const heading = quoted(layout.placeOf(column)!.text);
    layout.ignore(
      column,
      remark('column_not_of_sale', `is ignored, since nothing under ${heading} fits this sale`, { heading }),
    );
  }
}
