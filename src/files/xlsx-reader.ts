import { posix } from 'node:path';
import type { Problem } from '../http/problems/problem.js';
import { builtInFormat } from './cell-formats.js';
import { unreadable } from './faults.js';
import { type Cell, isBlank, MAX_COLUMNS, type Row, type Sheet, tooManyRows } from './sheet.js';
import { cellOf, type RawCell, textCell } from './xlsx-cells.js';
import { walkXml } from './xml-walk.js';
import { DAMAGED, ZipReader } from './zip-reader.js';

const MAX_SHEETS = 100;
// Bounds the memory that a small file can ask for.
const MAX_CELLS = 500_000;

interface Link {
  id?: string;
  type: string;
  path: string;
}

interface Workbook {
  sharedStrings: Cell[];
  /** By the number of a cell's style. */
  formats: string[];
  /** Its dates count from 1904, as those of old Macs do. */
  is1904: boolean;
  cellsLeft: number;
}

/** The sheets that are not hidden. */
export async function readXlsx(bytes: Buffer, maxRows: number): Promise<Sheet[]> {
  const zip = await ZipReader.open(bytes);
  const path = (await linksOf(zip, '')).find(({ type }) => type === 'officeDocument')?.path ?? 'xl/workbook.xml';
  const contents = path.endsWith('.xml') ? await zip.read(path) : undefined;
  const links = await linksOf(zip, path);
  const partOf = (wanted: string): Promise<Buffer | undefined> =>
    zip.read(links.find(({ type }) => type === wanted)?.path ?? `xl/${wanted}.xml`);

  const shown: { name?: string; path: string }[] = [];
  let is1904 = false;
  await walkXml(contents, {
    open(tag, { name, state = '', id, date1904 }) {
      is1904 ||= date1904 === '1' || date1904 === 'true';
      const link = tag === 'sheet' && !/hidden/i.test(state) ? links.find((each) => each.id === id) : undefined;
      if (link?.type === 'worksheet' && shown.push({ name, path: link.path }) > MAX_SHEETS) throw DAMAGED;
    },
  });
  // All is unpacked before anything long is parsed, so that a file that is too large is refused at once.
  const [strings, styles] = [await partOf('sharedStrings'), await partOf('styles')];
  const parts: (Buffer | undefined)[] = [];
  for (const sheet of shown) parts.push(await zip.read(sheet.path));
  if (!parts.some(Boolean))
    throw unreadable('not_a_workbook', 'is a zip, but not a whole .xlsx workbook. Save it as .xlsx or as CSV');

  const workbook = {
    sharedStrings: await readStrings(strings),
    formats: await readFormats(styles),
    is1904,
    cellsLeft: MAX_CELLS,
  };
  const sheets: Sheet[] = [];
  for (const [at, { name }] of shown.entries())
    sheets.push({ name, rows: await readRows(parts[at], workbook, maxRows) });
  return sheets;
}

async function linksOf(zip: ZipReader, path: string): Promise<Link[]> {
  const { dir, base } = posix.parse(path);
  const links: Link[] = [];
  await walkXml(await zip.read(posix.join(dir, '_rels', `${base}.rels`)), {
    open(_tag, { Id: id, Type: type, Target: target }) {
      if (!type || !target) return;
      const link = { id, type: posix.basename(type), path: posix.resolve('/', dir, target) };
      if (links.push(link) > 10 * MAX_SHEETS) throw DAMAGED;
    },
  });
  return links;
}

async function readStrings(xml: Buffer | undefined): Promise<Cell[]> {
  const strings: Cell[] = [];
  let runs = '';
  await walkXml(xml, {
    close(tag, text, ancestors) {
      if (isText(tag, ancestors)) runs += text;
      if (tag !== 'si') return;
      if (strings.push(textCell(runs)) > MAX_CELLS) throw tooManyCells();
      runs = '';
    },
  });
  return strings;
}

async function readFormats(xml: Buffer | undefined): Promise<string[]> {
  const own = new Map<number, string | undefined>();
  const formats: string[] = [];
  await walkXml(xml, {
    open(_tag, { numFmtId, formatCode }, parent) {
      if (parent === 'numFmts') own.set(Number(numFmtId), formatCode);
      if (parent === 'cellXfs') formats.push(own.get(Number(numFmtId)) ?? builtInFormat(Number(numFmtId)));
    },
  });
  return formats;
}

async function readRows(xml: Buffer | undefined, workbook: Workbook, maxRows: number): Promise<Row[]> {
  const rows = new Map<number, Row>();
  let [number, column] = [0, -1];
  let raw: RawCell = { format: '', hasFormula: false };

  const put = (rowNumber: number, at: number, cell: Cell | undefined): void => {
    if (isBlank(cell) || at >= MAX_COLUMNS) return;
    let row = rows.get(rowNumber);
    if (!row) rows.set(rowNumber, (row = { number: rowNumber, cells: [] }));
    if (rows.size > maxRows) throw tooManyRows(maxRows);
    if ((workbook.cellsLeft -= Math.max(1, at + 1 - row.cells.length)) < 0) throw tooManyCells();
    row.cells[at] = cell;
  };
  // A cell that is merged down a column shows its value in each of those rows.
  const fillMerged = (range: string): void => {
    const [from, to] = range.split(':').map(positionOf);
    if (!from || from.column !== to?.column) return;
    const cell = rows.get(from.row)?.cells[from.column];
    for (let row = from.row + 1; cell && row <= to.row && rows.has(row); row++) put(row, from.column, cell);
  };

  await walkXml(xml, {
    open(tag, { r, t, s, ref }) {
      if (tag === 'row') [number, column] = [Number(r) || number + 1, -1];
      if (tag === 'f') raw.hasFormula = true;
      if (tag === 'mergeCell') fillMerged(ref ?? '');
      if (tag !== 'c') return;
      column = positionOf(r)?.column ?? column + 1;
      raw = { type: t, format: workbook.formats[Number(s ?? 0)] ?? '', hasFormula: false };
    },
    close(tag, text, ancestors) {
      if (tag === 'v' || isText(tag, ancestors)) raw.value = (raw.value ?? '') + text;
      if (tag === 'c') put(number, column, cellOf(raw, workbook.sharedStrings, workbook.is1904));
    },
  });
  return [...rows.values()];
}

/** `rPh` holds a hint to pronunciation, which is not shown. */
function isText(tag: string, ancestors: string[]): boolean {
  return tag === 't' && !ancestors.includes('rPh');
}

function positionOf(reference = ''): { row: number; column: number } | undefined {
  const [, letters, digits] = /^([A-Z]{1,3})(\d+)$/.exec(reference) ?? [];
  if (!letters) return undefined;
  return { row: Number(digits), column: Buffer.from(letters).reduce((sum, code) => sum * 26 + code - 64, 0) - 1 };
}

function tooManyCells(): Problem {
  return unreadable('too_many_cells', `has more than ${MAX_CELLS} cells. Copy the table into a workbook of its own`, {
    max: MAX_CELLS,
  });
}
