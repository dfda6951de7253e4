import { isUtf8 } from 'node:buffer';
import { setImmediate as yieldToEvents } from 'node:timers/promises';
import { refuseCostlyJson } from '../http/server/json-bounds.js';
import { Problem } from '../http/problems/problem.js';

/** Parses a file that a person may have edited, and so says where it breaks. */
export async function parseJsonFile(bytes: Buffer): Promise<unknown> {
  if (!isUtf8(bytes) || bytes.includes(0)) throw Problem.invalidField('body', 'must be UTF-8', 'not_utf8');
  refuseCostlyJson(bytes);
  const text = new TextDecoder().decode(bytes);
  try {
    return JSON.parse(text);
  } catch {
    throw await breakIn(text);
  }
}

/** V8 gives no position for an unexpected token, so this looks for the longest start that could still become JSON. */
async function breakIn(text: string): Promise<Problem> {
  let [sound, broken] = [0, text.length + 1];
  while (broken - sound > 1) {
    const middle = (sound + broken) >> 1;
    if (couldBecomeJson(text.slice(0, middle))) sound = middle;
    else broken = middle;
    await yieldToEvents();
  }
  const before = text.slice(0, sound);
  const line = before.split(/\r\n?|\n/).length;
  const column = sound - Math.max(before.lastIndexOf('\n'), before.lastIndexOf('\r'));
  if (sound === text.length) {
    const message = `is not whole JSON: it stops at line ${line}, column ${column}. The file may be cut short`;
    return Problem.invalidField('body', message, 'json_cut_short', { line, column });
  }
  const near = JSON.stringify(text.slice(Math.max(0, sound - 10), sound + 10).toWellFormed());
  const message = `is not valid JSON at line ${line}, column ${column}, near ${near}`;
  return Problem.invalidField('body', message, 'json_syntax', { line, column, near });
}

function couldBecomeJson(start: string): boolean {
  try {
    JSON.parse(start);
    return true;
  } catch (error) {
    const { message } = error as SyntaxError;
    const position = / at position (\d+)(?: \(line.*)?$/.exec(message)?.[1];
    return message.startsWith('Unexpected end') || Number(position) >= start.length;
  }
}
