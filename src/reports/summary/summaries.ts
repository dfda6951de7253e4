import { Injectable } from '@nestjs/common';
import type { SaleSummary } from '../../client/summary-resources.js';
import { Database } from '../../database/database.js';
import { FreshCache } from '../../runtime/fresh-cache.js';
import { isoTime } from '../../runtime/iso-time.js';
import { NO_SALE } from '../../sales/sales.js';
import { decodeBusiest } from './busiest.js';
import type { DemandRow } from './stored-demand.js';

const MAX_AGE_MS = 1000;
const MAX_CACHED = 100;
const SHOWN_BUSIEST = 20;
const WINNERS_TIMEOUT_MS = 30_000;

const DEMAND = `SELECT kind, name, requests, people, IF(kind = 'busiest', data, '') AS data
  FROM sale_demand WHERE sale_id = ? ORDER BY name`;
const ITEMS = `SELECT stock.sku, sold_out_at AS soldOutAt FROM stock JOIN sale_items USING (sale_id, sku)
  LEFT JOIN sale_sellouts s ON s.sale_id = stock.sale_id AND s.sku = IFNULL(stock_of, stock.sku)
  WHERE stock.sale_id = ? ORDER BY position`;
const WINNERS = `SELECT COUNT(*) AS count, SUM(has_lapsed) AS lapsed, SUM(is_from_line) AS fromLine FROM (
  SELECT MIN(lapsed IS TRUE AND status IN ('expired', 'cancelled')) AS has_lapsed, MIN(from_line IS TRUE) AS is_from_line
  FROM orders WHERE sale_id = ? GROUP BY buyer_id) AS winners`;

/** Joins the stored demand for a sale with its orders, from which the winners are counted exactly. */
@Injectable()
export class Summaries {
  private readonly readings = new FreshCache<SaleSummary>(MAX_AGE_MS, MAX_CACHED);

  constructor(private readonly database: Database) {}

  async of(saleId: string): Promise<SaleSummary> {
    return this.readings.get(saleId, () => this.read(saleId));
  }

  private async read(saleId: string): Promise<SaleSummary> {
    const { database } = this;
    if ((await database.query('SELECT 1 FROM sales WHERE sale_id = ?', [saleId])).length === 0) throw NO_SALE;
    const [demand, items, [won]] = await Promise.all([
      database.query<DemandRow>(DEMAND, [saleId]),
      database.query<{ sku: string; soldOutAt: string | null }>(ITEMS, [saleId]),
      database.query<Record<'count' | 'lapsed' | 'fromLine', string | null>>(WINNERS, [saleId], WINNERS_TIMEOUT_MS),
    ]);
    const rows = new Map(demand.map((row) => [`${row.kind} ${row.name}`, row]));
    const people = (kind: DemandRow['kind'], name = ''): number => Number(rows.get(`${kind} ${name}`)?.people ?? 0);
    const winners = Number(won?.count);
    // Two estimates from the same hashes err alike. So where everyone won, this is 0 and not an estimate's error.
    const turnedAway = Math.max(0, people('buyers') - people('winners') - Number(won?.fromLine));
    const buyers = winners + turnedAway;
    return {
      buyers,
      winners,
      turnedAway,
      lapsedWinners: Number(won?.lapsed),
      refusals: demand
        .filter(({ kind }) => kind === 'refusal')
        .map(({ name, requests }) => ({
          code: name,
          requests: Number(requests),
          buyers: Math.min(people('refusal', name), Number(requests), buyers),
        }))
        .sort((left, right) => right.requests - left.requests),
      items: items.map(({ sku, soldOutAt }) => ({
        sku,
        wantedBy: Math.min(people('item', sku), buyers),
        soldOutAt: soldOutAt === null ? null : isoTime(Number(soldOutAt)),
      })),
      busiest: decodeBusiest(rows.get('busiest ')?.data ?? '')
        .slice(0, SHOWN_BUSIEST)
        .map(([buyerId, requests]) => ({ buyerId, requests })),
    };
  }
}
