import { isRejectedData } from '../../database/mysql-errors.js';
import { executeAll, type Sql } from '../../database/session.js';
import type { LedgerRow } from '../ledger-rows.js';
import { PAYMENT } from '../records/payment-record.js';
import type { RecordKind } from '../records/record-kind.js';
import { copyMovementsSql } from './payment-movements.js';

// Past this, MySQL is rejecting everything. Flushes then fail, and the backlog's bound stops the sale.
const MAX_PARKED = 10_000;

export interface ParkedChange {
  kind: string;
  key: string;
  record: string;
  error: string;
}

export function parkedChanges(sql: Sql, saleId: string): Promise<ParkedChange[]> {
  return sql.query('SELECT kind, row_key AS `key`, line AS record, error FROM parked_changes WHERE sale_id = ?', [
    saleId,
  ]);
}

/** Writes rows for one transaction that holds a sale's ledger row, and parks those that MySQL rejects for their data. */
export class Parking {
  /** Counted in this transaction. */
  newlyParked = 0;

  constructor(
    private readonly sql: Sql,
    private readonly ledger: LedgerRow,
  ) {}

  /** A failed statement undoes only itself, so halving finds the bad rows while the rest are written. */
  async upsert(kind: RecordKind, records: string[]): Promise<void> {
    try {
      await this.sql.execute(kind.upsertSql(this.ledger.saleId, records));
      // A restore and the retry of a parked row come this way without a flush.
      if (kind.name === PAYMENT.name) await executeAll(this.sql, copyMovementsSql(records));
    } catch (error) {
      if (!isRejectedData(error)) throw error;
      if (records.length === 1) return this.park(kind, records[0]!, error as Error);
      await this.upsert(kind, records.slice(0, records.length >> 1));
      return this.upsert(kind, records.slice(records.length >> 1));
    }
    if (this.ledger.parked === 0) return;
    // A later change to a row makes its parked one obsolete.
    await this.sql.execute('DELETE FROM parked_changes WHERE sale_id = ? AND kind = ? AND row_key IN (?)', [
      this.ledger.saleId,
      kind.name,
      records.map((record) => kind.keyOf(record)),
    ]);
  }

  async recount(): Promise<void> {
    if (this.ledger.parked + this.newlyParked === 0) return;
    await this.sql.execute(
      'UPDATE ledgers SET parked = (SELECT COUNT(*) FROM parked_changes WHERE sale_id = ?) WHERE sale_id = ?',
      [this.ledger.saleId, this.ledger.saleId],
    );
  }

  private async park(kind: RecordKind, record: string, error: Error): Promise<void> {
    if (++this.newlyParked + this.ledger.parked > MAX_PARKED) throw error;
    await this.sql.execute('REPLACE INTO parked_changes (sale_id, kind, row_key, line, error) VALUES (?, ?, ?, ?, ?)', [
      this.ledger.saleId,
      kind.name,
      kind.keyOf(record),
      record,
      error.message.slice(0, 1000),
    ]);
  }
}
