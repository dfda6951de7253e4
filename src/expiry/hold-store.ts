import { Injectable } from '@nestjs/common';
import { Settings } from '../config/settings.js';
import { DatabaseMonitor } from '../database/database-monitor.js';
import { Database } from '../database/database.js';
import { saleScript } from '../ledger/sale-script.js';
import { RedisConnection } from '../redis/redis-connection.js';
import { SingleFlight } from '../runtime/single-flight.js';
import { Unavailable } from '../runtime/unavailable.js';

export const HOLDS_AT_ONCE = 1000;

const LEAVE = saleScript(import.meta.url, 'leave-holds');
const COLLECT = saleScript(import.meta.url, 'collect-holds');

/** Times are by Redis's clock. */
export type Hold = [orderId: string, untilMs: number];

/**
 * Holds are kept in MySQL, where they outlast a loss of Redis's data. They are left in Redis too, for a process may
 * reach nothing else, and workers move them on from there. Neither place needs to know an order's sale.
 */
@Injectable()
export class HoldStore {
  private readonly key: string;
  private readonly collections = new SingleFlight<number>();

  constructor(
    private readonly redis: RedisConnection,
    private readonly database: Database,
    private readonly monitor: DatabaseMonitor,
    settings: Settings,
  ) {
    this.key = `${settings.redisPrefix}:{_payments}:holds`;
  }

  /** Resolves once either server has them. At most `HOLDS_AT_ONCE`. */
  async leave(orderIds: string[], untilMs: number): Promise<void> {
    const writes = [this.redis.run(LEAVE, [this.key], [untilMs, ...orderIds])];
    if (this.monitor.isUp) writes.push(this.keep(orderIds.map((orderId) => [orderId, untilMs])));
    await Promise.any(writes).catch(({ errors }: AggregateError) => {
      throw new Unavailable(errors.map(({ message }: Error) => message).join('; '));
    });
  }

  /** Gives a time up to which MySQL has every hold that was left. */
  collect(): Promise<number> {
    return this.collections.run('', async () => {
      let [nowMs, found] = await this.dropAndRead([]);
      while (found.length > 0) {
        await this.keep(found);
        const next = await this.dropAndRead(found);
        // Holds may keep coming, so waiting for none to be left could take for ever.
        if (found.length < HOLDS_AT_ONCE) break;
        [nowMs, found] = next;
      }
      return nowMs;
    });
  }

  async isAnyHeld(atMs: number): Promise<boolean> {
    return (await this.database.query('SELECT 1 FROM payment_holds WHERE held_until > ? LIMIT 1', [atMs])).length > 0;
  }

  /** One for each order, with a time of 0 if it has none. */
  async of(orderIds: string[]): Promise<Hold[]> {
    if (orderIds.length === 0) return [];
    const rows = await this.database.query<{ order_id: string; held_until: string }>(
      'SELECT order_id, held_until FROM payment_holds WHERE order_id IN (?)',
      [orderIds.map(BigInt)],
    );
    const untilMs = new Map(rows.map((row) => [row.order_id, Number(row.held_until)]));
    return orderIds.map((orderId) => [orderId, untilMs.get(orderId) ?? 0]);
  }

  private async dropAndRead(kept: Hold[]): Promise<[nowMs: number, found: Hold[]]> {
    const reply = await this.redis.run(COLLECT, [this.key], [HOLDS_AT_ONCE, ...kept.flat()]);
    const [nowMs, flat] = reply as [number, string[]];
    return [nowMs, Array.from({ length: flat.length / 2 }, (_, at) => [flat[2 * at]!, Number(flat[2 * at + 1])])];
  }

  /** In the order of their ids, so that two writers do not deadlock. */
  private keep(holds: Hold[]): Promise<unknown> {
    const rows = holds.map(([orderId, untilMs]) => [BigInt(orderId), untilMs] as const);
    return this.database.execute(
      `INSERT INTO payment_holds (order_id, held_until) VALUES ?
       ON DUPLICATE KEY UPDATE held_until = GREATEST(held_until, VALUES(held_until))`,
      [rows.sort(([a], [b]) => Number(a - b))],
    );
  }
}
