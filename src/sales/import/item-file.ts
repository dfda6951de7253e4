import { findHeadingRow } from './columns.js';
import { readCsv } from './csv-reader.js';
import { type FileItems, itemsOf } from './item-rows.js';
import { quoted } from './numbers.js';
import { type Sheet, unreadable } from './sheet.js';
import { readXlsx } from './xlsx-reader.js';

const ZIP_START = '504b0304';
const OLD_OFFICE_START = 'd0cf11e0';

/** Tells a workbook from a CSV by its first bytes, since neither a name nor a Content-Type can be trusted. */
export async function readItemFile(bytes: Buffer, currency: string): Promise<FileItems> {
  if (bytes.length === 0) throw unreadable('must be a CSV or .xlsx file, but is empty');
  const start = bytes.toString('hex', 0, 4);
  if (start === OLD_OFFICE_START) {
    throw unreadable('is an old .xls workbook, or has a password. Save it as .xlsx without one, or as CSV');
  }
  if (/^--\S+\r\ncontent-disposition:/i.test(bytes.toString('latin1', 0, 200))) {
    throw unreadable('must be the file itself, and not a multipart form');
  }
  const sheets = start === ZIP_START ? await readXlsx(bytes) : [await readCsv(bytes)];
  return itemsOf(sheetOfItems(sheets), currency);
}

function sheetOfItems(sheets: Sheet[]): Sheet {
  const [sheet, other] = sheets.filter(({ rows }) => findHeadingRow(rows));
  if (!sheet) {
    throw unreadable(
      'has no heading row. One of its first rows must name the column sku (商品编码), and title (商品名称), price (价格), stock (库存) or limit (限购)',
    );
  }
  if (other) {
    const names = [sheet, other].map(({ name = '' }) => quoted({ text: name })).join(' and ');
    throw unreadable(`has items on more than one sheet: ${names}. Hide or delete all but one`);
  }
  return sheet;
}
