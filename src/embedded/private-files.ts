import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';

export function randomSecret(): string {
  return randomBytes(24).toString('hex');
}

/** Readable by its owner alone, and whole or absent whenever the writer dies. */
export function writePrivateFile(path: string, text: string): void {
  writeFileSync(`${path}.new`, text, { mode: 0o600, flush: true });
  renameSync(`${path}.new`, path);
}

export function readJsonFile<T>(path: string): T | undefined {
  if (!existsSync(path)) return undefined;
  try {
    return JSON.parse(readFileSync(path, 'utf8')) as T;
  } catch (error) {
    // The parser's own message quotes the text, which holds secrets.
    throw new Error(`Cannot read ${path}: ${(error as NodeJS.ErrnoException).code ?? 'it is not JSON'}`);
  }
}
