import type { Sql } from '../../database/session.js';
import type { RecordKind } from './record-kind.js';

export const PAGE_ROWS = 500;

export interface Stored<T> {
  saleId: string;
  record: T;
}

/** `clause` follows WHERE, and may end in ORDER BY and LIMIT. `from` may add an index hint or a join. */
export async function selectEncoded(
  sql: Sql,
  kind: RecordKind,
  clause: string,
  values: unknown[],
  from = '',
): Promise<Stored<string>[]> {
  return sql.query<Stored<string>>(
    `SELECT ${kind.table}.sale_id AS saleId, ${kind.recordSql()} AS record FROM ${kind.table} ${from} WHERE ${clause}`,
    values,
  );
}

export async function selectRecords<T extends object>(
  sql: Sql,
  kind: RecordKind<T>,
  clause: string,
  values: unknown[],
  from = '',
): Promise<Stored<T>[]> {
  const rows = await selectEncoded(sql, kind as RecordKind, clause, values, from);
  return rows.map(({ saleId, record }) => ({ saleId, record: kind.decode(record) }));
}

export function keyValue(kind: RecordKind, key: string): bigint | string {
  return kind.keyType === 'id' ? BigInt(key) : key;
}

/** All of a sale's records of one kind, a page at a time, in the order of their keys. */
export async function* encodedPages(sql: Sql, kind: RecordKind, saleId: string): AsyncGenerator<string[]> {
  const { keyColumn } = kind;
  const index = kind.keyType === 'id' ? 'FORCE INDEX (by_sale)' : '';
  let after = kind.keyType === 'id' ? '0' : '';
  for (;;) {
    const clause = `sale_id = ? AND ${keyColumn} > ? ORDER BY ${keyColumn} LIMIT ${PAGE_ROWS}`;
    const rows = await selectEncoded(sql, kind, clause, [saleId, keyValue(kind, after)], index);
    const records = rows.map(({ record }) => record);
    if (records.length > 0) yield records;
    if (records.length < PAGE_ROWS) return;
    after = kind.keyOf(records.at(-1)!);
  }
}
