import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import type { SaleDeletion } from '../client/resources.js';
import { Database } from '../database/database.js';
import type { Sql } from '../database/session.js';
import { Problem } from '../http/problems/problem.js';
import { OrderMessages } from '../inbox/order-messages.js';
import { Flusher } from '../ledger/flush/flusher.js';
import { lockLedger } from '../ledger/ledger-rows.js';
import { bitOf } from '../ledger/records/changes.js';
import { HAS_STATUS_SQL } from '../ledger/records/payment-sql.js';
import { deleteSaleRows } from './sale-rows.js';
import { SCAN_TIMEOUT_MS } from './steps.js';
import { GOES_WITH_SALE } from './stored-events.js';

// Processes write their counts of refusals and of the shop's purchases once a second.
const LAST_WRITES_MS = 1500;

/**
 * Removes a closed sale with all that it made. Its row in `sales` goes first, which hides it, and its ledger's goes
 * last, which frees its id. So a ledger without a sale is a removal that was cut short, and anyone may finish it.
 */
@Injectable()
export class SaleRemoval {
  constructor(
    private readonly database: Database,
    private readonly flusher: Flusher,
  ) {}

  /** Oldest first, after those whose removal was cut short. */
  async closedBefore(timeMs: number): Promise<string[]> {
    const closed = await this.database.query<{ sale_id: string }>(
      `SELECT sale_id FROM ledgers JOIN sales USING (sale_id) WHERE state = 'closed' AND IFNULL(ended_at, ends_at) < ?
       ORDER BY IFNULL(ended_at, ends_at), sale_id`,
      [timeMs],
    );
    const saleIds = await this.unfinished();
    for (const { sale_id } of closed) if ((await this.closedAtMs(sale_id)) < timeMs) saleIds.push(sale_id);
    return saleIds;
  }

  async unfinished(): Promise<string[]> {
    const rows = await this.database.query<{ sale_id: string }>(
      "SELECT sale_id FROM ledgers LEFT JOIN sales USING (sale_id) WHERE state = 'closed' AND created_at IS NULL",
    );
    return rows.map(({ sale_id }) => sale_id);
  }

  async contentsOf(saleId: string): Promise<Omit<SaleDeletion, 'refusal'>> {
    const count = (table: string): Promise<number> => countRows(this.database, table, saleId);
    return { orders: await count('orders'), payments: await count('payments'), entries: await count('line_entries') };
  }

  /** Why the sale has to be kept, if it has. Test money never counts. */
  async refusalOf(saleId: string, sql: Sql = this.database): Promise<Problem | null> {
    const [sale] = await sql.query<{ test: unknown }>('SELECT test FROM sales WHERE sale_id = ?', [saleId]);
    if (!sale) return null;
    const isTest = Number(sale.test) === 1;
    const owed = isTest ? `NOT ${HAS_STATUS_SQL.refunded}` : HAS_STATUS_SQL.refund_due;
    const count = await countRows(sql, 'payments', saleId, `test IS NOT TRUE AND ${owed}`);
    if (count === 0) return null;
    if (!isTest) return new Problem('invalid_state', `The sale has refunds due: ${count}.`);
    return new Problem(
      'invalid_state',
      `The sale holds money from a provider's live mode. Payments to refund first: ${count}.`,
    ).coded('holds_live_money', { count });
  }

  /** Throws the refusal as a `Problem`, and has then changed nothing. */
  async remove(saleId: string): Promise<void> {
    const ledger = await this.database.transaction(async (sql) => {
      const locked = await lockLedger(sql, saleId);
      if (locked?.state !== 'closed') return undefined;
      const refusal = await this.refusalOf(saleId, sql);
      if (refusal) throw refusal;
      await sql.execute('DELETE FROM sales WHERE sale_id = ?', [saleId]);
      return locked;
    });
    if (!ledger) return;
    await this.flusher.evict(ledger);
    const closedAtMs = await this.closedAtMs(saleId);
    await sleep(Math.min(Math.max(closedAtMs + LAST_WRITES_MS - Date.now(), 0), LAST_WRITES_MS));
    await new OrderMessages(this.database).catchUp();
    do await deleteSaleRows(this.database, saleId);
    while (!(await this.deleteLedger(saleId)));
  }

  /** False if a payment or a refund has come meanwhile. Each makes an event. */
  private deleteLedger(saleId: string): Promise<boolean> {
    return this.database.transaction(async (sql) => {
      await lockLedger(sql, saleId);
      if ((await countRows(sql, 'event_batches', saleId, GOES_WITH_SALE)) > 0) return false;
      if ((await countRows(sql, 'payments', saleId)) > 0) return false;
      await sql.execute('DELETE FROM ledgers WHERE sale_id = ?', [saleId]);
      return true;
    });
  }

  /** Only the `sale.closed` event has the time, and it is the last of its batch. */
  private async closedAtMs(saleId: string): Promise<number> {
    const [batch] = await this.database.query<{ event: string }>(
      `SELECT LEFT(SUBSTRING_INDEX(changes, '\\n', -1), 40) AS event FROM event_batches FORCE INDEX (by_sale)
       WHERE sale_id = ? AND types & ? ORDER BY last_id DESC LIMIT 1`,
      [saleId, bitOf('sale.closed')],
      SCAN_TIMEOUT_MS,
    );
    return Number(batch?.event.split('\t')[1] ?? 0);
  }
}

async function countRows(sql: Sql, table: string, saleId: string, condition = 'TRUE'): Promise<number> {
  const statement = `SELECT COUNT(*) AS count FROM ${table} WHERE sale_id = ? AND ${condition}`;
  const [row] = await sql.query<{ count: string }>(statement, [saleId], SCAN_TIMEOUT_MS);
  return Number(row?.count);
}
