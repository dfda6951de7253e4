import { type FieldError, Problem } from '../http/problems/problem.js';

/** What is wrong, or what an import decided, without its place. */
export type Remark = Omit<FieldError, 'field'> & { code: string };

/** A value, with a note if it is not just what the cell holds, or why the cell has none. */
export type Reading<T> = { value: T; note?: Remark } | { fault: Remark };

export function remark(code: string, message: string, params?: Remark['params']): Remark {
  return { message, code, params };
}

export function fault(code: string, message: string, params?: Remark['params']): { fault: Remark } {
  return { fault: remark(code, message, params) };
}

export function unreadable(code: string, message: string, params?: Remark['params']): Problem {
  return Problem.invalidField('body', message, code, params);
}

export function quoted(text: string): string {
  return JSON.stringify(text.length > 40 ? `${text.slice(0, 40).toWellFormed()}…` : text);
}

export function lostDigits(text: string): { fault: Remark } {
  const value = quoted(text);
  const message = `lost digits in a spreadsheet, and is now ${value}. Format it as text, and type it again`;
  return fault('lost_digits', message, { value });
}

export function readAsShown(heldText: string, shownText: string): Remark {
  const [held, shown] = [quoted(heldText), quoted(shownText)];
  return remark('read_as_shown', `holds ${held}, and is read as the sheet shows it: ${shown}`, { held, shown });
}
