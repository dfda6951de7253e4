import { quoted } from '../../database/escape.js';
import type { Sql } from '../../database/session.js';
import { DEFAULT_EPOCH_MS } from '../../ids/snowflake.js';
import type { Change } from '../records/changes.js';
import { numberAt } from '../records/record-kind.js';
import { ORDER } from '../records/records.js';

// An order's id holds a time, so a search by time can use the indexes that end in the id, and needs none of its own.
// That time is a process's and `createdAt` is Redis's, so each sale remembers how far the two have ever been apart.

const USUAL_SKEW_MS = 100;
const IDS_PER_MS = 2 ** 22;
const MAX_ID_MS = 2 ** 41 - 1;
const CREATED_AT = ORDER.fields.indexOf('createdAt');

export function noteIdSkewSql(saleId: string, changes: Change[]): string[] {
  let skewMs = 0;
  for (const { tag, record } of changes) {
    if (tag !== 'order.created') continue;
    const idTimeMs = numberAt(record, 0) / IDS_PER_MS + DEFAULT_EPOCH_MS;
    skewMs = Math.max(skewMs, Math.abs(idTimeMs - numberAt(record, CREATED_AT)));
  }
  if (skewMs <= USUAL_SKEW_MS) return [];
  return [
    `UPDATE ledgers SET id_skew_ms = GREATEST(id_skew_ms, ${Math.ceil(skewMs)}) WHERE sale_id = ${quoted(saleId)}`,
  ];
}

/** Bounds that hold the id of every order created in this time, in one sale or in any. */
export async function idsCreatedBetween(
  sql: Sql,
  saleId: string | undefined,
  fromMs: number | undefined,
  toMs: number | undefined,
): Promise<[from?: bigint, to?: bigint]> {
  if (fromMs === undefined && toMs === undefined) return [];
  const [row] = await sql.query<{ skewMs: string | null }>(
    `SELECT MAX(id_skew_ms) AS skewMs FROM ledgers ${saleId === undefined ? '' : 'WHERE sale_id = ?'}`,
    [saleId],
  );
  const slackMs = Math.max(Number(row?.skewMs), USUAL_SKEW_MS) + 1;
  const firstIdAt = (timeMs: number): bigint =>
    BigInt(Math.min(Math.max(timeMs - DEFAULT_EPOCH_MS, 0), MAX_ID_MS)) * BigInt(IDS_PER_MS);
  return [
    fromMs === undefined ? undefined : firstIdAt(fromMs - slackMs),
    toMs === undefined ? undefined : firstIdAt(toMs + slackMs),
  ];
}
