import { isUtf8 } from 'node:buffer';
// Node's own TextDecoder misreads Windows-1252's € and quotes, and the Korean and Big5 that Windows saves.
import iconv from 'iconv-lite';
import { Problem } from '../http/problems/problem.js';

const BYTE_ORDER_MARKS = { 'utf-8': 'efbbbf', 'utf-16le': 'fffe', 'utf-16be': 'feff' };
// What bytes become that a code page has no character for.
const MISFITS = /[\uFFFD\uE000-\uF8FF]/;

/** A file's text, in the charset of its byte order mark, or else the one that is named, or else UTF-8. */
export function decodeText(bytes: Buffer, named = 'utf-8'): { text: string; charset: string } {
  const start = bytes.toString('hex', 0, 3);
  const marked = Object.entries(BYTE_ORDER_MARKS).find(([, mark]) => start.startsWith(mark))?.[0];
  const charset = marked ?? named.toLowerCase();
  if (!iconv.encodingExists(charset)) {
    const message = 'must name an encoding, such as utf-8, gb18030, big5, shift_jis or windows-1252';
    throw Problem.invalidField('charset', message, 'unknown_charset');
  }
  const text = iconv.decode(bytes, charset);
  if (fits(bytes, text, charset)) return { text, charset };
  const misfit = `is not text in ${charset}${text.includes('\0') ? ' (it holds a NUL character)' : ''}`;
  if (marked) {
    const message = `is ${charset} by the file's byte order mark, but the rest ${misfit}. Save the file again`;
    throw Problem.invalidField('charset', message, 'damaged_text', { charset });
  }
  const message = `must name the file's encoding, such as gb18030, windows-1252 or utf-16le, since it ${misfit}. Or save it as "CSV UTF-8"`;
  throw Problem.invalidField('charset', message, 'wrong_charset', { charset });
}

function fits(bytes: Buffer, text: string, charset: string): boolean {
  // No table holds a NUL, but UTF-16 that is read as anything else does.
  if (text.includes('\0')) return false;
  if (/^utf-?8$/.test(charset)) return isUtf8(bytes);
  if (/^utf-?16/.test(charset)) return bytes.length % 2 === 0 && text.isWellFormed();
  return !MISFITS.test(text);
}
