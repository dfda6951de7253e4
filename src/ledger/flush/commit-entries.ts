import type { Database } from '../../database/database.js';
import { isRejectedData } from '../../database/mysql-errors.js';
import { executeAll, type Sql } from '../../database/session.js';
import { type Change, isKnown, parseChanges } from '../records/changes.js';
import { advanceLedgerSql, type LedgerRow, lockLedger, readLedger } from '../ledger-rows.js';
import type { OutboxEntry } from './outbox.js';
import { Parking } from './parked-changes.js';
import { stateAfter, statementsOf, writeChanges } from './write-changes.js';

// In UTF-8 that is still well under MariaDB's default packet of 16 MiB.
const MAX_LENGTH_AT_ONCE = 2 * 1024 * 1024;

interface Committed {
  ledger: Pick<LedgerRow, 'saleId' | 'state' | 'epoch' | 'seq' | 'mark'>;
  /** Without those that seemed to be committed already, whose numbers alone prove nothing. */
  entries: OutboxEntry[];
  changes: Change[];
  newlyParked: number;
  /** The commit has shown that none of the sale's changes is parked. */
  isWhole?: true;
}

/** Commits only at the current epoch, and only from the stored sequence number and mark on. Undefined if MySQL is elsewhere. */
export async function commitEntries(
  database: Database,
  saleId: string,
  epoch: number,
  entries: OutboxEntry[],
): Promise<Committed | undefined> {
  const committed = await commitAtOnce(database, saleId, epoch, entries);
  if (committed) return committed;
  const stored = await readLedger(database.reserved, saleId);
  if (stored?.epoch !== epoch) return undefined;
  const fresh = entriesAfter(stored, entries);
  if (fresh.length === 0) return { ledger: stored, entries: [], changes: [], newlyParked: 0 };
  // Another process has flushed the first of them.
  if (fresh.length < entries.length) return commitEntries(database, saleId, epoch, fresh);
  // The end of a sale can take long, and no payment waits for it.
  const staysOpen = stateAfter(changesOf(entries)) === 'open';
  return (staysOpen ? database.reserved : database).transaction((sql) => writeStepByStep(sql, saleId, epoch, entries));
}

/**
 * The usual case: the sale stays open, with nothing parked and no other flush in between. Otherwise it changes nothing.
 * Under load each round trip waits for a whole turn of the event loop, so this takes one and holds no lock over any.
 */
async function commitAtOnce(
  database: Database,
  saleId: string,
  epoch: number,
  entries: OutboxEntry[],
): Promise<Committed | undefined> {
  const changes = changesOf(entries);
  if (stateAfter(changes) !== 'open') return undefined;
  const writes = statementsOf(saleId, changes).map(({ text }) => text);
  if (writes.reduce((sum, { length }) => sum + length, 0) > MAX_LENGTH_AT_ONCE) return undefined;
  const from = { saleId, epoch, seq: entries[0]!.afterSeq, mark: entries[0]!.afterMark, parked: 0 };
  const { lastSeq: seq, mark } = entries.at(-1)!;
  try {
    await database.commitAtOnce([...advanceLedgerSql(from, { seq, mark }), ...writes]);
  } catch (error) {
    if (isRejectedData(error)) return undefined;
    throw error;
  }
  return { ledger: { saleId, epoch, seq, mark, state: 'open' }, entries, changes, newlyParked: 0, isWhole: true };
}

async function writeStepByStep(
  sql: Sql,
  saleId: string,
  epoch: number,
  entries: OutboxEntry[],
): Promise<Committed | undefined> {
  const stored = await lockLedger(sql, saleId);
  if (stored?.epoch !== epoch) return undefined;
  const fresh = entriesAfter(stored, entries);
  if (fresh.length === 0) return { ledger: stored, entries: [], changes: [], newlyParked: 0 };
  const { afterSeq, afterMark } = fresh[0]!;
  if (stored.state !== 'open' || stored.seq !== afterSeq || stored.mark !== afterMark) return undefined;

  const { lastSeq: seq, mark } = fresh.at(-1)!;
  const changes = changesOf(fresh);
  const parking = new Parking(sql, stored);
  await executeAll(sql, advanceLedgerSql(stored, { seq, mark }));
  await writeChanges(sql, saleId, changes, parking);
  const state = stateAfter(changes);
  return { ledger: { saleId, epoch, seq, mark, state }, entries: fresh, changes, newlyParked: parking.newlyParked };
}

function entriesAfter({ seq }: LedgerRow, entries: OutboxEntry[]): OutboxEntry[] {
  return entries.filter(({ lastSeq }) => lastSeq > seq);
}

function changesOf(entries: OutboxEntry[]): Change[] {
  const changes = parseChanges(entries.map(({ changes }) => changes).join('\n'));
  const unknown = changes.find((change) => !isKnown(change));
  // Flushing past it would drop it for good.
  if (unknown) throw new Error(`the outbox holds a change that this release does not know: ${unknown.tag}`);
  return changes;
}
