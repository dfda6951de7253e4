import { Injectable } from '@nestjs/common';
import { Database } from '../../database/database.js';
import { RedisClock } from '../../redis/redis-clock.js';
import { FreshCache } from '../../runtime/fresh-cache.js';
import { NO_SALE } from '../../sales/sales.js';

const MAX_AGE_MS = 1000;
const MAX_CACHED = 100;

interface ActivitySecond {
  start: string;
  created: number;
  paid: number;
  expired: number;
  refusals: Record<string, number>;
}

type Totals = Record<'second' | 'created' | 'paid' | 'expired', string>;
type Refusals = Record<'second' | 'code' | 'count', string>;

/** A sale's last seconds on all instances. Any number of dashboards share one reading. */
@Injectable()
export class SaleActivity {
  private readonly replies = new FreshCache<string>(MAX_AGE_MS, MAX_CACHED);

  constructor(
    private readonly database: Database,
    private readonly clock: RedisClock,
  ) {}

  async json(saleId: string, seconds: number): Promise<string> {
    return this.replies.get(`${saleId} ${seconds}`, async () =>
      JSON.stringify({ data: await this.read(saleId, seconds) }),
    );
  }

  /** The present second is left out: half counted, it would look like a fall. */
  private async read(saleId: string, seconds: number): Promise<ActivitySecond[]> {
    const first = Math.floor(this.clock.of(saleId).nowMs() / 1000) - seconds;
    const range = [saleId, first, first + seconds];
    const clause = 'WHERE sale_id = ? AND second >= ? AND second < ?';
    const [[sale], totals, refusals] = await Promise.all([
      this.database.query<{ createdAt: string }>('SELECT created_at AS createdAt FROM sales WHERE sale_id = ?', [
        saleId,
      ]),
      this.database.query<Totals>(`SELECT second, created, paid, expired FROM sale_seconds ${clause}`, range),
      this.database.query<Refusals>(`SELECT second, code, count FROM sale_refusals ${clause}`, range),
    ]);
    if (!sale) throw NO_SALE;

    const data = Array.from({ length: seconds }, (_, at): ActivitySecond => {
      return { start: new Date((first + at) * 1000).toISOString(), created: 0, paid: 0, expired: 0, refusals: {} };
    });
    for (const { second, created, paid, expired } of totals) {
      const counts = { created: Number(created), paid: Number(paid), expired: Number(expired) };
      Object.assign(data[Number(second) - first]!, counts);
    }
    // Earlier ones belong to a deleted sale of the same id.
    const createdSecond = Math.floor(Number(sale.createdAt) / 1000);
    for (const { second, code, count } of refusals) {
      if (Number(second) >= createdSecond) data[Number(second) - first]!.refusals[code] = Number(count);
    }
    return data;
  }
}
