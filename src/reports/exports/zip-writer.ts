import { promisify } from 'node:util';
import { constants, crc32, deflateRaw } from 'node:zlib';
import { Zip, type ZipInputFile } from 'fflate';

const DEFLATED = 8;
// A zip counts its bytes in 32 bits.
const MAX_ZIP_BYTES = 2 ** 32 - 2 ** 20;
const EMPTY_LAST_BLOCK = Uint8Array.of(3, 0);

const deflate = promisify(deflateRaw);

/** Makes a zip as it goes. Node's thread pool does the compressing, so the event loop stays free for purchases. */
export class ZipWriter {
  private readonly output: Uint8Array[] = [];
  private bytesWritten = 0;
  private readonly zip = new Zip((error, bytes) => {
    if (error) throw error;
    this.bytesWritten += bytes.length;
    if (this.bytesWritten > MAX_ZIP_BYTES) throw new Error('the export is larger than a zip can hold; take the CSV');
    this.output.push(bytes);
  });

  async *file(filename: string, texts: AsyncIterable<string> | Iterable<string>): AsyncGenerator<Uint8Array> {
    const file: ZipInputFile = { filename, compression: DEFLATED, size: 0, crc: 0 };
    this.zip.add(file);
    for await (const text of texts) {
      const bytes = Buffer.from(text);
      file.size += bytes.length;
      file.crc = crc32(bytes, file.crc);
      // Blocks that end on a byte can simply follow each other.
      file.ondata!(null, await deflate(bytes, { level: 3, finishFlush: constants.Z_SYNC_FLUSH }), false);
      yield this.take();
    }
    file.ondata!(null, EMPTY_LAST_BLOCK, true);
  }

  end(): Uint8Array {
    this.zip.end();
    return this.take();
  }

  private take(): Uint8Array {
    return Buffer.concat(this.output.splice(0));
  }
}
