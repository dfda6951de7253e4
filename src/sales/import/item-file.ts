import { IANAZone } from 'luxon';
import { Problem } from '../../http/problems/problem.js';
import { findHeadingRow } from './columns.js';
import { readCsv } from './csv-reader.js';
import { quoted, unreadable } from './faults.js';
import type { ImportedSale } from './fields.js';
import { type FileItems, itemsOf } from './item-rows.js';
import type { Sheet } from './sheet.js';
import { readXlsx } from './xlsx-reader.js';

const ZIP_START = '504b0304';
const OLD_OFFICE_START = 'd0cf11e0';

/** What a file cannot say of itself. */
export interface FileOptions {
  charset?: string;
  timeZone?: string;
}

/** Tells a workbook from a CSV by its first bytes, since neither a name nor a Content-Type can be trusted. */
export async function readItemFile(
  bytes: Buffer,
  sale: ImportedSale,
  { charset, timeZone }: FileOptions,
): Promise<FileItems> {
  if (timeZone !== undefined && !IANAZone.isValidZone(timeZone)) {
    throw Problem.invalidField('timeZone', 'must be an IANA time zone, such as Asia/Shanghai', 'time_zone');
  }
  if (bytes.length === 0) throw unreadable('empty_file', 'must be a CSV or .xlsx file, but is empty');
  const start = bytes.toString('hex', 0, 4);
  if (start === OLD_OFFICE_START) {
    throw unreadable(
      'old_workbook',
      'is an old .xls workbook, or has a password. Save it as .xlsx without one, or as CSV',
    );
  }
  if (/^--\S+\r\ncontent-disposition:/i.test(bytes.toString('latin1', 0, 200))) {
    throw unreadable('multipart', 'must be the file itself, and not a multipart form');
  }
  const sheets = start === ZIP_START ? await readXlsx(bytes) : [await readCsv(bytes, charset)];
  return itemsOf(sheetOfItems(sheets), sale, timeZone);
}

function sheetOfItems(sheets: Sheet[]): Sheet {
  const [sheet, other] = sheets.filter(({ rows }) => findHeadingRow(rows));
  if (!sheet) {
    const message =
      'has no heading row. One of its first rows must name the column sku (商品编码), and title (商品名称), price (价格), stock (库存) or limit (限购)';
    const charset = sheets[0]?.charset;
    if (charset === undefined || charset === 'ascii') throw unreadable('no_heading_row', message);
    throw unreadable('no_heading_row', `${message}. It was read as ${charset}, and ?charset= names another`, {
      charset,
    });
  }
  if (other) {
    const [first, second] = [quoted(sheet.name ?? ''), quoted(other.name ?? '')];
    const message = `has items on more than one sheet: ${first} and ${second}. Hide or delete all but one`;
    throw unreadable('several_sheets', message, { first, second });
  }
  return sheet;
}
