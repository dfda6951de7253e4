import { isUtf8 } from 'node:buffer';
import iconv from 'iconv-lite';
import { unreadable } from './sheet.js';

const SAMPLE_BYTES = 4096;
// Lost or misread characters.
const DAMAGE = /[\0\uFFFD\uE000-\uF8FF]/;

/** A text file says nothing of its encoding but by a byte order mark, so the rest is told from its bytes. */
export function decodeText(bytes: Buffer): string {
  const encoding = encodingOf(bytes);
  const text = iconv.decode(bytes, encoding);
  if (encoding.startsWith('utf') ? text.includes('\0') : DAMAGE.test(text)) {
    throw unreadable('is not text in UTF-8, UTF-16, GBK or Windows-1252. Save it as "CSV UTF-8" or as .xlsx');
  }
  return text;
}

function encodingOf(bytes: Buffer): 'utf8' | 'utf16le' | 'utf16be' | 'gb18030' | 'windows1252' {
  const start = bytes.toString('hex', 0, 3);
  if (start.startsWith('fffe')) return 'utf16le';
  if (start.startsWith('feff')) return 'utf16be';

  const zeros = [0, 0];
  bytes.subarray(0, SAMPLE_BYTES).forEach((byte, at) => byte === 0 && zeros[at % 2]!++);
  if (zeros[0]! + zeros[1]! > 1) return zeros[1]! > zeros[0]! ? 'utf16le' : 'utf16be';
  if (isUtf8(bytes)) return 'utf8';
  if (start === 'efbbbf') throw unreadable('says that it is UTF-8, but is damaged. Save it again');
  return looksWestern(bytes) ? 'windows1252' : 'gb18030';
}

/** Chinese characters are pairs of high bytes. Accents come alone, or as a pair inside a word, as in "Größe". */
function looksWestern(bytes: Buffer): boolean {
  return !/[\xA1-\xFF]{3}|(?<![A-Za-z\d])[\xA1-\xFF]{2}|[\xA1-\xFF]{2}(?![a-z])/.test(bytes.toString('latin1'));
}
