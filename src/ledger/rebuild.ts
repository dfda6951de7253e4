import type { Sql } from '../database/session.js';
import { parkedChanges } from './parked-changes.js';
import type { RecordKind } from './record-kind.js';
import { RECORD_KINDS } from './records.js';
import { storedLines } from './stored-records.js';

// A chunk keeps Redis busy for a few milliseconds, so other sales go on meanwhile.
const CHUNK_LINES = 500;
const CHUNK_LENGTH = 512 * 1024;

export interface Chunk {
  kind: RecordKind;
  lines: string[];
}

/** All that MySQL holds of a sale, with parked changes in place of the rows that they were meant to replace. */
export async function* storedChunks(sql: Sql, saleId: string): AsyncGenerator<Chunk> {
  const parked = await parkedChanges(sql, saleId);
  for (const kind of RECORD_KINDS) {
    const newer = new Map(parked.filter((change) => change.kind === kind.name).map(({ key, line }) => [key, line]));
    for await (const lines of storedLines(sql, kind, saleId)) {
      yield* chunksOf(kind, newer.size > 0 ? lines.filter((line) => !newer.has(kind.keyOf(line))) : lines);
    }
    yield* chunksOf(kind, [...newer.values()]);
  }
}

export function* chunksOf(kind: RecordKind, all: string[]): Generator<Chunk> {
  let lines: string[] = [];
  let length = 0;
  for (const line of all) {
    lines.push(line);
    length += line.length;
    if (lines.length < CHUNK_LINES && length < CHUNK_LENGTH) continue;
    yield { kind, lines };
    lines = [];
    length = 0;
  }
  if (lines.length > 0) yield { kind, lines };
}
