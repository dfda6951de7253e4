import { executeAll, type Sql } from '../../database/session.js';
import type { RedisConnection } from '../../redis/redis-connection.js';
import { appendEventsSql } from '../flush/event-log.js';
import { Parking } from '../flush/parked-changes.js';
import { stateAfter, totalsSql } from '../flush/write-changes.js';
import type { LedgerRow } from '../ledger-rows.js';
import { type Change, parseChanges, splitRecords } from '../records/changes.js';
import { PAYMENT } from '../records/payment-record.js';
import type { RecordKind } from '../records/record-kind.js';
import { ADJUSTMENT, ENTRY, ITEM, ORDER, PERSON, SALE, STOCK } from '../records/records.js';
import type { KeyName } from '../records/sale-keys.js';
import { decodeMove, type Move, STOCK_MOVED } from '../records/stock-moves.js';
import { selectRecords } from '../records/stored-records.js';
import type { SaleStore } from '../sale-store.js';
import { lostOrderEvents, lostPaymentEvents } from './lost-events.js';
import { lostAdjustments, lostMoveEvents } from './lost-moves.js';
import { chunksOf } from './stored-chunks.js';

export const HASHES = [
  ['items', ITEM],
  ['stock', STOCK],
  ['orders', ORDER],
  ['payments', PAYMENT],
  ['adjustments', ADJUSTMENT],
  ['entries', ENTRY],
  ['people', PERSON],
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
 * Redis, with the events that led to it. The caller's transaction holds the ledger row.
 */
export async function restoreFromRedis(
  { sql, redis, store }: { sql: Sql; redis: RedisConnection; store: SaleStore },
  ledger: LedgerRow,
): Promise<void> {
  const { saleId } = ledger;
  const parking = new Parking(sql, ledger);
  const [definition, flushedSeq, flushedMark] = await redis.call((client) =>
    client.hmget(store.key(saleId, 'meta'), 'definition', 'flushed', 'flushedMark'),
  );
  const { names: unflushed, moves } = await changesInOutbox(redis, store.key(saleId, 'outbox'));
  const adjusted: Move[] = [];
  await parking.upsert(SALE, splitRecords(definition ?? ''));
  for (const { table } of [ITEM, STOCK]) await sql.execute(`DELETE FROM ${table} WHERE sale_id = ?`, [saleId]);
  for (const [name, kind] of HASHES) {
    for await (const page of scanHash(redis, store.key(saleId, name))) {
      for (const { records } of chunksOf(kind, [...page.values()].flatMap(splitRecords))) {
        const events = (await lostEvents(sql, name, records)).filter((event) => !unflushed.has(nameOf(event)));
        if (name === 'adjustments') {
          const flushed = records.filter((record) => !unflushed.has(nameOf({ tag: kind.name, record })));
          adjusted.push(...(await lostAdjustments(sql, saleId, flushed)));
        }
        await parking.upsert(kind, records);
        await executeAll(sql, [...totalsSql(saleId, events), ...appendEventsSql(saleId, events)]);
      }
    }
  }
  await executeAll(sql, appendEventsSql(saleId, await lostMoveEvents(sql, saleId, { adjusted, unflushed: moves })));
  await parking.recount();
  // The rows are as of Redis's last change. The outbox still follows, with its own events, and ends on the same rows.
  await sql.execute('UPDATE ledgers SET seq = ?, history_mark = ?, last_flush_epoch = epoch WHERE sale_id = ?', [
    Number(flushedSeq),
    flushedMark ?? '',
    saleId,
  ]);
}

async function lostEvents(sql: Sql, name: KeyName, records: string[]): Promise<Change[]> {
  if (name === 'orders') return eventsSinceStored(sql, ORDER, records, lostOrderEvents);
  return name === 'payments' ? eventsSinceStored(sql, PAYMENT, records, lostPaymentEvents) : [];
}

async function eventsSinceStored<T extends { id: string }>(
  sql: Sql,
  kind: RecordKind<T>,
  records: string[],
  eventsOf: (latest: T, stored?: T) => Change[],
): Promise<Change[]> {
  const latest = records.map((record) => kind.decode(record));
  const rows = await selectRecords(sql, kind, 'id IN (?)', [latest.map(({ id }) => BigInt(id))]);
  const stored = new Map(rows.map(({ record }) => [record.id, record]));
  return latest.flatMap((record) => eventsOf(record, stored.get(record.id)));
}

/** All by `nameOf`, and the moves that have changed an item's stock. The backlog's bound is also theirs. */
async function changesInOutbox(redis: RedisConnection, key: string): Promise<{ names: Set<string>; moves: Move[] }> {
  const names = new Set<string>();
  const moves: Move[] = [];
  for (let from = '-'; ;) {
    const entries = await redis.call((client) => client.xrange(key, from, '+', 'COUNT', 20));
    if (entries.length === 0) return { names, moves };
    for (const [, fields] of entries) {
      const changes = parseChanges(fields[1]!);
      for (const change of changes) {
        names.add(nameOf(change));
        // The end of a sale gives its units back, and leaves its counters alone.
        if (change.tag === STOCK_MOVED && stateAfter(changes) === 'open') moves.push(decodeMove(change.record));
      }
    }
    from = `(${entries.at(-1)![0]}`;
  }
}

function nameOf({ tag, record }: Change): string {
  return `${tag} ${record.split('\t', 1)[0]}`;
}
