import { Injectable } from '@nestjs/common';
import type { Draw } from '../client/resources.js';
import { Conditions } from '../database/conditions.js';
import { Database } from '../database/database.js';
import { isName, MAX_SKU_LENGTH } from '../http/validation/formats.js';
import { cursorOf, limitOf, pageOf, type PageQuery } from '../http/paging.js';
import { Problem } from '../http/problems/problem.js';
import * as schema from '../http/schemas.js';
import { Ledger } from '../ledger/ledger.js';
import { LEASE_MS } from '../ledger/sale-script.js';
import { RedisClock } from '../redis/redis-clock.js';
import { FreshCache } from '../runtime/fresh-cache.js';
import { Slots } from '../runtime/slots.js';
import { hasStarted } from '../sales/sale-status.js';
import { NO_SALE, Sales } from '../sales/sales.js';
import { seedHashOf } from './draw-rank.js';

export const DRAW_SCHEMA = schema.named(
  'Draw',
  schema.object(
    {
      saleId: schema.text,
      seedHash: { ...schema.text, description: "The SHA-256 of the seed's bytes, in hex." },
      seed: { ...schema.text, description: 'In hex, from `startsAt` on.' },
      data: schema.listOf(schema.object({ sku: schema.text, rank: schema.text })),
      nextCursor: schema.nullable(schema.text),
    },
    ['seed', 'data'],
  ),
);

const CACHED_PAGES = 200;
const NO_DRAW = Problem.notFound('draw');

/** A page as it is sent, so that its ranks are not written as JSON again for each reader. */
interface KeptPage {
  json: Buffer;
  /** When the seed and the ranks become public, if they are not yet. */
  outdatedAtMs: number;
}

const kept = (view: Draw, outdatedAtMs = Infinity): KeptPage => ({
  json: Buffer.from(JSON.stringify(view)),
  outdatedAtMs,
});

const isRank = (part: unknown): boolean => typeof part === 'string' && /^[0-9a-f]{64}$/.test(part);

@Injectable()
export class Draws {
  /** Every entrant looks at the start, and needs no token for it. */
  private readonly pages = new FreshCache<KeptPage>(LEASE_MS, CACHED_PAGES);
  /** Anyone can ask for ever other pages, which no cache helps with. */
  private readonly queries = new Slots(2);

  constructor(
    private readonly sales: Sales,
    private readonly ledger: Ledger,
    private readonly database: Database,
    private readonly clock: RedisClock,
  ) {}

  /** As JSON. The ranks come by SKU, and the lowest first. */
  async of(saleId: string, query: PageQuery): Promise<Buffer> {
    const key = `${saleId} ${limitOf(query)} ${query.cursor ?? ''}`;
    const { json, outdatedAtMs } = await this.pages.get(key, () => this.read(saleId, query));
    if (this.clock.of(saleId).nowMs() < outdatedAtMs) return json;
    return (await this.pages.get(`started: ${key}`, () => this.read(saleId, query))).json;
  }

  private async read(saleId: string, query: PageQuery): Promise<KeptPage> {
    const [sku, rank] = cursorOf(query, (part) => isName(part, MAX_SKU_LENGTH), isRank);
    const { sale, reading, nowMs } = await this.sales.get(saleId);
    if (sale.visibility === 'hidden') throw NO_SALE;
    const commitment = { saleId, seedHash: seedHashOf(sale.seed) };
    if (!hasStarted(sale, nowMs)) {
      if (sale.line !== 'draw') throw NO_DRAW;
      return kept({ ...commitment, nextCursor: null }, sale.startsAt);
    }

    // The last entries before the start may not have reached MySQL yet.
    if (reading) await this.ledger.untilStored(reading);
    const where = new Conditions()
      .and('sale_id = ? AND draw_sku IS NOT NULL', saleId)
      .and('draw_sku > ? OR (draw_sku = ? AND draw_rank > ?)', sku, sku, rank);
    const firstRanks = `ORDER BY sku, \`rank\` LIMIT ${limitOf(query) + 1}`;
    const ranksIn = (table: string): string =>
      `(SELECT draw_sku AS sku, draw_rank AS \`rank\` FROM ${table} WHERE ${where.sql} ${firstRanks})`;
    const ranks = await this.queries.run(() =>
      this.database.query<{ sku: string; rank: string }>(
        `${ranksIn('line_entries FORCE INDEX (draw)')} UNION ALL ${ranksIn('erased_ranks')} ${firstRanks}`,
        [...where.values, ...where.values],
      ),
    );
    // A draw that has been made stays public, even if the operator changes the sale's line afterwards.
    if (sale.line !== 'draw' && ranks.length === 0) throw NO_DRAW;
    const page = pageOf(ranks, query, ({ sku, rank }) => [sku, rank]);
    return kept({ ...commitment, seed: sale.seed, ...page });
  }
}
