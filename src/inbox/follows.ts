import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { In, MoreThan, Repository } from 'typeorm';
import type { Follower } from '../client/resources.js';
import { Database } from '../database/database.js';
import { cursorOf, limitOf, type Page, pageOf, type PageQuery } from '../http/paging.js';
import { storedSale } from '../ledger/stored-moves.js';
import { RedisClock } from '../redis/redis-clock.js';
import { type SaleStatus, statusSql } from '../sales/sale-status.js';
import { NO_SALE } from '../sales/sales.js';
import { Follow } from './follow.entity.js';
import type { SaleMessage } from './message.entity.js';

const BUYERS_PER_QUERY = 1000;

/** Who follows which sale. */
@Injectable()
export class Follows {
  constructor(
    @InjectRepository(Follow) private readonly follows: Repository<Follow>,
    private readonly database: Database,
    private readonly clock: RedisClock,
  ) {}

  async add(saleId: string, buyerId: string): Promise<void> {
    const { created_at, status } = await this.visibleSale(saleId);
    const awaitsStart = status === 'scheduled' || status === 'paused';
    const follow = { saleId, saleCreatedAt: Number(created_at), buyerId, awaitsStart };
    // A repeat updates a part of the key, and so changes nothing.
    await this.follows.createQueryBuilder().insert().values(follow).orUpdate(['sale_id']).execute();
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

  async list(saleId: string, query: PageQuery): Promise<Page<Follower>> {
    const [afterId = ''] = cursorOf(query, (part) => typeof part === 'string');
    const sale = await storedSale(this.database, saleId);
    if (!sale) throw NO_SALE;
    const rows = await this.follows.find({
      where: { saleId, saleCreatedAt: sale.createdAt, buyerId: MoreThan(String(afterId)) },
      order: { buyerId: 'ASC' },
      take: limitOf(query) + 1,
    });
    return pageOf(
      rows.map(({ buyerId }) => ({ buyerId })),
      query,
      ({ buyerId }) => [buyerId],
    );
  }

  /** Those of `buyerIds` whose inbox holds a sale's message. */
  async readersOf({ saleId, saleCreatedAt, type }: SaleMessage, buyerIds: string[]): Promise<string[]> {
    const readers: string[] = [];
    if (!(await this.follows.existsBy({ saleId, saleCreatedAt }))) return readers;
    for (let at = 0; at < buyerIds.length; at += BUYERS_PER_QUERY) {
      const some = In(buyerIds.slice(at, at + BUYERS_PER_QUERY));
      for (const { buyerId, awaitsStart } of await this.follows.findBy({ saleId, saleCreatedAt, buyerId: some })) {
        if (awaitsStart || type !== 'sale.started') readers.push(buyerId);
      }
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
