import type { Database } from '../../database/database.js';
import { isRejectedData } from '../../database/mysql-errors.js';
import { executeAll } from '../../database/session.js';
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
  const changes = changesOf(entries);
  const from = { saleId, epoch, seq: entries[0]!.afterSeq, mark: entries[0]!.afterMark, parked: 0 };
  const to = { saleId, epoch, seq: entries.at(-1)!.lastSeq, mark: entries.at(-1)!.mark, state: stateAfter(changes) };
  if (to.state === 'open' && (await commitAtOnce(database, advanceLedgerSql(from, to), saleId, changes))) {
    return { ledger: to, entries, changes, newlyParked: 0, isWhole: true };
  }

  const stored = await readLedger(database.reserved, saleId);
  if (stored?.epoch !== epoch) return undefined;
  const fresh = entries.filter(({ lastSeq }) => lastSeq > stored.seq);
  if (fresh.length === 0) return { ledger: stored, entries: [], changes: [], newlyParked: 0 };
  // Another process has flushed the first of them.
  if (fresh.length < entries.length) return commitEntries(database, saleId, epoch, fresh);
  if (stored.state !== 'open' || stored.seq !== from.seq || stored.mark !== from.mark) return undefined;

  // The end of a sale can take long, and no payment waits for it.
  const committed = await (to.state === 'open' ? database.reserved : database).transaction(async (sql) => {
    const locked = await lockLedger(sql, saleId);
    if (locked?.epoch !== epoch || locked.seq !== from.seq || locked.mark !== from.mark) return undefined;
    const parking = new Parking(sql, locked);
    await executeAll(sql, advanceLedgerSql(locked, to));
    await writeChanges(sql, saleId, changes, parking);
    return { ledger: to, entries, changes, newlyParked: parking.newlyParked };
  });
  // If the row moved before it was locked, it is looked at anew.
  return committed ?? commitEntries(database, saleId, epoch, entries);
}

/**
 * The usual case: nothing is parked or rejected, and no other flush came in between. Otherwise it changes nothing.
 * Under load each round trip waits for a whole turn of the event loop, so this takes one and holds no lock over any.
 */
async function commitAtOnce(
  database: Database,
  advance: string[],
  saleId: string,
  changes: Change[],
): Promise<boolean> {
  const statements = [...advance, ...statementsOf(saleId, changes).map(({ text }) => text)];
  if (statements.reduce((sum, { length }) => sum + length, 0) > MAX_LENGTH_AT_ONCE) return false;
  try {
    await database.commitAtOnce(statements);
    return true;
  } catch (error) {
    if (isRejectedData(error)) return false;
    throw error;
  }
}

function changesOf(entries: OutboxEntry[]): Change[] {
  const changes = parseChanges(entries.map(({ changes }) => changes).join('\n'));
  const unknown = changes.find((change) => !isKnown(change));
  // Flushing past it would drop it for good.
  if (unknown) throw new Error(`the outbox holds a change that this release does not know: ${unknown.tag}`);
  return changes;
}
