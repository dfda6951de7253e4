import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import type { Buyer } from '../client/resources.js';
import { Database } from '../database/database.js';
import type { Sql } from '../database/session.js';
import { Problem } from '../http/problems/problem.js';
import { OrderMessages } from '../inbox/order-messages.js';
import { Flusher } from '../ledger/flush/flusher.js';
import { lockLedger } from '../ledger/ledger-rows.js';
import { Ledger } from '../ledger/ledger.js';
import { OpenSales } from '../ledger/open-sales.js';
import { bitOf, type Change, ENTRY_LOST, kindOf } from '../ledger/records/changes.js';
import { ORDER, type OrderRecord } from '../ledger/records/records.js';
import { saleScript } from '../ledger/sale-script.js';
import { selectRecords } from '../ledger/records/stored-records.js';
import { eraseFromDemand } from '../reports/summary/stored-demand.js';
import { Invitations } from '../people/invitations.js';
import { eraseFromActivity } from './buyer-activity.js';
import { inPages, inSteps, ROWS_PER_STEP } from './steps.js';
import { rewriteEvents } from './stored-events.js';

const SALES_AT_ONCE = 8;
const HAS_BUYER = saleScript(import.meta.url, 'has-buyer');

// Entries have no index by buyer, so each sale is asked.
const ENTRIES = 'ledgers STRAIGHT_JOIN line_entries e ON e.sale_id = ledgers.sale_id';

/** Gives a buyer's records a random name, and deletes what is of use to nobody else. */
@Injectable()
export class BuyerErasure {
  constructor(
    private readonly database: Database,
    private readonly ledger: Ledger,
    private readonly openSales: OpenSales,
    private readonly flusher: Flusher,
    private readonly invitations: Invitations,
  ) {}

  async preview(buyerId: string): Promise<Buyer> {
    const count = async (rows: string): Promise<number> =>
      Number(
        (await this.database.query<{ count: string }>(`SELECT COUNT(*) AS count FROM ${rows}`, [buyerId]))[0]?.count,
      );
    return {
      buyerId,
      openSaleIds: await this.openSalesOf(buyerId),
      orders: await count('orders WHERE buyer_id = ?'),
      entries: await count(`${ENTRIES} WHERE buyer_id = ?`),
      messages: await count('buyer_messages WHERE buyer_id = ?'),
      follows: await count('follows WHERE buyer_id = ?'),
      banned: (await count('bans WHERE id = ? AND size > 0')) > 0,
    };
  }

  /** Safe to repeat. The new name is stored until the end, so a repeat finds the work that was cut short. */
  async erase(buyerId: string): Promise<void> {
    const open = await this.openSalesOf(buyerId);
    if (open.length > 0) {
      const named = open.slice(0, 10).join(', ');
      throw new Problem(
        'invalid_state',
        `The buyer has an order or an entry in a sale that has not closed: ${named}.`,
      ).coded('buyer_in_open_sales', { sales: named });
    }
    await this.finish(buyerId, await this.newNameOf(buyerId));
  }

  /** Finishes one erasure that was cut short, and says whether there was one. */
  async finishOne(): Promise<boolean> {
    const [begun] = await this.database.query<{ buyer_id: string; name: string }>(
      'SELECT buyer_id, name FROM erasures LIMIT 1',
    );
    if (begun) await this.finish(begun.buyer_id, begun.name);
    return begun !== undefined;
  }

  private async finish(buyerId: string, name: string): Promise<void> {
    const { database } = this;
    for (const saleId of await this.salesOf([buyerId, name])) {
      // The rows go first, since a refund would copy the old name from them into a new event.
      if (!(await this.renameRows(saleId, buyerId, name))) continue;
      await rewriteEvents(database, saleId, `\t${buyerId}\t`, (event) => erasedEvent(event, buyerId, name));
    }
    await new OrderMessages(database).catchUp();
    for (const table of ['buyer_messages', 'follows']) {
      const statement = `DELETE FROM ${table} WHERE buyer_id IN (?) LIMIT ${ROWS_PER_STEP}`;
      await inSteps(async () => (await database.execute(statement, [[buyerId, name]])).affectedRows === ROWS_PER_STEP);
    }
    await this.invitations.removeBuyer(buyerId);
    await eraseFromActivity(database, buyerId, name);
    await eraseFromDemand(database, buyerId, name);
    // A lifted ban leaves its row for the processes to learn from, which they had when the lift was answered.
    await database.execute('DELETE FROM bans WHERE id = ? AND size = 0', [buyerId]);
    await database.execute('UPDATE bans SET reason = NULL WHERE id = ?', [buyerId]);
    await database.execute('DELETE FROM erasures WHERE buyer_id = ?', [buyerId]);
  }

  /** Redis is asked, since MySQL may not have the order yet, or may have parked it. Closed sales leave Redis on the way. */
  private async openSalesOf(buyerId: string): Promise<string[]> {
    const saleIds = await pLimit(SALES_AT_ONCE).map(await this.openSales.list(), async (ledger) => {
      if (ledger.state !== 'open') return this.flusher.evict(ledger).then(() => []);
      return (await this.ledger.run(ledger.saleId, HAS_BUYER, [buyerId]))?.values[0] ? [ledger.saleId] : [];
    });
    return saleIds.flat().sort();
  }

  private async newNameOf(buyerId: string): Promise<string> {
    return this.database.transaction(async (sql) => {
      await sql.execute('INSERT INTO erasures (buyer_id, name) VALUES (?, ?) ON DUPLICATE KEY UPDATE name = name', [
        buyerId,
        `erased-${randomBytes(16).toString('hex')}`,
      ]);
      return (await sql.query<{ name: string }>('SELECT name FROM erasures WHERE buyer_id = ?', [buyerId]))[0]!.name;
    });
  }

  /** A sale that was deleted without an order leaves events of lost entries, so those with one before any order count too. */
  private async salesOf(names: string[]): Promise<string[]> {
    const rows = await this.database.query<{ sale_id: string }>(
      `SELECT sale_id FROM orders WHERE buyer_id IN (?)
       UNION SELECT e.sale_id FROM ${ENTRIES} WHERE buyer_id IN (?)
       UNION SELECT sale_id FROM ledgers WHERE 0 = (
         SELECT b.types & ? FROM event_batches b FORCE INDEX (by_sale)
         WHERE b.sale_id = ledgers.sale_id AND b.types & ? ORDER BY b.last_id LIMIT 1)`,
      [names, names, bitOf('order.created'), bitOf('order.created') | bitOf(ENTRY_LOST)],
    );
    return rows.map(({ sale_id }) => sale_id);
  }

  /** False if the buyer has come to this open sale since the look at Redis. That is new, and stays. */
  private async renameRows(saleId: string, buyerId: string, name: string): Promise<boolean> {
    let isNew = false;
    await inPages<bigint>(ROWS_PER_STEP, (lastId = 0n) =>
      this.database.transaction(async (sql) => {
        const ledger = await lockLedger(sql, saleId);
        const where = `sale_id = ? AND buyer_id = ? AND id > ? ORDER BY id LIMIT ${ROWS_PER_STEP}`;
        const orders = await selectRecords(sql, ORDER, where, [saleId, buyerId, lastId], 'FORCE INDEX (by_buyer)');
        if (ledger?.state === 'open') {
          isNew = orders.length > 0;
          return [];
        }
        const records = orders.map(({ record }) => ORDER.encode(erasedOrder(record, name)));
        if (records.length > 0) await sql.execute(ORDER.upsertSql(saleId, records));
        await eraseEntry(sql, saleId, buyerId, name);
        await erasePerson(sql, saleId, buyerId, name);
        return orders.map(({ record }) => BigInt(record.id));
      }),
    );
    return !isNew;
  }
}

/** The published draw must not change, so the rank moves to a table in which nothing else is known of it. */
async function eraseEntry(sql: Sql, saleId: string, buyerId: string, name: string): Promise<void> {
  await sql.execute(
    `INSERT IGNORE INTO erased_ranks SELECT sale_id, draw_sku, draw_rank FROM line_entries
     WHERE sale_id = ? AND buyer_id = ? AND draw_rank IS NOT NULL`,
    [saleId, buyerId],
  );
  await sql.execute(
    `UPDATE line_entries SET buyer_id = ?, salt = NULL, place = '', draw_sku = NULL, draw_rank = NULL
     WHERE sale_id = ? AND buyer_id = ?`,
    [name, saleId, buyerId],
  );
}

/** Their code stays used, by the new name. */
async function erasePerson(sql: Sql, saleId: string, buyerId: string, name: string): Promise<void> {
  await sql.execute('UPDATE people SET buyer_id = ?, digests = NULL WHERE sale_id = ? AND buyer_id = ?', [
    name,
    saleId,
    buyerId,
  ]);
}

/** A shop may make its idempotency keys of the buyer's id. */
function erasedOrder(order: OrderRecord, name: string): OrderRecord {
  return {
    ...order,
    buyerId: name,
    metadata: {},
    metadataDigest: null,
    retryKey: null,
    cancelReason: null,
    checkoutReference: null,
  };
}

function erasedEvent(event: Change, buyerId: string, name: string): string {
  const { tag, record } = event;
  if (tag === ENTRY_LOST) return record.startsWith(`${buyerId}\t`) ? name + record.slice(buyerId.length) : record;
  const order = kindOf(event)?.name === ORDER.name ? ORDER.decode(record) : undefined;
  return order?.buyerId === buyerId ? ORDER.encode(erasedOrder(order, name)) : record;
}
