import type { FindManyOptions, Repository } from 'typeorm';
import type { Page } from '../client/resources.js';
import { below, whereGiven } from '../database/find-options.js';
import { DigitsField, TextField } from './validation/fields.js';
import { isSnowflake } from './validation/formats.js';
import { Problem } from './problems/problem.js';

const DEFAULT_LIMIT = 100;

export type { Page };

export class PageQuery {
  @DigitsField(1, 1000, { optional: true, default: DEFAULT_LIMIT })
  limit?: string;

  @TextField(2000, { optional: true, description: 'The `nextCursor` of the page before.' })
  cursor?: string;
}

type CursorPart = string | number;

export function limitOf(query: PageQuery): number {
  return Number(query.limit ?? DEFAULT_LIMIT);
}

export function encodeCursor(...parts: CursorPart[]): string {
  return Buffer.from(JSON.stringify(parts)).toString('base64url');
}

/** The parts that `encodeCursor` was given, each held against its check. Empty on the first page. */
export function cursorOf(query: PageQuery, ...checks: ((part: unknown) => boolean)[]): CursorPart[] {
  if (query.cursor === undefined) return [];
  let parts: unknown;
  try {
    parts = JSON.parse(Buffer.from(query.cursor, 'base64url').toString());
  } catch {
    parts = undefined;
  }
  if (Array.isArray(parts) && parts.length === checks.length && checks.every((check, at) => check(parts[at]))) {
    return parts as CursorPart[];
  }
  throw Problem.invalidField('cursor', 'is not a cursor of this list', 'cursor');
}

export function idCursorOf(query: PageQuery): bigint | undefined {
  const [id] = cursorOf(query, isSnowflake);
  return id === undefined ? undefined : BigInt(id);
}

/** `rows` were fetched with a limit one higher than the page's, which tells whether another page follows. */
export function pageOf<Row, T = Row>(
  rows: Row[],
  query: PageQuery,
  cursorParts: (row: Row) => CursorPart[],
  view = (row: Row) => row as unknown as T,
): Page<T> {
  const shown = rows.slice(0, limitOf(query));
  const last = rows.length > shown.length ? shown.at(-1) : undefined;
  return { data: shown.map((row) => view(row)), nextCursor: last ? encodeCursor(...cursorParts(last)) : null };
}

export function pageById<T extends { id: string }>(views: T[], query: PageQuery): Page<T> {
  const data = views.slice(0, limitOf(query));
  return { data, nextCursor: views.length > data.length ? encodeCursor(data.at(-1)!.id) : null };
}

/** A page of entities by a falling id or version. Filters that are undefined are left out. */
export async function newestFirst<Key extends string, Row extends Record<Key, string>, T>(
  repository: Repository<Row>,
  key: Key,
  query: PageQuery,
  view: (row: Row) => T,
  filters: object = {},
): Promise<Page<T>> {
  const where = whereGiven({ ...filters, [key]: below(idCursorOf(query)) });
  const options = { where, order: { [key]: 'DESC' }, take: limitOf(query) + 1 } as FindManyOptions<Row>;
  return pageOf(await repository.find(options), query, (row) => [row[key]], view);
}
