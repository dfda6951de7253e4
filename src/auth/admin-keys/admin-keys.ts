import { Injectable } from '@nestjs/common';
import { Conditions } from '../../database/conditions.js';
import { Database } from '../../database/database.js';
import { idCursorOf, limitOf, type Page, pageOf, type PageQuery } from '../../http/paging.js';
import { Problem } from '../../http/problem.js';
import { Ids } from '../../ids/ids.js';
import { RedisClock } from '../../redis/redis-clock.js';
import { isoTime } from '../../runtime/iso-time.js';
import { KeyRing, untilKeysAreRead } from './key-ring.js';
import { digestOf, newKeyToken } from './key-token.js';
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
    private readonly database: Database,
    private readonly ring: KeyRing,
    private readonly ids: Ids,
    private readonly clock: RedisClock,
  ) {}

  async create({ name, role }: NewKey): Promise<KeyView & { token: string }> {
    const [id, token, createdAt] = [this.ids.next(), newKeyToken(), this.clock.nowMs()];
    await this.database.withLock('admin keys', LOCK_WAIT_SECONDS, async (sql) => {
      const [held] = await sql.query<{ count: string }>('SELECT COUNT(*) AS count FROM admin_keys');
      if (Number(held?.count) >= MAX_KEYS) {
        throw new Problem('invalid_state', `There can be at most ${MAX_KEYS} keys. Revoke one first.`);
      }
      await sql.execute('INSERT INTO admin_keys (id, name, role, token_digest, created_at) VALUES (?)', [
        [BigInt(id), name, role, digestOf(token), createdAt],
      ]);
    });
    await untilKeysAreRead();
    return { id, name, role, createdAt: isoTime(createdAt), token };
  }

  async list(query: PageQuery): Promise<Page<KeyView>> {
    const where = new Conditions().and('id < ?', idCursorOf(query));
    const rows = await this.database.query<KeyView>(
      `SELECT id, name, role, created_at AS createdAt FROM admin_keys WHERE ${where.sql}
       ORDER BY id DESC LIMIT ${limitOf(query) + 1}`,
      where.values,
    );
    return pageOf(
      rows,
      query,
      ({ id }) => [id],
      (row) => ({ ...row, createdAt: isoTime(Number(row.createdAt)) }),
    );
  }

  /** Gives what the key was, or undefined if there is none. */
  async revoke(id: string): Promise<NewKey | undefined> {
    const [key] = await this.database.query<NewKey>('SELECT name, role FROM admin_keys WHERE id = ?', [BigInt(id)]);
    if (!key) return undefined;
    // First, since a delete that commits without its answer would never be announced.
    await this.ring.announceRevoked(id);
    await this.database.execute('DELETE FROM admin_keys WHERE id = ?', [BigInt(id)]);
    await untilKeysAreRead();
    return key;
  }
}
