import type { Text } from '../../shared/text.js';
import { Refusal } from '../api/requests.js';

export const CHARSETS: Record<string, Text> = {
  'utf-8': 'Unicode (UTF-8)',
  gb18030: 'Simplified Chinese (GBK)',
  big5: 'Traditional Chinese (Big5)',
  shift_jis: 'Japanese (Shift_JIS)',
  'euc-kr': 'Korean (EUC-KR)',
  'windows-1252': 'Western European (Windows-1252)',
  'windows-1250': 'Central European (Windows-1250)',
  'windows-1251': 'Cyrillic (Windows-1251)',
  'utf-16le': 'Unicode (UTF-16)',
};

// What a spreadsheet saves as plain "CSV" on a computer in that language.
export const LIKELY_CHARSETS = { en: 'windows-1252', zh: 'gb18030' };

export function needsCharset(error: Error): boolean {
  return error instanceof Refusal && error.errors.some(({ code }) => code === 'wrong_charset');
}
