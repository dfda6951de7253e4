import { readCsv } from './csv-reader.js';
import { quoted, unreadable } from './faults.js';
import { findHeadingRow, type Row, type Sheet, type TableKind, widestRow } from './sheet.js';
import { readXlsx } from './xlsx-reader.js';

const ZIP_START = '504b0304';
const OLD_OFFICE_START = 'd0cf11e0';
const MAX_NAMED_HEADINGS = 12;

/** The one sheet of a file that has a heading row. Its `rows` include that row, and the titles above it. */
export interface Table extends Sheet {
  heading: Row;
}

/**
 * Reads a CSV or a workbook, and throws a `Problem` that says why it cannot. It tells them apart by their first bytes,
 * since neither a name nor a Content-Type can be trusted.
 */
export async function readTable(bytes: Buffer, kind: TableKind, charset?: string): Promise<Table> {
  if (bytes.length === 0) throw unreadable('empty_file', 'must be a CSV or .xlsx file, but is empty');
  const start = bytes.toString('hex', 0, 4);
  if (start === OLD_OFFICE_START) {
    const message = 'is an old .xls workbook, or has a password. Save it as .xlsx without one, or as CSV';
    throw unreadable('old_workbook', message);
  }
  if (/^--\S+\r\ncontent-disposition:/i.test(bytes.toString('latin1', 0, 200))) {
    throw unreadable('multipart', 'must be the file itself, and not a multipart form');
  }
  const sheets = start === ZIP_START ? await readXlsx(bytes, kind.maxRows) : [await readCsv(bytes, kind, charset)];
  return onlyTableIn(sheets, kind);
}

function onlyTableIn(sheets: Sheet[], kind: TableKind): Table {
  const [table, other] = sheets.flatMap((sheet): Table[] => {
    const heading = findHeadingRow(sheet.rows, kind);
    return heading ? [{ ...sheet, heading }] : [];
  });
  if (!table) {
    const { code, message } = kind.noHeading;
    const charset = sheets[0]?.charset;
    // Text in another encoding is seldom valid UTF-8, but often valid in the wrong code page.
    if (charset !== undefined && charset !== 'utf-8')
      throw unreadable(code, `${message}. It was read as ${charset}, and ?charset= names another`, { charset });
    const cells = widestRow(sheets.flatMap(({ rows }) => widestRow(rows) ?? []))?.cells ?? [];
    const found = cells.flatMap((cell) => (cell?.text ? [quoted(cell.text)] : [])).slice(0, MAX_NAMED_HEADINGS);
    const why = found.length > 1 && kind.otherHeadings ? kind.otherHeadings(found.join(', ')) : kind.noHeading;
    throw unreadable(why.code, why.message, why.params);
  }
  if (other) {
    const [first, second] = [quoted(table.name ?? ''), quoted(other.name ?? '')];
    const message = `has a table on more than one sheet: ${first} and ${second}. Hide or delete all but one`;
    throw unreadable('several_sheets', message, { first, second });
  }
  return table;
}
