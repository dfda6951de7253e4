import type { Position } from '../ledger-rows.js';
import type { Answer } from '../sale-store.js';

export const BATCH_CHANGES = 1000;
// With its events, a batch then goes to MySQL in one request.
export const BATCH_BYTES = 900 * 1024;
// UTF-8 takes at most three bytes for each unit of a JavaScript string.
const BATCH_LENGTH = BATCH_BYTES / 3;

export interface OutboxEntry {
  afterSeq: number;
  afterMark: string;
  lastSeq: number;
  mark: string;
  changes: string;
}

/** Entries of a sale's outbox, which ended at `seq` when they were seen. MySQL had all up to `flushedSeq`. */
export interface OutboxSlice extends Pick<Answer, 'epoch' | 'seq' | 'flushedSeq' | 'flushedMark'> {
  entries: OutboxEntry[];
}

/** From the answer of read-outbox.lua. */
export function sliceRead({ epoch, seq, flushedSeq, flushedMark, values }: Answer): OutboxSlice {
  const entries = Array.from({ length: values.length / 4 }, (_, at) => ({
    afterSeq: Number(values[4 * at]),
    afterMark: at === 0 ? flushedMark : values[4 * at - 2]!,
    lastSeq: Number(values[4 * at + 1]),
    mark: values[4 * at + 2]!,
    changes: values[4 * at + 3]!,
  }));
  return { epoch, seq, flushedSeq, flushedMark, entries };
}

/** From a script that sent back the changes of the entry that it wrote. */
export function sliceWritten(answer: Answer, changes: string): OutboxSlice {
  const { epoch, seq, mark, flushedSeq, flushedMark, changeCount, afterMark } = answer;
  const entry = { afterSeq: seq - changeCount, afterMark, lastSeq: seq, mark, changes };
  return { epoch, seq, flushedSeq, flushedMark, entries: [entry] };
}

/** One batch with all that MySQL lacks of these. Undefined if one is unknown, they do not follow on, or they are too large. */
export function joinSlices(slices: (OutboxSlice | undefined)[], stored?: Position): OutboxSlice | undefined {
  const [first] = slices;
  if (!first || !slices.every((slice): slice is OutboxSlice => slice?.epoch === first.epoch)) return undefined;
  const isStoredLater = stored?.epoch === first.epoch && stored.seq > first.flushedSeq;
  const [flushedSeq, flushedMark] = isStoredLater ? [stored.seq, stored.mark] : [first.flushedSeq, first.flushedMark];
  const entries = slices.flatMap((slice) => slice.entries).filter(({ lastSeq }) => lastSeq > flushedSeq);
  let [seq, mark, length] = [flushedSeq, flushedMark, 0];
  for (const entry of entries) {
    if (entry.afterSeq !== seq || entry.afterMark !== mark) return undefined;
    [seq, mark] = [entry.lastSeq, entry.mark];
    length += entry.changes.length;
  }
  const fits = seq - flushedSeq <= BATCH_CHANGES && length <= BATCH_LENGTH;
  return fits ? { epoch: first.epoch, seq, flushedSeq, flushedMark, entries } : undefined;
}
