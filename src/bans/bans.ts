import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { MoreThan, Repository } from 'typeorm';
import { Database } from '../database/database.js';
import { TableMirror } from '../database/table-mirror.js';
import { newestFirst, type Page, type PageQuery } from '../http/paging.js';
import { Problem } from '../http/problems/problem.js';
import { RedisClock } from '../redis/redis-clock.js';
import { isoTime } from '../runtime/iso-time.js';
import { Log } from '../runtime/log.js';
import { Ban } from './ban.entity.js';

export const MAX_BANS = 200_000;

export interface BanView {
  buyerId: string;
  reason: string | null;
  createdAt: string;
}

/** The buyers who may not buy or enter a line. MySQL is the record, and every process holds their ids. */
@Injectable()
export class Bans implements OnModuleInit, OnApplicationShutdown {
  readonly mirror: TableMirror<true>;

  constructor(
    @InjectRepository(Ban) private readonly bans: Repository<Ban>,
    database: Database,
    private readonly clock: RedisClock,
    log: Log,
  ) {
    this.mirror = new TableMirror({ name: 'bans', column: 'id', maxSize: MAX_BANS, parse: () => true }, database, log);
  }

  onModuleInit(): Promise<void> {
    return this.mirror.signal.start();
  }

  onApplicationShutdown(): Promise<void> {
    return this.mirror.signal.stop();
  }

  has(buyerId: string): boolean {
    return this.mirror.has(buyerId);
  }

  /** A repeat keeps the ban's time, and its reason unless it gives another. */
  async add(buyerId: string, reason?: string): Promise<{ ban: BanView; isReplay: boolean }> {
    let isReplay = false;
    let ban: Pick<Ban, 'reason' | 'createdAt'> = { reason: reason ?? null, createdAt: this.clock.nowMs() };
    const fits = await this.mirror.change(buyerId, async ({ manager }) => {
      const old = await manager.findOneBy(Ban, { id: buyerId, size: MoreThan(0) });
      if (old) ban = { reason: reason ?? old.reason, createdAt: old.createdAt };
      isReplay = old?.reason === ban.reason;
      return isReplay ? undefined : { size: 1, columns: { reason: ban.reason, created_at: ban.createdAt } };
    });
    if (!fits)
      throw new Problem('invalid_state', `There can be at most ${MAX_BANS} bans. Lift some first.`).coded(
        'too_many_bans',
        { max: MAX_BANS },
      );
    return { ban: banView({ id: buyerId, ...ban }), isReplay };
  }

  /** False if the buyer was not banned. */
  async lift(buyerId: string): Promise<boolean> {
    let wasBanned = false;
    await this.mirror.change(buyerId, (_sql, exists) => {
      wasBanned = exists;
      return Promise.resolve(exists ? { size: 0, columns: {} } : undefined);
    });
    return wasBanned;
  }

  async list(query: PageQuery & { buyerId?: string }): Promise<Page<BanView>> {
    return newestFirst(this.bans, 'version', query, banView, { id: query.buyerId, size: MoreThan(0) });
  }
}

function banView({ id, reason, createdAt }: Pick<Ban, 'id' | 'reason' | 'createdAt'>): BanView {
  return { buyerId: id, reason, createdAt: isoTime(createdAt!) };
}
