import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { setImmediate as yieldToEvents } from 'node:timers/promises';
import { CsvError, parse } from 'csv-parse';
import { Problem } from '../http/problems/problem.js';
import { unreadable } from './faults.js';
import {
  findHeadingRow,
  HEADING_WITHIN_ROWS,
  MAX_COLUMNS,
  type Row,
  type Sheet,
  type TableKind,
  tooManyRows,
  trimmed,
  widestRow,
} from './sheet.js';
import { decodeText } from './text-decoding.js';

const DELIMITERS = [',', ';', '\t', '|', '，'];
// Excel obeys this line and does not show it.
const DELIMITER_HINT = /^"?sep=.?"?[,;\t]*(?:\r\n|\r|\n)/i;
// How a CSV keeps Excel from reading `00123` as a number.
const TEXT_FORMULA = /^="(.*)"$/s;
// A table that was copied from Markdown brings a code fence, or a rule under its headings.
const MARKDOWN = /^(?:(?:```|~~~)\w*|:?-{3,}:?(?: :?-{3,}:?)+)$/;
const SAMPLE_BYTES = 64 * 1024;
const BYTES_PER_TURN = 4096;
const MAX_ROW_BYTES = 128 * 1024;

/** The delimiter is the one under which the file has a heading row. Without one, only the widest of its first rows is read. */
export async function readCsv(file: Buffer, kind: TableKind, namedCharset?: string): Promise<Sheet> {
  const { text, charset } = decodeText(file, namedCharset);
  const bytes = withoutEmptyEnd(Buffer.from(text.replace(DELIMITER_HINT, '')));
  let widest: Row | undefined;
  for (const delimiter of DELIMITERS) {
    const sample: Row[] = [];
    // The sample may end inside quotes, and a wrong delimiter may break them.
    await readRows(bytes.subarray(0, SAMPLE_BYTES), delimiter, sample, kind.maxRows, HEADING_WITHIN_ROWS * 4).catch(
      () => undefined,
    );
    if (findHeadingRow(sample, kind))
      return { delimiter, charset, rows: await readRows(bytes, delimiter, [], kind.maxRows) };
    widest = widestRow(widest ? [widest, ...sample] : sample);
  }
  return { charset, rows: widest ? [widest] : [] };
}

/** Excel saves every row that was ever formatted, which can be a million lines of commas. */
function withoutEmptyEnd(bytes: Buffer): Buffer {
  const filler = new Set(Buffer.from(',;\t\r\n \x1A'));
  let end = bytes.length;
  while (end > 0 && filler.has(bytes[end - 1]!)) end--;
  while (end < bytes.length && !'\r\n\x1A'.includes(String.fromCharCode(bytes[end]!))) end++;
  return bytes.subarray(0, end);
}

async function readRows(
  bytes: Buffer,
  delimiter: string,
  rows: Row[],
  maxRows: number,
  lastRow?: number,
): Promise<Row[]> {
  let [number, readBytes, rowStartBytes] = [0, 0, 0];
  const parser = parse({
    delimiter,
    record_delimiter: ['\r\n', '\n', '\r'],
    relax_column_count: true,
    relax_quotes: true,
    ltrim: true,
    to: lastRow,
    on_record: (record: string[]) => {
      if (++number > maxRows) throw tooManyRows(maxRows);
      rowStartBytes = readBytes;
      const texts = record.slice(0, MAX_COLUMNS).map((text) => trimmed(text).replace(TEXT_FORMULA, '$1'));
      const filled = texts.filter((text) => text !== '').join(' ');
      if (filled !== '' && !MARKDOWN.test(filled)) rows.push({ number, cells: texts.map((text) => ({ text })) });
      return null;
    },
  });
  async function* chunks(): AsyncGenerator<Buffer> {
    for (; readBytes < bytes.length && !parser.writableEnded; readBytes += BYTES_PER_TURN) {
      if (readBytes - rowStartBytes > MAX_ROW_BYTES) {
        throw Problem.invalidField(
          `row ${number + 1}`,
          'is too long, or has a quote that is never closed',
          'row_too_long',
        );
      }
      yield bytes.subarray(readBytes, readBytes + BYTES_PER_TURN);
      await yieldToEvents();
    }
  }
  try {
    await pipeline(Readable.from(chunks()), parser.resume());
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    if (error.code !== 'CSV_QUOTE_NOT_CLOSED')
      throw unreadable('malformed_csv', `is not well-formed CSV in row ${number + 1}`, { row: number + 1 });
    throw Problem.invalidField(`row ${number + 1}`, 'has a quote that is never closed', 'open_quote');
  }
  return rows;
}
