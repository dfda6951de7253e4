import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { Conditions } from '../database/conditions.js';
import { Database } from '../database/database.js';
import { TableMirror } from '../database/table-mirror.js';
import { idCursorOf, limitOf, type Page, pageOf, type PageQuery } from '../http/paging.js';
import { Problem } from '../http/problem.js';
import { RedisClock } from '../redis/redis-clock.js';
import { isoTime } from '../runtime/iso-time.js';
import { Log } from '../runtime/log.js';

export const MAX_BANS = 200_000;

export interface BanView {
  buyerId: string;
  reason: string | null;
  createdAt: string;
}

interface BanRow {
  id: string;
  reason: string | null;
  created_at: string | number;
}

/** The buyers who may not buy or enter a line. MySQL is the record, and every process holds their ids. */
@Injectable()
export class Bans implements OnModuleInit, OnApplicationShutdown {
  private readonly mirror: TableMirror<true>;

  constructor(
    private readonly database: Database,
    private readonly clock: RedisClock,
    log: Log,
  ) {
    this.mirror = new TableMirror({ name: 'bans', column: 'id', maxSize: MAX_BANS, parse: () => true }, database, log);
  }

  onModuleInit(): Promise<void> {
    return this.mirror.start();
  }

  onApplicationShutdown(): Promise<void> {
    return this.mirror.stop();
  }

  has(buyerId: string): boolean {
    return this.mirror.has(buyerId);
  }

  /** A repeat keeps the ban's time, and its reason unless it gives another. */
  async add(buyerId: string, reason?: string): Promise<BanView> {
    let columns: Omit<BanRow, 'id'> = { reason: reason ?? null, created_at: this.clock.nowMs() };
    const fits = await this.mirror.change(buyerId, async (sql) => {
      const [old] = await sql.query<BanRow>('SELECT reason, created_at FROM bans WHERE id = ? AND size > 0', [buyerId]);
      if (old) columns = { reason: reason ?? old.reason, created_at: old.created_at };
      return old?.reason === columns.reason ? undefined : { size: 1, columns };
    });
    if (!fits) throw new Problem('invalid_state', `There can be at most ${MAX_BANS} bans. Lift some first.`);
    return banView({ id: buyerId, ...columns });
  }

  async lift(buyerId: string): Promise<void> {
    await this.mirror.change(buyerId, (_sql, exists) => Promise.resolve(exists ? { size: 0, columns: {} } : undefined));
  }

  async list(query: PageQuery): Promise<Page<BanView>> {
    const where = new Conditions().and('size > 0').and('version < ?', idCursorOf(query));
    const rows = await this.database.query<BanRow & { version: string }>(
      `SELECT id, version, reason, created_at FROM bans WHERE ${where.sql} ORDER BY version DESC LIMIT ?`,
      [...where.values, limitOf(query) + 1],
    );
    return pageOf(rows, query, ({ version }) => [version], banView);
  }
}

function banView({ id, reason, created_at }: BanRow): BanView {
  return { buyerId: id, reason, createdAt: isoTime(Number(created_at)) };
}
