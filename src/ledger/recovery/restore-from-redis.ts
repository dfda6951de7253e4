import { inTransaction } from '../../database/database.js';
import type { Sql } from '../../database/session.js';
import type { RedisConnection } from '../../redis/redis-connection.js';
import { Unavailable } from '../../runtime/unavailable.js';
import { splitRecords } from '../records/changes.js';
import { lockLedger } from '../ledger-rows.js';
import { Parking } from '../flush/parked-changes.js';
import { chunksOf } from './stored-chunks.js';
import type { RecordKind } from '../records/record-kind.js';
import { PAYMENT } from '../records/payment-record.js';
import { ADJUSTMENT, ENTRY, ITEM, ORDER, SALE, STOCK } from '../records/records.js';
import type { KeyName } from '../records/sale-keys.js';
import type { SaleStore } from '../sale-store.js';

export const HASHES = [
  ['items', ITEM],
  ['stock', STOCK],
  ['orders', ORDER],
  ['payments', PAYMENT],
  ['adjustments', ADJUSTMENT],
  ['entries', ENTRY],
] as [KeyName, RecordKind][];

/** A hash's fields and values, a page at a time. A field that is there throughout comes at least once. */
export async function* scanHash(redis: RedisConnection, key: string): AsyncGenerator<Map<string, string>> {
  let cursor = '0';
  do {
    const [next, flat] = await redis.call((client) => client.hscan(key, cursor, 'COUNT', 500));
    cursor = next;
    if (flat.length > 0)
      yield new Map(Array.from({ length: flat.length / 2 }, (_, at) => [flat[2 * at]!, flat[2 * at + 1]!]));
  } while (cursor !== '0');
}

/**
 * For a MySQL that has lost commits, as after a restore from a backup: writes every row of a fenced sale back from
 * Redis, in one transaction. The lost changes' events cannot be made again.
 */
export async function restoreFromRedis(
  { sql, redis, store }: { sql: Sql; redis: RedisConnection; store: SaleStore },
  saleId: string,
  epoch: number,
  confirmUnmoved: () => Promise<void>,
): Promise<void> {
  await inTransaction(sql, 'START TRANSACTION', async () => {
    const ledger = await lockLedger(sql, saleId);
    if (ledger?.epoch !== epoch) throw new Unavailable('another verify has begun');
    const parking = new Parking(sql, ledger);
    const [definition, flushedSeq, flushedMark] = await redis.call((client) =>
      client.hmget(store.key(saleId, 'meta'), 'definition', 'flushed', 'flushedMark'),
    );
    await parking.upsert(SALE as RecordKind, splitRecords(definition ?? ''));
    for (const { table } of [ITEM, STOCK]) await sql.execute(`DELETE FROM ${table} WHERE sale_id = ?`, [saleId]);
    for (const [name, kind] of HASHES) {
      for await (const page of scanHash(redis, store.key(saleId, name))) {
        for (const { records } of chunksOf(kind, [...page.values()].flatMap(splitRecords)))
          await parking.upsert(kind, records);
      }
    }
    await parking.recount();
    await confirmUnmoved();
    // The rows are as of Redis's last change. The outbox still follows, and ends on the same rows.
    await sql.execute(
      'UPDATE ledgers SET seq = ?, history_mark = ?, flushed_epoch = epoch, marked_epoch = epoch WHERE sale_id = ?',
      [Number(flushedSeq), flushedMark ?? '', saleId],
    );
  });
}
