import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { AdminTokens } from '../admin-tokens.js';
import { Settings } from '../../config/settings.js';
import { DatabaseMonitor } from '../../database/database-monitor.js';
import { Database } from '../../database/database.js';
import type { AdminCaller } from '../../http/caller.js';
import { RedisConnection } from '../../redis/redis-connection.js';
import { Log } from '../../runtime/log.js';
import { SingleFlight } from '../../runtime/single-flight.js';
import { Unavailable } from '../../runtime/unavailable.js';
import { AdminKey } from './admin-key.entity.js';
import { digestOf, isKeyToken } from './key-token.js';

const TRUST_COPY_MS = 200;
const READ_TIMEOUT_MS = 2000;
const KEEP_REVOCATIONS_SECONDS = 7 * 86_400;

/** Resolves once no process trusts a copy of the keys from before this call. */
export function untilKeysAreRead(): Promise<void> {
  return sleep(TRUST_COPY_MS + 5);
}

/** This process's copy of all admin keys, so that neither a crowd of purchases nor one of guesses costs a query each. */
@Injectable()
export class KeyRing {
  private byDigest = new Map<string, AdminCaller>();
  /** Taken before MySQL was asked. */
  private readAtMs = -Infinity;
  private readonly reads = new SingleFlight<void>();
  private readonly revokedKey: string;

  constructor(
    private readonly database: Database,
    private readonly monitor: DatabaseMonitor,
    private readonly redis: RedisConnection,
    private readonly log: Log,
    settings: Settings,
    tokens: AdminTokens,
  ) {
    this.revokedKey = `${settings.redisPrefix}:revoked-keys`;
    tokens.acceptKeys((token) => this.callerOf(token));
  }

  /** Tells the processes that cannot reach MySQL. */
  async announceRevoked(keyId: string): Promise<void> {
    await this.redis
      .call((client) =>
        Promise.all([client.sadd(this.revokedKey, keyId), client.expire(this.revokedKey, KEEP_REVOCATIONS_SECONDS)]),
      )
      .catch((error: unknown) => this.log.fault('announcing a revoked key', error));
  }

  private get isFresh(): boolean {
    return performance.now() - this.readAtMs <= TRUST_COPY_MS;
  }

  private async callerOf(token: string): Promise<AdminCaller | undefined> {
    if (!isKeyToken(token)) return undefined;
    const digest = digestOf(token);
    try {
      if (!this.isFresh) await this.read();
      return this.byDigest.get(digest);
    } catch (error) {
      // Purchases go on without MySQL, so the shop's key must too. An unknown key may be a new one, and gets 503.
      const caller = this.byDigest.get(digest);
      if (!caller) throw error;
      const isRevoked = await this.redis.call((client) => client.sismember(this.revokedKey, caller.keyId!));
      return isRevoked ? undefined : caller;
    }
  }

  read(): Promise<void> {
    return this.reads.runNext('', async () => {
      if (this.isFresh) return;
      if (!this.monitor.isUp) throw new Unavailable('MySQL is down');
      const askedAtMs = performance.now();
      const keys = await this.database.reserved.withTimeout(READ_TIMEOUT_MS, ({ manager }) => manager.find(AdminKey));
      this.byDigest = new Map(
        keys.map(({ id, name, role, tokenDigest }) => [tokenDigest, { kind: 'admin', keyId: id, name, role }]),
      );
      this.readAtMs = askedAtMs;
    });
  }
}
