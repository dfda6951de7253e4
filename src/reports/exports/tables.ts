import type { Entry, StatementRow } from '../../client/resources.js';
import { Conditions } from '../../database/conditions.js';
import type { Sql } from '../../database/session.js';
import type { RecordKind } from '../../ledger/records/record-kind.js';
import { PAYMENT } from '../../ledger/records/payment-record.js';
import { ENTRY, type EntryRecord, ORDER } from '../../ledger/records/records.js';
import { encodedPages, PAGE_ROWS, selectEncoded, type Stored } from '../../ledger/records/stored-records.js';
import { type PaymentView, paymentView } from '../../ledger/payment-view.js';
import { type OrderView, orderView } from '../../ledger/views.js';
import { entryView } from '../../line/entry-view.js';
import { paymentsMatching } from '../../payments/payment-filters.js';
import type { PaymentFilters } from '../../payments/payment.dto.js';
import type { StatementFilters } from '../../payments/statement/statement.dto.js';
import { statementPages } from '../../payments/statement/statement.js';
import { invitationPages } from '../../people/invitation-rows.js';
import { decimalsOf, majorUnits } from '../../sales/currency.js';

export interface Money {
  major: string;
  decimals: number;
}

/** A string is always text, whatever it looks like. */
export type Cell = string | number | Money | null;

export interface Table {
  name: string;
  columns: { name: string; width: number }[];
  /** Rows, a bounded page at a time. */
  pages: AsyncIterable<Cell[][]> | Iterable<Cell[][]>;
}

/** Every field of the resource, with the width of its column in characters. */
type Widths<View> = Record<keyof View, number>;

const ORDER_COLUMNS: Widths<OrderView> = {
  id: 22,
  saleId: 20,
  buyerId: 22,
  sku: 18,
  quantity: 10,
  unitPrice: 14,
  amount: 14,
  currency: 10,
  status: 18,
  version: 9,
  metadata: 24,
  createdAt: 26,
  expiresAt: 26,
  updatedAt: 26,
  cancelReason: 30,
  cartId: 22,
  cartAmount: 14,
  checkoutAdjustment: 20,
  test: 8,
  checkoutReference: 24,
  returnedQuantity: 18,
  restockedQuantity: 18,
};

const PAYMENT_COLUMNS: Widths<PaymentView> = {
  id: 22,
  orderId: 22,
  saleId: 20,
  provider: 12,
  reference: 32,
  amount: 14,
  adjustment: 14,
  currency: 10,
  status: 12,
  reason: 18,
  createdAt: 26,
  refundedAt: 26,
  refundedAmount: 16,
  test: 8,
  dueAmount: 14,
  dispute: 34,
};

// A position changes from moment to moment, and only Redis knows it.
type StoredEntry = Omit<Entry, 'position'>;

const ENTRY_COLUMNS: Widths<StoredEntry> = {
  saleId: 20,
  buyerId: 22,
  sku: 18,
  quantity: 10,
  state: 12,
  reason: 12,
  orderId: 22,
  salt: 36,
  createdAt: 26,
  updatedAt: 26,
};

const STATEMENT_COLUMNS: Widths<StatementRow> = {
  id: 24,
  createdAt: 26,
  kind: 20,
  amount: 14,
  currency: 10,
  provider: 12,
  reference: 32,
  paymentId: 22,
  orderId: 22,
  saleId: 20,
};

const MONEY_FIELDS = new Set([
  'unitPrice',
  'amount',
  'adjustment',
  'refundedAmount',
  'dueAmount',
  'cartAmount',
  'checkoutAdjustment',
]);

export const TABLES = {
  orders: (sql: Sql, saleId: string): Table =>
    tableOf('orders', viewsOf(ORDER, pagesOfSale(sql, ORDER, saleId), orderView), ORDER_COLUMNS),
  payments: (sql: Sql, saleId: string): Table => paymentsTable(sql, { saleId }),
  entries: (sql: Sql, saleId: string): Table => tableOf('entries', entryPages(sql, saleId), ENTRY_COLUMNS),
  invitations: invitationsTable,
};

export function paymentsTable(sql: Sql, filters: PaymentFilters): Table {
  return tableOf('payments', viewsOf(PAYMENT, paymentPages(sql, filters), paymentView), PAYMENT_COLUMNS);
}

function invitationsTable(sql: Sql, saleId: string): Table {
  const fields = ['id', 'code', 'buyerId', 'usedBy'] as const;
  async function* pages(): AsyncGenerator<Cell[][]> {
    for await (const page of invitationPages(sql, saleId)) yield page.map((row) => fields.map((field) => row[field]));
  }
  return { name: 'invitations', columns: fields.map((name) => ({ name, width: 22 })), pages: pages() };
}

export function statementTable(sql: Sql, filters: StatementFilters): Table {
  return tableOf('statement', statementPages(sql, filters), STATEMENT_COLUMNS);
}

async function* viewsOf<Decoded extends object, View>(
  kind: RecordKind<Decoded>,
  stored: AsyncIterable<Stored<string>[]>,
  viewOf: (saleId: string, record: Decoded) => View,
): AsyncGenerator<View[]> {
  for await (const rows of stored) yield rows.map(({ saleId, record }) => viewOf(saleId, kind.decode(record)));
}

async function* pagesOfSale(sql: Sql, kind: RecordKind, saleId: string): AsyncGenerator<Stored<string>[]> {
  for await (const records of encodedPages(sql, kind, saleId)) yield records.map((record) => ({ saleId, record }));
}

async function* paymentPages(sql: Sql, filters: PaymentFilters): AsyncGenerator<Stored<string>[]> {
  const index = filters.saleId === undefined ? '' : 'FORCE INDEX (by_sale)';
  for (let afterId = 0n; ;) {
    const where = paymentsMatching(filters).and('id > ?', afterId);
    const rows = await selectEncoded(sql, PAYMENT, `${where.sql} ORDER BY id LIMIT ${PAGE_ROWS}`, where.values, index);
    if (rows.length > 0) yield rows;
    if (rows.length < PAGE_ROWS) return;
    afterId = BigInt(PAYMENT.keyOf(rows.at(-1)!.record));
  }
}

async function* entryPages(sql: Sql, saleId: string): AsyncGenerator<StoredEntry[]> {
  for (let last: EntryRecord | undefined; ;) {
    const where = new Conditions()
      .and('sale_id = ?', saleId)
      .and('created_at >= ? AND (created_at > ? OR buyer_id > ?)', last?.createdAt, last?.createdAt, last?.buyerId);
    const clause = `${where.sql} ORDER BY created_at, buyer_id LIMIT ${PAGE_ROWS}`;
    const rows = await selectEncoded(sql, ENTRY, clause, where.values, 'FORCE INDEX (newest)');
    if (rows.length > 0) yield rows.map(({ record }) => entryView(saleId, record));
    if (rows.length < PAGE_ROWS) return;
    last = ENTRY.decode(rows.at(-1)!.record);
  }
}

/** Each page is a query of its own, so a slow download holds no connection and no snapshot. */
function tableOf<View extends object>(name: string, views: AsyncIterable<View[]>, widths: Widths<View>): Table {
  const fields = Object.keys(widths) as (keyof View & string)[];
  const rowOf = (view: View): Cell[] =>
    fields.map((field) => {
      const value = view[field];
      if (typeof value === 'boolean') return String(value);
      if (value === null || !MONEY_FIELDS.has(field))
        return value instanceof Object ? JSON.stringify(value) : (value as Cell);
      const decimals = decimalsOf((view as { currency: string }).currency);
      return { major: majorUnits(value as number, decimals), decimals };
    });
  async function* pages(): AsyncGenerator<Cell[][]> {
    for await (const rows of views) yield rows.map(rowOf);
  }
  return { name, columns: fields.map((field) => ({ name: field, width: widths[field] })), pages: pages() };
}
