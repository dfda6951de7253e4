import { isAscii, isUtf8 } from 'node:buffer';
import iconv from 'iconv-lite';
import { chardet } from 'jschardet';
import { Problem } from '../../http/problems/problem.js';
import { unreadable } from './faults.js';

// Windows-1252 is no candidate, since English rows would outvote a Chinese title. It is what `ascii` means, as on the
// web, and so what a file that matches nothing else is read as.
const CHARSETS: Record<string, string> = {
  ascii: 'windows-1252',
  'utf-8': 'utf-8',
  'utf-8-sig': 'utf-8',
  'utf-16': 'utf-16',
  'utf-16-le': 'utf-16le',
  'utf-16-be': 'utf-16be',
  gb18030: 'gb18030',
};
const DETECTION = { includeEncodings: Object.keys(CHARSETS), noMatchEncoding: 'ascii', compatNames: false };

const ADVICE = 'Name its encoding with ?charset=, or save it as "CSV UTF-8" or as .xlsx';
// Lost or misread characters.
const DAMAGE = /[\0\uFFFD\uE000-\uF8FF]/;

/** A file's text, in the charset that the operator named or else the one that the library finds. */
export function decodeText(bytes: Buffer, named?: string): { text: string; charset: string } {
  const charset =
    named?.toLowerCase() ?? CHARSETS[chardet.detect(bytes, { ...DETECTION, maxBytes: bytes.length }).encoding ?? ''];
  if (charset === undefined) throw unreadable('not_text', `is not text in an encoding that can be told. ${ADVICE}`);
  if (!iconv.encodingExists(charset)) {
    const message = 'must name an encoding, such as utf-8, gb18030, big5, shift_jis or windows-1252';
    throw Problem.invalidField('charset', message, 'unknown_charset');
  }
  const text = iconv.decode(bytes, charset);
  const isDamaged = charset.startsWith('utf') ? text.includes('\0') : DAMAGE.test(text);
  if (isDamaged || (/^utf-?8$/.test(charset) && !isUtf8(bytes))) {
    const message = `is not text in ${charset}. ${ADVICE}`;
    throw unreadable('wrong_charset', message, { charset });
  }
  return { text, charset: !named && charset === CHARSETS.ascii && isAscii(bytes) ? 'ascii' : charset };
}
