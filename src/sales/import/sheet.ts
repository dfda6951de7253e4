import { Problem } from '../../http/problem.js';

// Far more than a sale's items, so that only a file of something else meets them.
export const MAX_ROWS = 20_000;
export const MAX_COLUMNS = 256;

export interface Cell {
  text: string;
  /** A workbook held a number, so its point is a decimal point whatever the user's language. */
  isNumber?: boolean;
  /** Why it cannot be read. That matters only in a column that is used. */
  fault?: string;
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
  rows: Row[];
}

export function unreadable(message: string): Problem {
  return Problem.invalidField('body', message);
}

export function tooManyRows(): Problem {
  return unreadable(`has more than ${MAX_ROWS} rows, far more than a sale has items`);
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
