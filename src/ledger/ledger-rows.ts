import { quoted } from '../database/escape.js';
import { assertRowCountSql, type Sql } from '../database/session.js';

/**
 * A point in a sale's history. A Redis that has lost writes uses sequence numbers again, even within an epoch, so each
 * entry of the outbox has a mark that no other history gives it. Before the first entry the mark is ''.
 */
export interface Position {
  epoch: number;
  seq: number;
  mark: string;
}

/** MySQL's word on a sale: which epoch may flush, and how far the flushes have come. */
export interface LedgerRow extends Position {
  saleId: string;
  state: 'open' | 'closed' | 'deleted';
  /** The epoch of the last flush. */
  flushedEpoch: number;
  /** How many changes MySQL has rejected. */
  parked: number;
  /** 0 unless a test has moved the sale's clock. */
  clockOffsetMs: number;
}

type Bigints = 'epoch' | 'flushedEpoch' | 'seq' | 'clockOffsetMs';
type Columns = Omit<LedgerRow, Bigints> & Record<Bigints, string>;

const SELECT = `SELECT sale_id AS saleId, state, epoch, last_flush_epoch AS flushedEpoch, seq, history_mark AS mark,
  parked, clock_offset_ms AS clockOffsetMs FROM ledgers`;
const READ_TIMEOUT_MS = 5000;

function rowOf({ epoch, flushedEpoch, seq, clockOffsetMs, ...row }: Columns): LedgerRow {
  return {
    ...row,
    epoch: Number(epoch),
    flushedEpoch: Number(flushedEpoch),
    seq: Number(seq),
    clockOffsetMs: Number(clockOffsetMs),
  };
}

export async function readLedger(sql: Sql, saleId: string): Promise<LedgerRow | undefined> {
  return (await sql.query<Columns>(`${SELECT} WHERE sale_id = ?`, [saleId], READ_TIMEOUT_MS)).map(rowOf)[0];
}

/** A sale that MySQL has never heard of counts as deleted. */
export async function readStates(sql: Sql, saleIds: string[]): Promise<LedgerRow['state'][]> {
  const rows = await sql.query<Pick<LedgerRow, 'saleId' | 'state'>>(
    'SELECT sale_id AS saleId, state FROM ledgers WHERE sale_id IN (?)',
    [saleIds],
    READ_TIMEOUT_MS,
  );
  const states = new Map(rows.map(({ saleId, state }) => [saleId, state]));
  return saleIds.map((saleId) => states.get(saleId) ?? 'deleted');
}

/** Every transaction that writes a sale's rows takes this lock first. */
export async function lockLedger(sql: Sql, saleId: string): Promise<LedgerRow | undefined> {
  return (await sql.query<Columns>(`${SELECT} WHERE sale_id = ? FOR UPDATE`, [saleId])).map(rowOf)[0];
}

/** Locks the row and moves it on. Fails as rejected data unless the sale is open and its row stands just as in `from`. */
export function advanceLedgerSql(
  from: Position & Pick<LedgerRow, 'saleId' | 'parked'>,
  to: Pick<Position, 'seq' | 'mark'>,
): string[] {
  return [
    `UPDATE ledgers SET seq = ${to.seq}, history_mark = ${quoted(to.mark)}, last_flush_epoch = epoch
     WHERE sale_id = ${quoted(from.saleId)} AND state = 'open' AND epoch = ${from.epoch} AND seq = ${from.seq}
       AND parked = ${from.parked} AND history_mark = ${quoted(from.mark)}`,
    assertRowCountSql(1),
  ];
}

/** The open sales, and the closed ones whose keys may still be in Redis. */
export async function ledgersInRedis(sql: Sql): Promise<LedgerRow[]> {
  return (await sql.query<Columns>(`${SELECT} WHERE in_redis = TRUE`, [], READ_TIMEOUT_MS)).map(rowOf);
}

/**
 * False if the id is taken. A first epoch is the time, so that keys which an earlier sale or an earlier database left
 * under this id are older than the new sale's last flush, and are never kept.
 */
export async function openLedger(sql: Sql, saleId: string): Promise<boolean> {
  await sql.execute(
    `INSERT INTO ledgers (sale_id, state, epoch, last_flush_epoch, seq, in_redis) VALUES (?, 'deleted', 0, 0, 0, FALSE)
     ON DUPLICATE KEY UPDATE sale_id = sale_id`,
    [saleId],
  );
  const { affectedRows } = await sql.execute(
    `UPDATE ledgers SET epoch = GREATEST(epoch + 1, FLOOR(UNIX_TIMESTAMP(NOW(3)) * 1000)), last_flush_epoch = epoch,
       seq = 0, history_mark = '', parked = 0, in_redis = TRUE, state = 'open'
     WHERE sale_id = ? AND state = 'deleted'`,
    [saleId],
  );
  return affectedRows === 1;
}
