import { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { ZipFile } from 'yazl';
import type { Cell, Table } from './tables.js';
import { SHEET_END, sheetPath, sheetStart, STYLE, workbookParts } from './xlsx-parts.js';

// Excel's limits.
const MAX_SHEET_ROWS = 1_048_576;
const MAX_CELL_LENGTH = 32_767;
// At three bytes a character, a sheet stays under the 4 GiB that a file in a plain zip can have.
const MAX_SHEET_LENGTH = 1.3e9;
const ZIP_OPTIONS = { compressionLevel: 3 };

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '\t': '\t', '\n': '\n' };
// What XML cannot hold is written `_xHHHH_`, and so is an underscore that would start such an escape.
const NEEDS_ESCAPE = /[&<>\p{Cc}\uFFFE\uFFFF]|_(?=x[\dA-Fa-f]{4})/gu;

export async function* writeFile(table: Table, maxSheetRows = MAX_SHEET_ROWS): AsyncGenerator<Uint8Array> {
  const zip = new ZipFile();
  const file = zip.outputStream as Readable;
  addWorkbook(zip, table, maxSheetRows).catch((error: Error) => file.destroy(error));
  yield* file;
}

/** Text is written in its cell and not in a shared table, which would grow with the file. */
async function addWorkbook(zip: ZipFile, table: Table, maxSheetRows: number): Promise<void> {
  const pages = (async function* (): AsyncGenerator<Cell[][], undefined> {
    yield* table.pages;
  })();
  const headings = table.columns.map(({ name }) => name);
  let waiting = (await pages.next()).value;

  async function* sheet(): AsyncGenerator<string> {
    yield sheetStart(table.columns.map(({ width }) => width)) + rowXml(headings, 1, STYLE.heading);
    for (let rowCount = 1, length = 0; waiting && rowCount < maxSheetRows && length < MAX_SHEET_LENGTH;) {
      const rows = waiting.splice(0, maxSheetRows - rowCount);
      const xml = rows.map((row) => rowXml(row, ++rowCount, STYLE.text)).join('');
      length += xml.length;
      yield xml;
      if (waiting.length === 0) waiting = (await pages.next()).value;
    }
    yield SHEET_END;
  }

  let sheetCount = 0;
  do {
    const xml = Readable.from(sheet(), { objectMode: false });
    zip.addReadStream(xml, sheetPath(++sheetCount), ZIP_OPTIONS);
    await finished(xml);
  } while (waiting);
  for (const [path, xml] of Object.entries(workbookParts(table.name, sheetCount))) {
    zip.addBuffer(Buffer.from(xml), path, ZIP_OPTIONS);
  }
  zip.end();
}

/** For tables of at most 26 columns. */
function rowXml(cells: Cell[], rowNumber: number, textStyle: number): string {
  let xml = `<row r="${rowNumber}">`;
  cells.forEach((cell, at) => {
    if (cell === null) return;
    xml += `<c r="${String.fromCharCode(65 + at)}${rowNumber}"`;
    if (typeof cell === 'string') xml += ` s="${textStyle}" t="inlineStr"><is>${textXml(cell)}</is></c>`;
    else if (typeof cell === 'number') xml += `><v>${cell}</v></c>`;
    else xml += ` s="${STYLE.money + cell.decimals}"><v>${cell.major}</v></c>`;
  });
  return `${xml}</row>`;
}

function textXml(text: string): string {
  const fitting = text.length > MAX_CELL_LENGTH ? text.slice(0, MAX_CELL_LENGTH).toWellFormed() : text;
  const escaped = fitting.replace(
    NEEDS_ESCAPE,
    (character) => ENTITIES[character] ?? `_x${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}_`,
  );
  return `<t${escaped === escaped.trim() ? '' : ' xml:space="preserve"'}>${escaped}</t>`;
}
