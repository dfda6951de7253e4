import * as schema from '../http/schemas.js';
import type { Order, StockReading } from '../client/resources.js';
import { isoTime } from '../runtime/iso-time.js';
import { ORDER_STATUS_NAMES } from './records/order-status.js';
import { type OrderRecord, restockedQuantityOf, returnedQuantityOf, type StockRecord } from './records/records.js';

// The records as the API and the events show them.

export type OrderView = Order;

export const ORDER_FIELDS = {
  id: schema.text,
  saleId: schema.text,
  buyerId: schema.text,
  sku: schema.text,
  quantity: schema.integer,
  unitPrice: schema.money,
  amount: schema.money,
  currency: schema.text,
  status: schema.choice(ORDER_STATUS_NAMES),
  version: schema.integer,
  metadata: schema.metadata,
  createdAt: schema.time,
  expiresAt: schema.time,
  updatedAt: schema.time,
  cancelReason: schema.nullable(schema.text),
  cartId: schema.nullable(schema.text),
  cartAmount: schema.nullable(schema.money),
  checkoutAdjustment: schema.money,
  test: schema.boolean,
  checkoutReference: schema.nullable(schema.text),
  returnedQuantity: { ...schema.integer, description: 'The units that refunds have taken back.' },
  restockedQuantity: { ...schema.integer, description: 'Those of the returned units that were put on sale again.' },
};

export const ORDER_SCHEMA = schema.named('Order', schema.object(ORDER_FIELDS));

export function orderView(saleId: string, order: OrderRecord): OrderView {
  return {
    id: order.id,
    saleId,
    buyerId: order.buyerId,
    sku: order.sku,
    quantity: order.quantity,
    unitPrice: order.unitPrice,
    amount: order.unitPrice * order.quantity,
    currency: order.currency,
    status: order.status,
    version: order.version,
    metadata: order.metadata,
    createdAt: isoTime(order.createdAt),
    expiresAt: isoTime(order.expiresAt),
    updatedAt: isoTime(order.updatedAt),
    cancelReason: order.cancelReason,
    cartId: order.cartId,
    cartAmount: order.cartAmount,
    checkoutAdjustment: order.checkoutAdjustment,
    test: order.test,
    checkoutReference: order.checkoutReference,
    returnedQuantity: returnedQuantityOf(order),
    restockedQuantity: restockedQuantityOf(order),
  };
}

export const STOCK_READING_SCHEMA = schema.named(
  'StockReading',
  schema.object({
    saleId: schema.text,
    items: schema.listOf(
      schema.object({
        sku: schema.text,
        total: schema.integer,
        available: schema.integer,
        reserved: schema.integer,
        sold: schema.integer,
        waiting: { ...schema.integer, description: "Entries in this SKU's line." },
      }),
    ),
    unpersisted: { ...schema.integer, description: 'Changes that MySQL does not have yet.' },
  }),
);

export function freeUnits({ total, reserved, sold }: StockRecord): number {
  return total - reserved - sold;
}

/** Shared stock is listed once, under its owner. */
export function stockReading(saleId: string, stock: StockRecord[], unpersisted: number): StockReading {
  const items = stock
    .filter(({ stockOf }) => stockOf === null)
    .map((item) => {
      const { sku, total, reserved, sold, waiting } = item;
      return { sku, total, available: freeUnits(item), reserved, sold, waiting };
    });
  return { saleId, items, unpersisted };
}
