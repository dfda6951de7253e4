import { Injectable } from '@nestjs/common';
import { Database } from '../../database/database.js';
import type { Sql } from '../../database/session.js';
import { timeMs } from '../../http/validation/formats.js';
import { cursorOf, encodeCursor, type Page } from '../../http/paging.js';
import { Problem } from '../../http/problems/problem.js';
import { eventView, readEvents } from '../../ledger/flush/event-log.js';
import type { PaymentView } from '../../ledger/payment-view.js';
import { RedisClock } from '../../redis/redis-clock.js';
import { NO_SALE } from '../../sales/sales.js';
import { canonicalZone, periodStarts } from './periods.js';
import { MAX_PERIODS, type TrendQuery } from './trend.dto.js';

const REFUND_TYPES = ['payment.refunded', 'payment.partially_refunded', 'payment.refund_failed'] as const;
const EVENTS_PER_READ = 1000;

export interface TrendPeriod {
  start: string;
  created: number;
  paid: number;
  expired: number;
  revenue: number;
  refunded: number;
}

interface Sale {
  id: string;
  startsAt: string;
  currency: string;
}

type Totals = Record<'period' | 'created' | 'paid' | 'expired' | 'revenue', string>;

/** Sums the totals that the flush keeps for each second, so the cost follows time and the refunds, not the orders. */
@Injectable()
export class Trends {
  constructor(
    private readonly database: Database,
    private readonly clock: RedisClock,
  ) {}

  async of(saleId: string, query: TrendQuery): Promise<Page<TrendPeriod>> {
    const { interval = 'minute', timeZone = 'UTC' } = query;
    const [fromMs, toMs] = [timeMs(query.from), timeMs(query.to)];
    const [resumeAt = -Infinity] = cursorOf(query, Number.isSafeInteger) as number[];
    if (fromMs !== undefined && toMs !== undefined && toMs < fromMs) {
      throw Problem.invalidField('to', 'must not be before from', 'before_from');
    }
    const sale = await this.saleOf(saleId);
    const from = Math.floor((fromMs ?? Number(sale.startsAt)) / 1000);
    const to = Math.ceil((toMs ?? this.clock.of(saleId).nowMs() + 1) / 1000);

    const all = await periodStarts(interval, canonicalZone(timeZone)!, from, to, MAX_PERIODS);
    if (!all) {
      const advice = 'take a longer one, or narrow `from` and `to`';
      throw Problem.invalidField('interval', `gives more than ${MAX_PERIODS} periods: ${advice}`, 'too_many_periods', {
        max: MAX_PERIODS,
      });
    }
    const left = all.filter((start) => start >= resumeAt);
    const starts = left.slice(0, Number(query.limit ?? MAX_PERIODS));
    const next = left[starts.length];
    return {
      data: starts.length === 0 ? [] : await this.sum(sale, starts, Math.max(from, starts[0]!), next ?? to),
      nextCursor: next === undefined ? null : encodeCursor(next),
    };
  }

  private async saleOf(saleId: string): Promise<Sale> {
    const [sale] = await this.database.query<Sale>(
      'SELECT sale_id AS id, starts_at AS startsAt, currency FROM sales WHERE sale_id = ?',
      [saleId],
    );
    if (!sale) throw NO_SALE;
    return sale;
  }

  /** INTERVAL() finds a second's period among the starts by bisection, so MySQL needs no time zone tables. */
  private async sum(sale: Sale, starts: number[], from: number, to: number): Promise<TrendPeriod[]> {
    const rows = await this.database.query<Totals>(
      `SELECT INTERVAL(second, ${starts.join()}) - 1 AS period,
         SUM(created) AS created, SUM(paid) AS paid, SUM(expired) AS expired, SUM(revenue) AS revenue
       FROM sale_seconds WHERE sale_id = ? AND second >= ? AND second < ? GROUP BY period`,
      [sale.id, from, to],
    );
    const byPeriod = new Map(rows.map((row) => [Number(row.period), row]));
    const refunded = starts.map(() => 0);
    const refunds = [...(await refundsBySecond(this.database, sale.id, sale.currency))].sort(([a], [b]) => a - b);
    let at = 0;
    for (const [second, amount] of refunds) {
      while (second >= (starts[at + 1] ?? Infinity)) at++;
      if (second >= from && second < to) refunded[at]! += amount;
    }
    return starts.map((start, period) => {
      const totals = byPeriod.get(period);
      return {
        start: new Date(start * 1000).toISOString(),
        created: Number(totals?.created ?? 0),
        paid: Number(totals?.paid ?? 0),
        expired: Number(totals?.expired ?? 0),
        revenue: Number(totals?.revenue ?? 0),
        refunded: refunded[period]!,
      };
    });
  }
}

/**
 * The money that went back in each second, less the refunds that failed then. A payment's row holds only its total, so
 * this reads the sale's refund events, which every release writes.
 */
async function refundsBySecond(sql: Sql, saleId: string, currency: string): Promise<Map<number, number>> {
  const bySecond = new Map<number, number>();
  const byPayment = new Map<string, number>();
  for (let afterId = 0; ;) {
    const events = await readEvents(sql, afterId, EVENTS_PER_READ, { saleId, types: REFUND_TYPES });
    for (const { createdAt, data } of events.map(eventView)) {
      const payment = data as PaymentView;
      if (payment.currency !== currency) continue;
      const second = Math.floor(Date.parse(createdAt) / 1000);
      const step = payment.refundedAmount - (byPayment.get(payment.id) ?? 0);
      bySecond.set(second, (bySecond.get(second) ?? 0) + step);
      byPayment.set(payment.id, payment.refundedAmount);
    }
    if (events.length < EVENTS_PER_READ) return bySecond;
    afterId = events.at(-1)!.id;
  }
}
