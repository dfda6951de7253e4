import * as schema from '../http/schemas.js';
import { LINE_MODES, type SaleRecord, VISIBILITIES } from '../ledger/records/records.js';
import { freeUnits } from '../ledger/views.js';
import { isoTime } from '../runtime/iso-time.js';
import type { Item, SaleState } from './sale-state.js';
import { SALE_STATUSES, type SaleStatus } from './sale-status.js';

const AVAILABILITIES = ['available', 'reserved', 'sold_out'] as const;

export interface ItemView extends Pick<Item, 'sku' | 'title' | 'price' | 'limitPerBuyer' | 'active' | 'metadata'> {
  stock: number | null;
  available: number | null;
  availability: (typeof AVAILABILITIES)[number];
}

export interface SaleView extends Omit<
  SaleRecord,
  | 'version'
  | 'startsAt'
  | 'endsAt'
  | 'endedAt'
  | 'paused'
  | 'seed'
  | 'createdAt'
  | 'carts'
  | 'linePerSecond'
  | 'groups'
  | 'access'
> {
  id: string;
  startsAt: string;
  endsAt: string;
  items: ItemView[];
  status: SaleStatus;
}

const ITEM_SCHEMA = schema.named(
  'Item',
  schema.object({
    sku: schema.text,
    title: schema.text,
    price: schema.money,
    stock: schema.nullable(schema.integer),
    limitPerBuyer: schema.nullable(schema.integer),
    active: schema.boolean,
    metadata: schema.metadata,
    available: schema.nullable(schema.integer),
    availability: schema.choice(AVAILABILITIES),
  }),
);

export const SALE_SCHEMA = schema.named(
  'Sale',
  schema.object({
    id: schema.text,
    title: schema.text,
    currency: schema.text,
    startsAt: schema.time,
    endsAt: schema.time,
    paymentWindowSeconds: schema.integer,
    latePaymentSeconds: schema.integer,
    limitPerBuyer: schema.nullable(schema.integer),
    maxLapsedOrders: schema.nullable(schema.integer),
    visibility: schema.choice(VISIBILITIES),
    showStock: schema.boolean,
    line: schema.choice(LINE_MODES),
    regionIds: schema.listOf(schema.text),
    metadata: schema.metadata,
    items: schema.listOf(ITEM_SCHEMA),
    status: schema.choice(SALE_STATUSES),
  }),
);

export function saleView({ id, sale, status, items }: SaleState, reader: 'buyer' | 'admin'): SaleView {
  const shown = reader === 'admin' ? items : items.filter(({ active }) => active);
  return {
    id,
    title: sale.title,
    currency: sale.currency,
    startsAt: isoTime(sale.startsAt),
    endsAt: isoTime(sale.endsAt),
    paymentWindowSeconds: sale.paymentWindowSeconds,
    latePaymentSeconds: sale.latePaymentSeconds,
    limitPerBuyer: sale.limitPerBuyer,
    maxLapsedOrders: sale.maxLapsedOrders,
    visibility: sale.visibility,
    showStock: sale.showStock,
    line: sale.line,
    regionIds: sale.regionIds,
    metadata: sale.metadata,
    items: shown.map((item) => itemView(item, reader === 'admin' || sale.showStock)),
    status,
  };
}

function itemView(item: Item, showsStock: boolean): ItemView {
  const free = freeUnits(item);
  return {
    sku: item.sku,
    title: item.title,
    price: item.price,
    stock: showsStock ? item.total : null,
    limitPerBuyer: item.limitPerBuyer,
    active: item.active,
    metadata: item.metadata,
    available: showsStock ? free : null,
    availability: free > 0 ? 'available' : item.reserved > 0 ? 'reserved' : 'sold_out',
  };
}
