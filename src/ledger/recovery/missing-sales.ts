import { Injectable } from '@nestjs/common';
import { Cluster } from 'ioredis';
import { Database } from '../../database/database.js';
import { RedisConnection } from '../../redis/redis-connection.js';
import { Unavailable } from '../../runtime/unavailable.js';
import { Flusher } from '../flush/flusher.js';
import { lockLedger, openLedger, readLedger } from '../ledger-rows.js';
import { SaleStore } from '../sale-store.js';
import { restoreFromRedis } from './restore-from-redis.js';

export interface MissingSale {
  epoch: number;
  orderCount: number;
}

/**
 * Sales that Redis has and MySQL lacks, as after a restore from a backup that is older than they are. Only an operator
 * brings one back, since its keys may as well be left from another database.
 */
@Injectable()
export class MissingSales {
  constructor(
    private readonly store: SaleStore,
    private readonly redis: RedisConnection,
    private readonly database: Database,
    private readonly flusher: Flusher,
  ) {}

  /** It scans all keys of Redis. */
  async ids(): Promise<string[]> {
    const { client } = this.redis;
    const pattern = this.store
      .key('\0', 'meta')
      .replace(/[\\*?[\]]/g, '\\$&')
      .replace('\0', '*');
    const ids = new Set<string>();
    for (const server of client instanceof Cluster ? client.nodes('master') : [client]) {
      for await (const keys of server.scanStream({ match: pattern, count: 1000 }) as AsyncIterable<string[]>) {
        for (const key of keys) {
          const saleId = key.slice(key.indexOf('{') + 1, key.indexOf('}'));
          if (key === this.store.key(saleId, 'meta') && (await this.find(saleId))) ids.add(saleId);
        }
      }
    }
    return [...ids].sort();
  }

  /** Redis is read first, so that a sale which is being made or deleted does not seem to be missing. */
  async find(saleId: string): Promise<MissingSale | undefined> {
    const [state, epoch, orders] = await this.redis.call((client) =>
      client.hmget(this.store.key(saleId, 'meta'), 'state', 'epoch', 'orders'),
    );
    if (state !== 'open' && state !== 'closed') return undefined;
    const ledger = await readLedger(this.database, saleId);
    if (ledger && (ledger.state !== 'deleted' || ledger.epoch >= Number(epoch))) return undefined;
    return { epoch: Number(epoch), orderCount: Number(orders) };
  }

  /** Writes the whole sale into MySQL in one transaction, after which it goes on. Undefined if it is not missing. */
  async recover(saleId: string): Promise<MissingSale | undefined> {
    const { database, redis, store } = this;
    const missing = await this.find(saleId);
    if (!missing) return undefined;
    await this.flusher.fenceOff(saleId);
    await database.transaction(async (sql) => {
      if (!(await openLedger(sql, saleId))) throw new Error(`a sale ${saleId} was made meanwhile`);
      await sql.execute('UPDATE ledgers SET epoch = ? WHERE sale_id = ?', [missing.epoch, saleId]);
      await restoreFromRedis({ sql, redis, store }, (await lockLedger(sql, saleId))!);
      if (!(await this.find(saleId))) throw new Unavailable('Redis lost the sale');
    });
    return missing;
  }
}
