import { IANAZone } from 'luxon';
import { remark } from '../../files/faults.js';
import type { TableKind } from '../../files/sheet.js';
import { readTable } from '../../files/table.js';
import { Problem } from '../../http/problems/problem.js';
import { type ImportedSale, isHeadingRow } from './columns.js';
import { type FileItems, itemsOf } from './item-rows.js';

const WANTED =
  'One of its first rows must name the column sku (商品编码), and title (商品名称), price (价格), stock (库存) or limit (限购)';

const ITEMS: TableKind = {
  isHeadingRow,
  noHeading: remark('no_heading_row', `has no heading row. ${WANTED}`),
  otherHeadings: (found) =>
    remark('other_headings', `has no heading row that an import knows, but has ${found}. ${WANTED}`, { found }),
  // Far more than a sale's items, so that only a file of something else meets it.
  maxRows: 20_000,
};

/** What a file cannot say of itself. */
export interface FileOptions {
  charset?: string;
  timeZone?: string;
}

export async function readItemFile(
  bytes: Buffer,
  sale: ImportedSale,
  { charset, timeZone }: FileOptions,
): Promise<FileItems> {
  if (timeZone !== undefined && !IANAZone.isValidZone(timeZone)) {
    throw Problem.invalidField('timeZone', 'must be an IANA time zone, such as Asia/Shanghai', 'time_zone');
  }
  return itemsOf(await readTable(bytes, ITEMS, charset), sale, timeZone);
}
