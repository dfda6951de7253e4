import { quoted, remark } from '../../files/faults.js';
import { type Cell, isBlank, type Row, saysNone } from '../../files/sheet.js';
import type { Column, ImportedSale } from './columns.js';
import type { Layout } from './layout.js';
import { shownText } from './texts.js';
import { timeOf } from './times.js';

// What a store's own product export holds besides items.

// No zone is further from UTC.
const ZONE_MS = 14 * 3_600_000;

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

/** A store has groups and start times of its own. Such a column is not the sale's if none of its values fits the sale. */
export function ignoreStoreColumns(layout: Layout, rows: Row[], sale: ImportedSale): void {
  const skus = new Set([...sale.skus, ...rows.map((row) => shownText(layout.cellAt(row, 'sku')))]);
  const isInWindow = (cell: Cell): boolean => {
    const time = timeOf(cell, 'UTC');
    const ms = 'value' in time ? Date.parse(time.value) : NaN;
    return ms >= sale.startsAt - ZONE_MS && ms <= sale.endsAt + ZONE_MS;
  };
  const tests: [Column, (cell: Cell) => boolean][] = [
    ['group', (cell) => sale.groupIds.includes(shownText(cell))],
    ['stock of', (cell) => skus.has(shownText(cell))],
    ['starts at', isInWindow],
    ['ends at', isInWindow],
  ];
  for (const [column, fits] of tests) {
    // A file with no other columns was made for this import, so its faults are refused.
    const mayBeStores = layout.hasOtherColumns || (column === 'group' && sale.groupIds.length === 0);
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
