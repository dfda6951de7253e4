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

/** Its name is the order's id, a tab, and a digest of the payment. Times are by Redis's clock. */
export type Hold = [name: string, untilMs: number];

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
  async leave(holds: Hold[]): Promise<void> {
    const scored = holds.flatMap(([name, untilMs]) => [untilMs, name]);
    const writes = [this.redis.run(LEAVE, [this.key], scored)];
    if (this.monitor.isUp) writes.push(this.keep(holds));
    await Promise.any(writes).catch(({ errors }: AggregateError) => {
      throw new Unavailable(errors.map(({ message }: Error) => message).join('; '));
    });
  }

  /** The earliest end stands. So no repeat renews a hold, and one that has been ended stays so, whichever write comes last. */
  keep(holds: Hold[]): Promise<unknown> {
    // In one order, so that two writers do not deadlock.
    const rows = holds
      .toSorted(([a], [b]) => Number(a > b) - Number(a < b))
      .map(([name, untilMs]) => {
        const [orderId, payment = ''] = name.split('\t');
        return [BigInt(orderId!), payment, untilMs];
      });
    return this.database.execute(
      `INSERT INTO payment_holds (order_id, payment, held_until) VALUES ?
       ON DUPLICATE KEY UPDATE held_until = LEAST(held_until, VALUES(held_until))`,
      [rows],
    );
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

  /** For each order, when the last of its holds ends, or 0. */
  async endsOf(orderIds: string[]): Promise<[orderId: string, untilMs: number][]> {
    if (orderIds.length === 0) return [];
    const rows = await this.database.query<{ order_id: string; held_until: string }>(
      'SELECT order_id, MAX(held_until) AS held_until FROM payment_holds WHERE order_id IN (?) GROUP BY order_id',
      [orderIds.map(BigInt)],
    );
    const untilMs = new Map(rows.map((row) => [row.order_id, Number(row.held_until)]));
    return orderIds.map((orderId) => [orderId, untilMs.get(orderId) ?? 0]);
  }

  private async dropAndRead(kept: Hold[]): Promise<[nowMs: number, found: Hold[]]> {
    const reply = await this.redis.run(COLLECT, [this.key], [HOLDS_AT_ONCE, ...kept.map(([name]) => name)]);
    const [nowMs, flat] = reply as [number, string[]];
    return [nowMs, Array.from({ length: flat.length / 2 }, (_, at) => [flat[2 * at]!, Number(flat[2 * at + 1])])];
  }
}
