import { type Entry, fromBufferPromise, type ZipFile } from 'yauzl';
import { Problem } from '../http/problems/problem.js';
import { unreadable } from './faults.js';

const MAX_UNPACKED_MIB = 20;
const MAX_FILES = 1000;

const TOO_LARGE = new Problem('too_large', `The workbook unpacks to more than ${MAX_UNPACKED_MIB} MiB.`).coded(
  'workbook_too_large',
  { maxMiB: MAX_UNPACKED_MIB },
);
const TOO_MANY_FILES = unreadable('too_many_files', `holds more than ${MAX_FILES} files`, { max: MAX_FILES });

export const DAMAGED = unreadable('damaged_workbook', 'is a damaged workbook. Open it, and save it again as .xlsx');

/** Unpacks the files that are asked for, up to a bound on all of them together, whatever sizes the zip claims. */
export class ZipReader {
  private readonly entries = new Map<string, Entry>();
  private bytesLeft = MAX_UNPACKED_MIB * 2 ** 20;

  private constructor(private readonly zip: ZipFile) {}

  static async open(bytes: Buffer): Promise<ZipReader> {
    try {
      // Names stay raw, or yauzl would refuse those with a leading slash. Nothing is written to disk under them.
      const zip = await fromBufferPromise(bytes, { decodeStrings: false, validateEntrySizes: false });
      if (zip.entryCount > MAX_FILES) throw TOO_MANY_FILES;
      const reader = new ZipReader(zip);
      for await (const entry of zip.eachEntry()) reader.entries.set(keyOf(entry.fileNameRaw.toString()), entry);
      return reader;
    } catch (error) {
      throw error instanceof Problem ? error : DAMAGED;
    }
  }

  async read(path: string): Promise<Buffer | undefined> {
    const entry = this.entries.get(keyOf(path));
    if (!entry) return undefined;
    const chunks: Buffer[] = [];
    try {
      for await (const chunk of (await this.zip.openReadStreamPromise(entry)) as AsyncIterable<Buffer>) {
        if ((this.bytesLeft -= chunk.length) < 0) throw TOO_LARGE;
        chunks.push(chunk);
      }
    } catch (error) {
      throw error instanceof Problem ? error : DAMAGED;
    }
    return Buffer.concat(chunks);
  }
}

function keyOf(path: string): string {
  return path.replaceAll('\\', '/').replace(/^\//, '').toLowerCase();
}
