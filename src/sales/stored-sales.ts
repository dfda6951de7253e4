import { Injectable } from '@nestjs/common';
import { Conditions } from '../database/conditions.js';
import { Database } from '../database/database.js';
import { isSlug } from '../http/validation/formats.js';
import { cursorOf, encodeCursor, limitOf, type Page, type PageQuery } from '../http/paging.js';
import { ITEM, SALE, STOCK } from '../ledger/records/records.js';
import { selectRecords, type Stored } from '../ledger/records/stored-records.js';
import { RedisClock } from '../redis/redis-clock.js';
import { joinItems, type SaleState } from './sale-state.js';
import { type SaleStatus, statusSql } from './sale-status.js';
import type { SalesQuery } from './sale.dto.js';

// A page ends early rather than hold more items than this.
const MAX_ITEMS_PER_PAGE = 10_000;

interface SaleRow {
  id: string;
  status: SaleStatus;
  record: string;
  itemCount: string;
  clockOffsetMs: string;
}

/** Sales as MySQL has them. For an open sale the counters follow Redis by a moment. */
@Injectable()
export class StoredSales {
  constructor(
    private readonly database: Database,
    private readonly clock: RedisClock,
  ) {}

  async one(saleId: string): Promise<SaleState | undefined> {
    const rows = await this.select(new Conditions().and('sales.sale_id = ?', saleId), '');
    return (await this.withItems(rows))[0];
  }

  async hasEntriesFor(saleId: string, skus: string[]): Promise<boolean> {
    const rows = await this.database.query(
      'SELECT 1 FROM line_entries WHERE sale_id = ? AND (sku IN (?) OR line_sku IN (?) OR draw_sku IN (?)) LIMIT 1',
      [saleId, skus, skus, skus],
    );
    return rows.length > 0;
  }

  newestFirst(query: SalesQuery): Promise<Page<SaleState>> {
    const [createdAt, id] = cursorOf(query, Number.isSafeInteger, isSlug);
    const where = new Conditions()
      .and(`${statusSql(this.clock.nowMs())} = ?`, query.status)
      .and(query.test === 'true' ? 'test' : 'test IS NOT TRUE')
      .and('created_at < ? OR (created_at = ? AND sales.sale_id < ?)', createdAt, createdAt, id);
    return this.page(query, where, 'created_at DESC, sales.sale_id DESC', 'createdAt');
  }

  /** The public sales that have not ended, and are no tests. */
  soonestFirst(query: PageQuery): Promise<Page<SaleState>> {
    const [startsAt, id] = cursorOf(query, Number.isSafeInteger, isSlug);
    const where = new Conditions()
      .and("visibility = 'public' AND test IS NOT TRUE AND ends_at > ?", this.clock.nowMs())
      .and(`${statusSql(this.clock.nowMs())} NOT IN ('ended', 'closed')`)
      .and('starts_at > ? OR (starts_at = ? AND sales.sale_id > ?)', startsAt, startsAt, id);
    return this.page(query, where, 'starts_at, sales.sale_id', 'startsAt');
  }

  private async page(
    query: PageQuery,
    where: Conditions,
    order: string,
    key: 'createdAt' | 'startsAt',
  ): Promise<Page<SaleState>> {
    const rows = await this.select(where, `ORDER BY ${order} LIMIT ${limitOf(query) + 1}`);
    let itemCount = 0;
    const shown = rows
      .slice(0, limitOf(query))
      .filter((row) => (itemCount += Number(row.itemCount)) <= MAX_ITEMS_PER_PAGE);
    const data = await this.withItems(shown);
    const last = rows.length > shown.length ? data.at(-1) : undefined;
    return { data, nextCursor: last ? encodeCursor(last.sale[key], last.id) : null };
  }

  private select(where: Conditions, rest: string): Promise<SaleRow[]> {
    return this.database.query<SaleRow>(
      `SELECT sales.sale_id AS id, ${statusSql(this.clock.nowMs())} AS status, ${SALE.recordSql()} AS record,
         clock_offset_ms AS clockOffsetMs,
         (SELECT COUNT(*) FROM stock WHERE stock.sale_id = sales.sale_id) AS itemCount
       FROM sales JOIN ledgers ON ledgers.sale_id = sales.sale_id WHERE ${where.sql} ${rest}`,
      where.values,
    );
  }

  private async withItems(rows: SaleRow[]): Promise<SaleState[]> {
    if (rows.length === 0) return [];
    const ids = [rows.map(({ id }) => id)];
    const [texts, stock] = await Promise.all([
      selectRecords(this.database, ITEM, 'sale_id IN (?)', ids).then(bySale),
      selectRecords(this.database, STOCK, 'sale_id IN (?)', ids).then(bySale),
    ]);
    return rows.map(({ id, status, record, clockOffsetMs }) => ({
      id,
      status,
      nowMs: this.clock.nowMs() + Number(clockOffsetMs),
      sale: SALE.decode(record),
      items: joinItems(texts.get(id) ?? [], stock.get(id) ?? []),
    }));
  }
}

function bySale<T>(rows: Stored<T>[]): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const { saleId, record } of rows) {
    if (!groups.has(saleId)) groups.set(saleId, []);
    groups.get(saleId)!.push(record);
  }
  return groups;
}
