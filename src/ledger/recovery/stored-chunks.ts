import type { Sql } from '../../database/session.js';
import { parkedChanges } from '../flush/parked-changes.js';
import type { RecordKind } from '../records/record-kind.js';
import { RECORD_KINDS } from '../records/records.js';
import { encodedPages } from '../records/stored-records.js';

// A chunk keeps Redis busy for a few milliseconds, so other sales go on meanwhile.
const CHUNK_RECORDS = 500;
const CHUNK_LENGTH = 512 * 1024;

export interface Chunk {
  kind: RecordKind;
  records: string[];
}

/** All that MySQL holds of a sale, with parked changes in place of the rows that they were meant to replace. */
export async function* storedChunks(sql: Sql, saleId: string): AsyncGenerator<Chunk> {
  const parked = await parkedChanges(sql, saleId);
  for (const kind of RECORD_KINDS) {
    const newer = new Map(parked.filter((change) => change.kind === kind.name).map(({ key, record }) => [key, record]));
    for await (const records of encodedPages(sql, kind, saleId)) {
      yield* chunksOf(kind, newer.size > 0 ? records.filter((record) => !newer.has(kind.keyOf(record))) : records);
    }
    yield* chunksOf(kind, [...newer.values()]);
  }
}

export function* chunksOf(kind: RecordKind, all: string[]): Generator<Chunk> {
  let records: string[] = [];
  let length = 0;
  for (const record of all) {
    records.push(record);
    length += record.length;
    if (records.length < CHUNK_RECORDS && length < CHUNK_LENGTH) continue;
    yield { kind, records };
    records = [];
    length = 0;
  }
  if (records.length > 0) yield { kind, records };
}
