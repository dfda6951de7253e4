import type { StatementRow } from '../../client/resources.js';
import { Conditions } from '../../database/conditions.js';
import type { Sql } from '../../database/session.js';
import { cursorOf, limitOf, type Page, pageOf } from '../../http/paging.js';
import { isSnowflake, timeMs } from '../../http/validation/formats.js';
import { PAGE_ROWS } from '../../ledger/records/stored-records.js';
import { isoTime } from '../../runtime/iso-time.js';
import type { StatementFilters, StatementQuery } from './statement.dto.js';

// The statement is two tables in the order of time: `payments`, whose rows stand for the money that came, and
// `payment_movements`, which has all that happened to it afterwards. So a plain payment writes no row for it.

// A rare provider's next row may be a million rows away.
const SCAN_TIMEOUT_MS = 30_000;

interface Row extends Pick<StatementRow, 'kind' | 'currency' | 'provider' | 'reference' | 'orderId' | 'saleId'> {
  atMs: string;
  paymentId: string;
  /** 0 for the payment itself, and then 1, 2… for its movements. */
  position: number | string;
  amount: string;
}

/** What sorts the rows. */
type Place = [atMs: number, paymentId: string, position: number];

const OF_PAYMENT = `payments.id AS paymentId, payments.currency, payments.provider, payments.reference,
  IFNULL(CAST(payments.reported_order_id AS BINARY), payments.order_id) AS orderId, payments.sale_id AS saleId`;

export async function listStatement(sql: Sql, query: StatementQuery): Promise<Page<StatementRow>> {
  const cursor = cursorOf(query, Number.isSafeInteger, isSnowflake, Number.isSafeInteger);
  const rows = await readRows(sql, query, cursor.length > 0 ? (cursor as Place) : undefined, limitOf(query) + 1);
  return pageOf(rows, query, placeOf, viewOf);
}

export async function* statementPages(sql: Sql, filters: StatementFilters): AsyncGenerator<StatementRow[]> {
  for (let after: Place | undefined; ;) {
    const rows = await readRows(sql, filters, after, PAGE_ROWS);
    if (rows.length > 0) yield rows.map(viewOf);
    if (rows.length < PAGE_ROWS) return;
    after = placeOf(rows.at(-1)!);
  }
}

function readRows(sql: Sql, filters: StatementFilters, after: Place | undefined, limit: number): Promise<Row[]> {
  const payments = matching(filters, after, 'payments.created_at', '0');
  const movements = matching(filters, after, 'moved.created_at', 'moved.position');
  return sql.query<Row>(
    `(SELECT payments.created_at AS atMs, 0 AS position, 'payment' AS kind, payments.amount, ${OF_PAYMENT}
      FROM payments WHERE ${payments.sql} ORDER BY payments.created_at, payments.id LIMIT ${limit})
     UNION ALL
     (SELECT moved.created_at, moved.position, moved.kind, moved.amount, ${OF_PAYMENT}
      FROM payment_movements AS moved STRAIGHT_JOIN payments ON payments.id = moved.payment_id
      WHERE ${movements.sql} ORDER BY moved.created_at, moved.payment_id, moved.position LIMIT ${limit})
     ORDER BY atMs, paymentId, position LIMIT ${limit}`,
    [...payments.values, ...movements.values],
    SCAN_TIMEOUT_MS,
  );
}

/** `time` and `position` are the SQL for those of a row. */
function matching(filters: StatementFilters, after: Place | undefined, time: string, position: string): Conditions {
  const { saleId, provider, from, to, test } = filters;
  const where = new Conditions()
    .and('payments.sale_id = ?', saleId)
    .and(`${inLowerCase('payments.provider')} = ${inLowerCase('?')}`, provider)
    .and(`${time} >= ?`, timeMs(from))
    .and(`${time} < ?`, timeMs(to));
  if (test !== undefined || saleId === undefined) where.and(`payments.test IS ${test === 'true' ? '' : 'NOT'} TRUE`);
  if (!after) return where;
  // MySQL seeks in an index by the first condition, and not by the second.
  return where
    .and(`${time} >= ?`, after[0])
    .and(`(${time}, payments.id, ${position}) > (?, ?, ?)`, after[0], BigInt(after[1]), after[2]);
}

/** As bytes, so that no collation takes two letters for one. */
function inLowerCase(text: string): string {
  return `CAST(LOWER(CONVERT(${text} USING utf8mb4)) AS BINARY)`;
}

function placeOf({ atMs, paymentId, position }: Row): Place {
  return [Number(atMs), paymentId, Number(position)];
}

function viewOf(row: Row): StatementRow {
  const { kind, currency, provider, reference, paymentId, orderId, saleId } = row;
  const [id, createdAt, amount] = [`${paymentId}-${row.position}`, isoTime(Number(row.atMs)), Number(row.amount)];
  return { id, createdAt, kind, amount, currency, provider, reference, paymentId, orderId, saleId };
}
