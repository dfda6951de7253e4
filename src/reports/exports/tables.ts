import type { Sql } from '../../database/session.js';
import type { RecordKind } from '../../ledger/records/record-kind.js';
import { PAYMENT } from '../../ledger/records/payment-record.js';
import { ORDER } from '../../ledger/records/records.js';
import { encodedPages } from '../../ledger/records/stored-records.js';
import { type PaymentView, paymentView } from '../../ledger/payment-view.js';
import { type OrderView, orderView } from '../../ledger/views.js';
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
};

const MONEY_FIELDS = new Set([
  'unitPrice',
  'amount',
  'adjustment',
  'refundedAmount',
  'cartAmount',
  'checkoutAdjustment',
]);

export const TABLES = {
  orders: (sql: Sql, saleId: string): Table => tableOf(sql, saleId, ORDER, orderView, ORDER_COLUMNS),
  payments: (sql: Sql, saleId: string): Table => tableOf(sql, saleId, PAYMENT, paymentView, PAYMENT_COLUMNS),
};

/** Each page is a query of its own, so a slow download holds no connection and no snapshot. */
function tableOf<Stored extends object, View extends { currency: string }>(
  sql: Sql,
  saleId: string,
  kind: RecordKind<Stored>,
  viewOf: (saleId: string, record: Stored) => View,
  widths: Widths<View>,
): Table {
  const fields = Object.keys(widths) as (keyof View & string)[];
  const rowOf = (view: View): Cell[] =>
    fields.map((field) => {
      const value = view[field];
      if (typeof value === 'boolean') return String(value);
      if (value === null || !MONEY_FIELDS.has(field))
        return value instanceof Object ? JSON.stringify(value) : (value as Cell);
      const decimals = decimalsOf(view.currency);
      return { major: majorUnits(value as number, decimals), decimals };
    });
  async function* pages(): AsyncGenerator<Cell[][]> {
    for await (const lines of encodedPages(sql, kind as RecordKind, saleId)) {
      yield lines.map((line) => rowOf(viewOf(saleId, kind.decode(line))));
    }
  }
  return { name: kind.table, columns: fields.map((name) => ({ name, width: widths[name] })), pages: pages() };
}
