import { setImmediate as yieldToEvents } from 'node:timers/promises';
import { promisify } from 'node:util';
import { inflateRaw } from 'node:zlib';
import { Unzip, UnzipPassThrough } from 'fflate';
import { Problem } from '../../http/problems/problem.js';
import { unreadable } from './faults.js';

const MAX_UNPACKED_MIB = 20;
const MAX_FILES = 1000;
const BYTES_PER_TURN = 32 * 1024;
const DEFLATED = 8;

const TOO_LARGE = new Problem('too_large', `The workbook unpacks to more than ${MAX_UNPACKED_MIB} MiB.`);

export const DAMAGED = unreadable('damaged_workbook', 'is a damaged workbook. Open it, and save it again as .xlsx');

const inflate = promisify(inflateRaw);

/** Leaves a file packed. Node's zlib can stop at a size, whatever the zip claims, and works off the event loop. */
class KeepPacked extends UnzipPassThrough {
  static override compression = DEFLATED;
}

interface Packed {
  chunks: Uint8Array[];
  isDeflated: boolean;
}

/** Unpacks the files that are asked for, up to a bound on all of them together. */
export class ZipReader {
  private readonly files = new Map<string, Packed>();
  private bytesLeft = MAX_UNPACKED_MIB * 2 ** 20;

  static async open(bytes: Buffer): Promise<ZipReader> {
    const reader = new ZipReader();
    let [claimedBytes, count] = [0, 0];
    const unzip = new Unzip((file) => {
      claimedBytes += file.originalSize ?? 0;
      if (claimedBytes > reader.bytesLeft) throw TOO_LARGE;
      if (++count > MAX_FILES)
        throw unreadable('too_many_files', `holds more than ${MAX_FILES} files`, { max: MAX_FILES });
      const chunks: Uint8Array[] = [];
      reader.files.set(keyOf(file.name), { chunks, isDeflated: file.compression === DEFLATED });
      file.ondata = (error, chunk) => {
        if (error) throw DAMAGED;
        chunks.push(chunk);
      };
      file.start();
    });
    unzip.register(KeepPacked);
    try {
      for (let at = 0; at < bytes.length; at += BYTES_PER_TURN) {
        unzip.push(bytes.subarray(at, at + BYTES_PER_TURN), at + BYTES_PER_TURN >= bytes.length);
        await yieldToEvents();
      }
    } catch (error) {
      throw error instanceof Problem ? error : DAMAGED;
    }
    return reader;
  }

  async read(path: string): Promise<Buffer | undefined> {
    const file = this.files.get(keyOf(path));
    if (!file) return undefined;
    let bytes: Buffer = Buffer.concat(file.chunks);
    try {
      if (file.isDeflated) bytes = await inflate(bytes, { maxOutputLength: this.bytesLeft + 1, chunkSize: 2 ** 18 });
    } catch (error) {
      throw (error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE' ? TOO_LARGE : DAMAGED;
    }
    this.bytesLeft -= bytes.length;
    if (this.bytesLeft < 0) throw TOO_LARGE;
    return bytes;
  }
}

function keyOf(path: string): string {
  return path.replaceAll('\\', '/').replace(/^\//, '').toLowerCase();
}
