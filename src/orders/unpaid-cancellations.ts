import { createHash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Database } from '../database/database.js';
import { Problem } from '../http/problems/problem.js';
import { Ledger } from '../ledger/ledger.js';
import { saleScript } from '../ledger/sale-script.js';
import { Sales } from '../sales/sales.js';
import { Gate } from './purchase/gate.js';

const CANCEL_UNPAID = saleScript(import.meta.url, 'cancel-unpaid');
const SCAN_TIMEOUT_MS = 120_000;

const KEY_REUSED = new Problem('idempotency_conflict', 'This key was used with another reason or SKU.').coded(
  'cancellation_request_reused',
);

interface Request {
  reason: string;
  sku?: string;
}

interface Cancellation extends Request {
  saleId: string;
  /** By the sale's clock. Orders made after it are left. */
  askedAtMs: number;
}

interface KeyRow {
  request_digest: string;
  asked_at: string;
  /** Null until a call with this key has finished. */
  cancelled: string | null;
}

/** Cancels all unpaid orders of a sale or an item. */
@Injectable()
export class UnpaidCancellations {
  constructor(
    private readonly ledger: Ledger,
    private readonly database: Database,
    private readonly gate: Gate,
    private readonly sales: Sales,
  ) {}

  /** All calls with one `retryKey` work on the orders that the first one found, and give one count. */
  async cancel(
    saleId: string,
    { reason, sku }: Request,
    retryKey?: string,
  ): Promise<{ cancelled: number; isReplay: boolean }> {
    const { items, nowMs } = await this.sales.get(saleId);
    if (sku !== undefined && !items.some((item) => item.sku === sku)) throw Problem.notFound('item');
    const asked = { saleId, reason, sku, askedAtMs: nowMs };
    if (retryKey === undefined) return { cancelled: await this.cancelInSteps(asked), isReplay: false };

    const row = await this.rowOf(retryKey, asked);
    if (row.cancelled !== null) return { cancelled: Number(row.cancelled), isReplay: true };
    const first = { ...asked, askedAtMs: Number(row.asked_at) };
    await this.cancelInSteps(first);
    const cancelled = await this.countStored(first);
    const finish = 'UPDATE unpaid_cancellations SET cancelled = ? WHERE sale_id = ? AND retry_key = ?';
    await this.database.execute(finish, [cancelled, saleId, retryKey]);
    return { cancelled, isReplay: false };
  }

  private async rowOf(retryKey: string, { saleId, reason, sku, askedAtMs }: Cancellation): Promise<KeyRow> {
    const digest = createHash('sha256')
      .update(JSON.stringify([reason, sku]))
      .digest('hex');
    await this.database.execute(
      'INSERT IGNORE INTO unpaid_cancellations (sale_id, retry_key, request_digest, asked_at) VALUES (?, ?, ?, ?)',
      [saleId, retryKey, digest, askedAtMs],
    );
    const [row] = await this.database.query<KeyRow>(
      'SELECT request_digest, asked_at, cancelled FROM unpaid_cancellations WHERE sale_id = ? AND retry_key = ?',
      [saleId, retryKey],
    );
    if (row?.request_digest !== digest) throw KEY_REUSED;
    return row;
  }

  /** Counts the orders that it cancelled. Each step waits for MySQL, since a rebuild would undo one that only Redis has. */
  private async cancelInSteps({ saleId, reason, sku, askedAtMs }: Cancellation): Promise<number> {
    let cancelled = 0;
    for (let cursor = '0', epoch = 0; cursor !== '';) {
      const args = [cursor, epoch, askedAtMs, sku ?? '', JSON.stringify(reason)];
      const answer = await this.ledger.run(saleId, CANCEL_UNPAID, args);
      // A sale closes only once it has no unpaid order.
      if (!answer) break;
      this.gate.noteChange(saleId);
      await this.ledger.untilStored(answer);
      cancelled += answer.changeCount;
      [cursor, epoch] = [answer.values[0]!, answer.epoch];
    }
    return cancelled;
  }

  /** A call that was cut short may have cancelled orders that it never counted, so the orders themselves are asked. */
  private async countStored({ saleId, reason, sku, askedAtMs }: Cancellation): Promise<number> {
    const ofItem = 'AND (sku = ? OR cart_id IN (SELECT cart_id FROM orders WHERE sale_id = ? AND sku = ?))';
    const [row] = await this.database.query<{ count: string }>(
      `SELECT COUNT(*) AS count FROM orders WHERE sale_id = ? AND created_at <= ? AND cancelled_at >= ?
         AND CAST(cancel_reason AS BINARY) = CAST(? AS BINARY) ${sku === undefined ? '' : ofItem}`,
      [saleId, askedAtMs, askedAtMs, JSON.stringify(reason), ...(sku === undefined ? [] : [sku, saleId, sku])],
      SCAN_TIMEOUT_MS,
    );
    return Number(row!.count);
  }
}
