import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { Repository } from 'typeorm';
import { Database } from '../../database/database.js';
import { newestFirst, type Page, type PageQuery } from '../../http/paging.js';
import { Problem } from '../../http/problems/problem.js';
import { Ids } from '../../ids/ids.js';
import { RedisClock } from '../../redis/redis-clock.js';
import { isoTime } from '../../runtime/iso-time.js';
import { AdminKey } from './admin-key.entity.js';
import { KeyRing, untilKeysAreRead } from './key-ring.js';
import { digestOf, keyTokenOf, newSalt, type Retry } from './key-token.js';
import type { KeyRole, NewKey } from './key.dto.js';

// Every process keeps a copy of them all.
const MAX_KEYS = 200;
const LOCK_WAIT_SECONDS = 5;

export interface KeyView {
  id: string;
  name: string;
  role: KeyRole;
  createdAt: string;
}

/** Makes, lists and revokes admin keys. A change holds on every instance by the time it resolves. */
@Injectable()
export class AdminKeys {
  constructor(
    @InjectRepository(AdminKey) private readonly keys: Repository<AdminKey>,
    private readonly database: Database,
    private readonly ring: KeyRing,
    private readonly ids: Ids,
    private readonly clock: RedisClock,
  ) {}

  async create(
    { name, role }: NewKey,
    retry?: Retry,
  ): Promise<{ key: KeyView & { token: string }; isReplay: boolean }> {
    const [id, salt, createdAt] = [this.ids.next(), newSalt(), this.clock.nowMs()];
    const retryDigest = retry ? digestOf(retry.key) : null;
    const made = await this.database.withLock('admin keys', LOCK_WAIT_SECONDS, async ({ manager }) => {
      const earlier =
        retryDigest &&
        (await manager
          .createQueryBuilder(AdminKey, 'made')
          .addSelect('made.tokenSalt')
          .where({ retryDigest })
          .getOne());
      if (earlier) {
        const token = keyTokenOf(earlier.tokenSalt!, retry);
        if (earlier.name !== name || earlier.role !== role || earlier.tokenDigest !== digestOf(token)) {
          throw new Problem(
            'idempotency_conflict',
            'This Idempotency-Key was used for another key, or with another ADMIN_TOKEN.',
          ).coded('key_request_reused');
        }
        return { key: { ...viewOf(earlier), token }, isReplay: true };
      }
      if ((await manager.count(AdminKey)) >= MAX_KEYS) {
        throw new Problem('invalid_state', `There can be at most ${MAX_KEYS} keys. Revoke one first.`).coded(
          'too_many_keys',
          { max: MAX_KEYS },
        );
      }
      const token = keyTokenOf(salt, retry);
      // With no retry key the salt alone gives the token, so it is not kept.
      const key = {
        id,
        name,
        role,
        tokenDigest: digestOf(token),
        createdAt,
        retryDigest,
        tokenSalt: retry ? salt : null,
      };
      await manager.insert(AdminKey, key);
      return { key: { ...viewOf(key), token }, isReplay: false };
    });
    await untilKeysAreRead();
    return made;
  }

  async list(query: PageQuery): Promise<Page<KeyView>> {
    return newestFirst(this.keys, 'id', query, viewOf);
  }

  /** Gives what the key was, or undefined if there is none. */
  async revoke(id: string): Promise<NewKey | undefined> {
    const key = await this.keys.findOneBy({ id });
    if (!key) return undefined;
    // First, since a delete that commits without its answer would never be announced.
    await this.ring.announceRevoked(id);
    await this.keys.delete({ id });
    await untilKeysAreRead();
    return { name: key.name, role: key.role };
  }
}

function viewOf({ id, name, role, createdAt }: AdminKey): KeyView {
  return { id, name, role, createdAt: isoTime(createdAt) };
}
