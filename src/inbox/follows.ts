import { Injectable } from '@nestjs/common';
import { Database } from '../database/database.js';
import { RedisClock } from '../redis/redis-clock.js';
import { type SaleStatus, statusSql } from '../sales/sale-status.js';
import { NO_SALE } from '../sales/sales.js';
import type { MessageRow } from './messages.js';

const BUYERS_PER_QUERY = 1000;

/** Who follows which sale. */
@Injectable()
export class Follows {
  constructor(
    private readonly database: Database,
    private readonly clock: RedisClock,
  ) {}

  async add(saleId: string, buyerId: string): Promise<void> {
    const { created_at, status } = await this.visibleSale(saleId);
    await this.database.execute(
      `INSERT INTO follows (sale_id, sale_created_at, buyer_id, awaits_start) VALUES (?)
       ON DUPLICATE KEY UPDATE sale_id = sale_id`,
      [[saleId, Number(created_at), buyerId, status === 'scheduled' || status === 'paused']],
    );
  }

  /** A follower can also leave a sale that has been hidden since. */
  async remove(saleId: string, buyerId: string): Promise<void> {
    const { affectedRows } = await this.database.execute(
      `DELETE FROM follows
       WHERE sale_id = ? AND sale_created_at = (SELECT created_at FROM sales WHERE sale_id = ?) AND buyer_id = ?`,
      [saleId, saleId, buyerId],
    );
    if (affectedRows === 0) await this.visibleSale(saleId);
  }

  /** Those of `buyerIds` whose inbox holds a sale's message. */
  async readersOf(message: MessageRow & { sale_created_at: string }, buyerIds: string[]): Promise<string[]> {
    const readers: string[] = [];
    const sale = [message.sale_id, Number(message.sale_created_at)];
    const ofSale = 'FROM follows WHERE sale_id = ? AND sale_created_at = ?';
    if ((await this.database.query(`SELECT 1 ${ofSale} LIMIT 1`, sale)).length === 0) return readers;
    for (let at = 0; at < buyerIds.length; at += BUYERS_PER_QUERY) {
      const rows = await this.database.query<{ buyer_id: string }>(
        `SELECT buyer_id ${ofSale} AND buyer_id IN (?) AND (awaits_start OR ?)`,
        [...sale, buyerIds.slice(at, at + BUYERS_PER_QUERY), message.type !== 'sale.started'],
      );
      readers.push(...rows.map(({ buyer_id }) => buyer_id));
    }
    return readers;
  }

  private async visibleSale(saleId: string): Promise<{ created_at: string; status: SaleStatus }> {
    const [sale] = await this.database.query<{ created_at: string; status: SaleStatus }>(
      `SELECT created_at, ${statusSql(this.clock.nowMs())} AS status FROM sales JOIN ledgers USING (sale_id)
       WHERE sale_id = ? AND visibility <> 'hidden'`,
      [saleId],
    );
    if (!sale) throw NO_SALE;
    return sale;
  }
}
