import type { Problem } from '../http/problems/problem.js';
import { type Remark, unreadable } from './faults.js';

// The rows above the heading row are titles and notes.
export const HEADING_WITHIN_ROWS = 50;
export const MAX_COLUMNS = 256;

export interface Cell {
  text: string;
  /** A workbook held a number, so its point is a decimal point whatever the user's language. */
  isNumber?: boolean;
  /** A workbook's number format, which can show the cell otherwise than `text` has it. */
  format?: string;
  /** Of a workbook's date, written year first. Such a cell is a fault in any column but one of times. */
  time?: string;
  /** Why it cannot be read. That matters only in a column that is used. */
  fault?: Remark;
}

export interface Row {
  /** From 1, as a spreadsheet shows it. */
  number: number;
  cells: (Cell | undefined)[];
}

/** A CSV file or one sheet of a workbook, without its empty rows. */
export interface Sheet {
  name?: string;
  delimiter?: string;
  charset?: string;
  rows: Row[];
}

/** What a file is expected to hold, such as a sale's items. */
export interface TableKind {
  isHeadingRow(row: Row): boolean;
  /** Tells whoever sent a file without a heading row which columns it needs. */
  noHeading: Remark;
  /** Takes its place if the file has a table under other headings, which `found` lists. */
  otherHeadings?(found: string): Remark;
  maxRows: number;
}

export function findHeadingRow(rows: Row[], kind: TableKind): Row | undefined {
  return rows.slice(0, HEADING_WITHIN_ROWS).find((row) => kind.isHeadingRow(row));
}

/** The first of the widest rows that could be a heading row. */
export function widestRow(rows: Row[]): Row | undefined {
  return rows.slice(0, HEADING_WITHIN_ROWS).sort((a, b) => b.cells.length - a.cells.length)[0];
}

export function tooManyRows(max: number): Problem {
  return unreadable('too_many_rows', `has more than ${max} rows`, { max });
}

/** Without the spaces around it, the invisible ones of copied text included. */
export function trimmed(text: string): string {
  const isSpace = (at: number): boolean => /[\s\u200B\u200E\u200F\u2060]/.test(text[at]!);
  let [start, end] = [0, text.length];
  while (start < end && isSpace(start)) start++;
  while (end > start && isSpace(end - 1)) end--;
  return text.slice(start, end);
}

export function isBlank(cell: Cell | undefined): boolean {
  return !cell || (cell.text === '' && cell.fault === undefined);
}

/** An empty cell leaves a value as it is, so it takes a word to remove one. */
export function saysNone({ text }: Cell): boolean {
  return /^(?:none|unlimited|no limit|null|不限|不限购|无|-|—)$/i.test(text);
}
