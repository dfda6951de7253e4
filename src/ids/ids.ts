import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Database } from '../database/database.js';
import { Batcher } from '../runtime/batcher.js';
import { Unavailable } from '../runtime/unavailable.js';
import { type NodeGrant, Snowflake } from './snowflake.js';

// How long purchases can go on without MySQL.
const LEASE_MS = 10 * 60_000;
const RENEW_AFTER_MS = 10_000;
const NODES_PER_READ = 256;

/**
 * Snowflake ids under a node number that is leased in MySQL as a range of timestamps.
 * Each range starts after the node's last one, so no two processes share one, whatever their clocks say.
 */
@Injectable()
export class Ids implements OnModuleInit {
  private readonly snowflake = new Snowflake({ clock: Date.now });
  private grant?: NodeGrant;
  private readonly leaseEnds = new Batcher(NODES_PER_READ, (nodes: number[]) => this.readLeaseEnds(nodes));

  constructor(private readonly database: Database) {}

  get usable(): boolean {
    return this.snowflake.usable;
  }

  next(): string {
    const id = this.snowflake.next();
    if (id === undefined) throw new Unavailable('the lease on order ids ran out, and MySQL has not renewed it');
    return id;
  }

  /** No other process can have made it. */
  isOwn(id: string): boolean {
    const { node, timeMs } = this.snowflake.partsOf(id);
    return node === this.grant?.node && timeMs >= this.grant.fromMs && timeMs <= this.grant.untilMs;
  }

  /** Whether any process can have made this id in the last `withinMs`. A lease's end tells its holder's own clock. */
  async mayBeFromLast(withinMs: number, id: string): Promise<boolean> {
    const { node, timeMs } = this.snowflake.partsOf(id);
    const untilMs = await this.leaseEnds.add(node);
    return timeMs <= untilMs && timeMs >= untilMs - LEASE_MS - withinMs;
  }

  async onModuleInit(): Promise<void> {
    await this.renew();
  }

  private async readLeaseEnds(nodes: number[]): Promise<number[]> {
    const rows = await this.database.query<{ node: number; leased_until: string }>(
      'SELECT node, leased_until FROM id_nodes WHERE node IN (?)',
      [nodes],
    );
    const ends = new Map(rows.map((row) => [row.node, Number(row.leased_until)]));
    return nodes.map((node) => ends.get(node)!);
  }

  async renew(): Promise<void> {
    const untilMs = Math.max(Date.now(), this.snowflake.lastUsedMs) + LEASE_MS;
    if (this.grant && untilMs - this.grant.untilMs < RENEW_AFTER_MS) return;
    this.grant =
      this.grant && (await this.move(this.grant.node, this.grant.untilMs, untilMs))
        ? { ...this.grant, untilMs }
        : await this.takeNode();
    this.snowflake.grant(this.grant);
  }

  private async takeNode(): Promise<NodeGrant> {
    for (;;) {
      const [oldest] = await this.database.query<{ node: number; leased_until: string }>(
        'SELECT node, leased_until FROM id_nodes ORDER BY leased_until, node LIMIT 1',
      );
      if (!oldest) throw new Error('the id_nodes table is empty');
      const heldUntilMs = Number(oldest.leased_until);
      const untilMs = Math.max(Date.now(), heldUntilMs, this.snowflake.lastUsedMs) + LEASE_MS;
      if (await this.move(oldest.node, heldUntilMs, untilMs)) {
        return { node: oldest.node, fromMs: heldUntilMs + 1, untilMs };
      }
    }
  }

  /** False if another process has moved it first. */
  private async move(node: number, fromUntilMs: number, toUntilMs: number): Promise<boolean> {
    const { affectedRows } = await this.database.execute(
      'UPDATE id_nodes SET leased_until = ? WHERE node = ? AND leased_until = ?',
      [toUntilMs, node, fromUntilMs],
    );
    return affectedRows === 1;
  }
}
