import { defaultPaymentGraceSeconds } from '../client/payment-grace.js';
import * as schema from '../http/schemas.js';
import type { AccessRule as AccessRuleView, Item as ItemView, Sale } from '../client/resources.js';
import { type AccessRule, CHALLENGES, LINE_MODES, type SaleRecord, VISIBILITIES } from '../ledger/records/records.js';
import { freeUnits } from '../ledger/views.js';
import { isoTime } from '../runtime/iso-time.js';
import { type Item, itemsBySku, poolOf, type SaleState } from './sale-state.js';
import { SALE_STATUSES } from './sale-status.js';
import { ITEM_STATUSES, type ItemStatus, itemStatusOf } from './slots.js';

const AVAILABILITIES = ['available', 'reserved', 'sold_out'] as const;
const RULE_KINDS = ['claim', 'code', 'invited', 'everyone'] as const;

/** A viewer sees all that an operator does, but for access codes. */
export type Reader = 'buyer' | 'viewer' | 'operator';

export type SaleView = Sale;

const ACCESS_RULE_SCHEMA = schema.named('AccessRule', {
  ...schema.object(
    {
      kind: schema.choice(RULE_KINDS),
      startsAt: schema.nullable(schema.time),
      claim: schema.text,
      values: schema.listOf(schema.text),
      code: { ...schema.nullable(schema.text), description: 'Null for a role below `operator`.' },
      invited: schema.boolean,
    },
    ['claim', 'values', 'code', 'invited'],
  ),
  description:
    "Buyers see only `kind` and `startsAt`. For an admin, `startsAt` is null if the rule follows the sale's start.",
});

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
    group: schema.nullable(schema.text),
    stockOf: schema.nullable(schema.text),
    startsAt: schema.nullable(schema.time),
    endsAt: schema.nullable(schema.time),
    status: schema.choice(ITEM_STATUSES),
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
    endedAt: { ...schema.nullable(schema.time), description: 'Set if an operator ended it before `endsAt`.' },
    paymentWindowSeconds: schema.integer,
    paymentGraceSeconds: schema.integer,
    latePaymentSeconds: schema.integer,
    limitPerBuyer: schema.nullable(schema.integer),
    maxLapsedOrders: schema.nullable(schema.integer),
    visibility: schema.choice(VISIBILITIES),
    showStock: schema.boolean,
    line: schema.choice(LINE_MODES),
    linePerSecond: schema.nullable(schema.integer),
    access: schema.listOf(ACCESS_RULE_SCHEMA),
    onePer: schema.listOf(schema.text),
    groups: schema.listOf(schema.object({ id: schema.text, limitPerBuyer: schema.nullable(schema.integer) })),
    carts: schema.boolean,
    room: schema.nullable(
      schema.object({ opensAt: schema.time, admitPerSecond: schema.integer, passSeconds: schema.integer }),
    ),
    challenge: schema.choice(CHALLENGES),
    test: schema.boolean,
    regionIds: schema.listOf(schema.text),
    metadata: schema.metadata,
    items: schema.listOf(ITEM_SCHEMA),
    status: schema.choice(SALE_STATUSES),
  }),
);

export function saleView({ id, sale, status, nowMs, items }: SaleState, reader: Reader): SaleView {
  const bySku = itemsBySku(items);
  const showsStock = reader !== 'buyer' || sale.showStock;
  const shown = reader === 'buyer' ? items.filter(({ active }) => active) : items;
  return {
    id,
    title: sale.title,
    currency: sale.currency,
    startsAt: isoTime(sale.startsAt),
    endsAt: isoTime(sale.endsAt),
    endedAt: timeOrNull(sale.endedAt),
    paymentWindowSeconds: sale.paymentWindowSeconds,
    paymentGraceSeconds: sale.paymentGraceSeconds ?? defaultPaymentGraceSeconds(sale.paymentWindowSeconds),
    latePaymentSeconds: sale.latePaymentSeconds,
    limitPerBuyer: sale.limitPerBuyer,
    maxLapsedOrders: sale.maxLapsedOrders,
    visibility: sale.visibility,
    showStock: sale.showStock,
    line: sale.line,
    linePerSecond: sale.linePerSecond,
    access: sale.access.map((rule) => ruleView(rule, sale, reader)),
    onePer: sale.onePer,
    groups: sale.groups,
    carts: sale.carts,
    room: sale.room && { ...sale.room, opensAt: isoTime(sale.room.opensAt) },
    challenge: sale.challenge,
    test: sale.test,
    regionIds: sale.regionIds,
    metadata: sale.metadata,
    items: shown.map((item) => itemView(item, poolOf(item, bySku), itemStatusOf(sale, item, nowMs), showsStock)),
    status,
  };
}

function ruleView({ startsAt, ...secret }: AccessRule, sale: SaleRecord, reader: Reader): AccessRuleView {
  const kind = (['claim', 'code', 'invited'] as const).find((name) => secret[name] !== undefined) ?? 'everyone';
  if (reader === 'buyer') return { kind, startsAt: isoTime(startsAt ?? sale.startsAt) };
  const withheld = kind === 'code' && reader === 'viewer' && { code: null };
  return { kind, ...secret, ...withheld, startsAt: timeOrNull(startsAt ?? null) };
}

function itemView(item: Item, pool: Item, status: ItemStatus, showsStock: boolean): ItemView {
  const free = freeUnits(pool);
  return {
    sku: item.sku,
    title: item.title,
    price: item.price,
    stock: showsStock ? pool.total : null,
    limitPerBuyer: item.limitPerBuyer,
    active: item.active,
    metadata: item.metadata,
    available: showsStock ? free : null,
    availability: free > 0 ? 'available' : pool.reserved > 0 ? 'reserved' : 'sold_out',
    group: item.group,
    stockOf: item.stockOf,
    startsAt: timeOrNull(item.slotStartsAt),
    endsAt: timeOrNull(item.slotEndsAt),
    status,
  };
}

function timeOrNull(atMs: number | null): string | null {
  return atMs === null ? null : isoTime(atMs);
}
