import { isRejectedData } from '../database/mysql-errors.js';
import type { Sql } from '../database/session.js';
import type { LedgerRow } from './ledger-rows.js';
import type { RecordKind } from './record-kind.js';

// Past this, MySQL is rejecting everything. Flushes then fail, and the backlog's bound stops the sale.
const MAX_PARKED = 10_000;

export interface ParkedChange {
  kind: string;
  key: string;
  line: string;
  error: string;
}

export function parkedChanges(sql: Sql, saleId: string): Promise<ParkedChange[]> {
  return sql.query('SELECT kind, row_key AS `key`, line, error FROM parked_changes WHERE sale_id = ?', [saleId]);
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
  async upsert(kind: RecordKind, lines: string[]): Promise<void> {
    try {
      await this.sql.execute(kind.upsertSql(this.ledger.saleId, lines));
    } catch (error) {
      if (!isRejectedData(error)) throw error;
      if (lines.length === 1) return this.park(kind, lines[0]!, error as Error);
      await this.upsert(kind, lines.slice(0, lines.length >> 1));
      return this.upsert(kind, lines.slice(lines.length >> 1));
    }
    if (this.ledger.parked > 0)
      await this.forget(
        kind,
        lines.map((line) => kind.keyOf(line)),
      );
  }

  /** A later change to a row makes its parked one obsolete. */
  async forget(kind: RecordKind, keys: string[]): Promise<void> {
    await this.sql.execute('DELETE FROM parked_changes WHERE sale_id = ? AND kind = ? AND row_key IN (?)', [
      this.ledger.saleId,
      kind.name,
      keys,
    ]);
  }

  async recount(): Promise<void> {
    if (this.ledger.parked + this.newlyParked === 0) return;
    await this.sql.execute(
      'UPDATE ledgers SET parked = (SELECT COUNT(*) FROM parked_changes WHERE sale_id = ?) WHERE sale_id = ?',
      [this.ledger.saleId, this.ledger.saleId],
    );
  }

  private async park(kind: RecordKind, line: string, error: Error): Promise<void> {
    if (++this.newlyParked + this.ledger.parked > MAX_PARKED) throw error;
    await this.sql.execute('REPLACE INTO parked_changes (sale_id, kind, row_key, line, error) VALUES (?, ?, ?, ?, ?)', [
      this.ledger.saleId,
      kind.name,
      kind.keyOf(line),
      line,
      error.message.slice(0, 1000),
    ]);
  }
}
