import { randomBytes } from 'node:crypto';
import { timeMs } from '../http/formats.js';
import { type FieldError, Problem } from '../http/problem.js';
import type { SaleRecord } from '../ledger/records/records.js';
import type { Item } from './sale-state.js';
import { hasEnded, hasStarted } from './sale-status.js';
import { type ItemEdit, MAX_ITEMS, type NewSale, type SaleEdit } from './sale.dto.js';

// What may be asked of a sale's definition, beyond each field's own rule.

const MAX_VALUE = 9e15;

export const WORTH_TOO_MUCH = 'would take the sum of price × stock in the sale above 9 × 10^15';
export const CLOSED = new Problem('invalid_state', 'The sale is closed, and can no longer be changed.');

export type ItemChange = ItemEdit & { sku: string };

/** Names a field of the change at this index, as the caller's request has it. */
export type FieldName = (index: number, field: 'sku' | 'price' | 'stock' | 'limitPerBuyer') => string;

export function stockFrozen(total: number): string {
  return `cannot change once the item has had an order: it is ${total} now, and stock adjustments (POST …/stock-adjustments) change it`;
}

export function newSale(request: NewSale, nowMs: number): SaleRecord {
  const defaults: SaleRecord = {
    version: 1,
    startsAt: timeMs(request.startsAt),
    endsAt: timeMs(request.endsAt),
    endedAt: null,
    paused: false,
    paymentWindowSeconds: 900,
    latePaymentSeconds: 3600,
    limitPerBuyer: 1,
    maxLapsedOrders: null,
    visibility: 'public',
    line: 'off',
    currency: request.currency,
    showStock: true,
    seed: randomBytes(32).toString('hex'),
    createdAt: nowMs,
    regionIds: [],
    title: request.title,
    metadata: {},
    carts: false,
    linePerSecond: null,
    groups: [],
    access: [],
  };
  return editedSale(defaults, [], request, nowMs);
}

export function editedSale(sale: SaleRecord, items: Item[], edit: SaleEdit, nowMs: number): SaleRecord {
  const { startsAt, endsAt, regionIds, title, metadata, visibility, showStock, line } = edit;
  const { paymentWindowSeconds, latePaymentSeconds, limitPerBuyer, maxLapsedOrders } = edit;
  const edited = withGiven(sale, {
    startsAt: timeMs(startsAt),
    endsAt: timeMs(endsAt),
    regionIds: regionIds === undefined ? undefined : [...new Set(regionIds)],
    title,
    metadata,
    visibility,
    showStock,
    line,
    paymentWindowSeconds,
    latePaymentSeconds,
    limitPerBuyer,
    maxLapsedOrders,
  });
  if (edited.startsAt !== sale.startsAt && (hasStarted(sale, nowMs) || hasEnded(sale, nowMs))) {
    throw new Problem('invalid_state', 'startsAt can change only while the sale is scheduled.');
  }
  if (edited.endsAt !== sale.endsAt && hasEnded(sale, nowMs)) {
    throw new Problem('invalid_state', 'endsAt cannot change once the sale has ended.');
  }
  if (edited.endsAt <= edited.startsAt) {
    throw endsAt === undefined
      ? Problem.invalidField('startsAt', 'must be before endsAt')
      : Problem.invalidField('endsAt', 'must be after startsAt');
  }
  const above = items.find((item) => exceedsSaleLimit(item, edited));
  if (above) throw Problem.invalidField('limitPerBuyer', `must not be below the limit of item ${above.sku}`);
  return edited;
}

/** The changed and the new items, in the order of `changes`. */
export function changedItems(sale: SaleRecord, items: Item[], changes: ItemChange[], fieldName: FieldName): Item[] {
  const bySku = new Map(items.map((item) => [item.sku, item]));
  const seen = new Set<string>();
  const errors: FieldError[] = [];
  let position = items.at(-1)?.position ?? 0;

  const changed = changes.map(({ sku, title, price, stock, limitPerBuyer, active, metadata }, index) => {
    const refuse = (field: Parameters<FieldName>[1], message: string): void =>
      void errors.push({ field: fieldName(index, field), message });
    const present = bySku.get(sku);
    const item = withGiven(present ?? blankItem(sku, ++position), {
      title,
      price,
      total: stock,
      limitPerBuyer,
      active,
      metadata,
    });
    bySku.set(sku, item);

    if (seen.has(sku)) refuse('sku', 'is there twice');
    seen.add(sku);
    if (!present && price === undefined) refuse('price', 'is required for a new item');
    if (!present && stock === undefined) refuse('stock', 'is required for a new item');
    if (!present && bySku.size === MAX_ITEMS + 1) refuse('sku', `is one too many: a sale holds ${MAX_ITEMS} items`);
    if (present?.everOrdered && item.total !== present.total) refuse('stock', stockFrozen(present.total));
    if (exceedsSaleLimit(item, sale))
      refuse('limitPerBuyer', `must not be above the sale's limit of ${sale.limitPerBuyer}`);
    return item;
  });

  const valueOf = ({ price, total }: Item): number => price * total;
  if ([...bySku.values()].reduce((sum, item) => sum + valueOf(item), 0) > MAX_VALUE) {
    const values = changed.map(valueOf);
    errors.push({ field: fieldName(values.indexOf(Math.max(...values)), 'stock'), message: WORTH_TOO_MUCH });
  }
  if (errors.length > 0) throw Problem.invalid(errors);
  return changed;
}

function exceedsSaleLimit(item: Item, sale: SaleRecord): boolean {
  return (item.limitPerBuyer ?? 0) > (sale.limitPerBuyer ?? Infinity);
}

function blankItem(sku: string, position: number): Item {
  const counters = { total: 0, reserved: 0, sold: 0, waiting: 0, everOrdered: false, stocked: 0, version: 0 };
  return {
    sku,
    position,
    title: sku,
    metadata: {},
    price: 0,
    limitPerBuyer: null,
    active: true,
    stockOf: null,
    group: null,
    slotStartsAt: null,
    slotEndsAt: null,
    ...counters,
  };
}

function withGiven<T extends object>(record: T, fields: Partial<T>): T {
  return { ...record, ...Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) };
}
