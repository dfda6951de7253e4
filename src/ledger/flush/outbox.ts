import type { Answer, Position } from '../sale-store.js';

export const BATCH_CHANGES = 1000;
// Well under MariaDB's default packet of 16 MiB, also when every byte is escaped.
export const BATCH_BYTES = 4 * 1024 * 1024;
// UTF-8 takes at most three bytes for each unit of a JavaScript string.
const BATCH_LENGTH = BATCH_BYTES / 3;

export interface OutboxEntry {
  afterSeq: number;
  lastSeq: number;
  changes: string;
}

/** Entries of a sale's outbox, which ended at `seq` when they were seen. MySQL had all up to `flushedSeq`. */
export interface Stretch extends Position {
  flushedSeq: number;
  entries: OutboxEntry[];
}

/** From the answer of read-outbox.lua. */
export function stretchRead({ epoch, seq, flushedSeq, values }: Answer): Stretch {
  const entries = Array.from({ length: values.length / 3 }, (_, at) => ({
    afterSeq: Number(values[3 * at]),
    lastSeq: Number(values[3 * at + 1]),
    changes: values[3 * at + 2]!,
  }));
  return { epoch, seq, flushedSeq, entries };
}

/** From a script that sent back the changes of the entry that it wrote. */
export function stretchWritten({ epoch, seq, flushedSeq, changeCount }: Answer, changes: string): Stretch {
  return { epoch, seq, flushedSeq, entries: [{ afterSeq: seq - changeCount, lastSeq: seq, changes }] };
}

/** One batch with all that MySQL lacks of these. Undefined if one is unknown, they leave a gap, or they are too large. */
export function joinStretches(stretches: (Stretch | undefined)[], stored?: Position): Stretch | undefined {
  const [first] = stretches;
  if (!first || !stretches.every((stretch): stretch is Stretch => stretch?.epoch === first.epoch)) return undefined;
  const flushedSeq = Math.max(first.flushedSeq, stored?.epoch === first.epoch ? stored.seq : 0);
  const entries = stretches.flatMap((stretch) => stretch.entries).filter(({ lastSeq }) => lastSeq > flushedSeq);
  let [seq, length] = [flushedSeq, 0];
  for (const { afterSeq, lastSeq, changes } of entries) {
    if (afterSeq !== seq) return undefined;
    seq = lastSeq;
    length += changes.length;
  }
  const fits = seq - flushedSeq <= BATCH_CHANGES && length <= BATCH_LENGTH;
  return fits ? { epoch: first.epoch, seq, flushedSeq, entries } : undefined;
}
