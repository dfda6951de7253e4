import type { Group } from '../../client/resources.js';
import type { OrderStatus } from './order-status.js';
import { PAYMENT } from './payment-record.js';
import {
  added,
  boolean,
  flag,
  integer,
  integerOrZero,
  json,
  list,
  metadata,
  orNull,
  RecordKind,
  type RecordOf,
  text,
  word,
  wordOr,
} from './record-kind.js';

// The order of the fields is the stored format. A new field goes last, wrapped in `added`.
// Times are milliseconds since 1970.

export const VISIBILITIES = ['public', 'unlisted', 'hidden'] as const;
export const LINE_MODES = ['off', 'waitlist', 'draw'] as const;
export const CHALLENGES = ['off', 'work', 'captcha'] as const;
export const ENTRY_STATES = ['waiting', 'ordered', 'withdrawn', 'lost'] as const;
export const LOSS_REASONS = ['ended', 'limit', 'stock', 'banned', 'removed'] as const;

/** With none of `claim`, `code` and `invited` it matches everyone. */
export interface AccessRule {
  claim?: string;
  values?: string[];
  code?: string;
  invited?: true;
  /** Default: the sale's. */
  startsAt?: number;
}

export interface RoomRules {
  opensAt: number;
  admitPerSecond: number;
  passSeconds: number;
}

export const SALE = new RecordKind('sale', 'sales', 'none', {
  /** Rises with every edit of the sale or of an item. */
  version: integer,
  startsAt: integer,
  endsAt: integer,
  /** Set if an operator ended the sale before `endsAt`. */
  endedAt: orNull(integer),
  paused: boolean,
  paymentWindowSeconds: integer,
  latePaymentSeconds: integer,
  limitPerBuyer: orNull(integer),
  maxLapsedOrders: orNull(integer),
  visibility: word<(typeof VISIBILITIES)[number]>(),
  line: word<(typeof LINE_MODES)[number]>(),
  currency: text,
  showStock: boolean,
  /** The secret of a draw, in hex. */
  seed: text,
  createdAt: integer,
  regionIds: json<string[]>(),
  title: json<string>(),
  metadata,
  carts: added(flag),
  linePerSecond: added(orNull(integer)),
  groups: added(list<Group>()),
  access: added(list<AccessRule>()),
  room: added(orNull(json<RoomRules>())),
  challenge: added(wordOr<(typeof CHALLENGES)[number]>('off')),
  /** A rehearsal. */
  test: added(flag),
  /** Null for the default, which follows the payment window. */
  paymentGraceSeconds: added(orNull(integer)),
  /** It makes `stock.moved` events. A sale from 0.1.0 makes none, since they could not add up. */
  reportsStock: added(flag),
  /** The names of the claims whose values count once. */
  onePer: added(list<string>()),
  /** The secret under which values become digests. Set with the first `onePer` or rule for the invited, and gone at the close. */
  personKey: added(orNull(text)),
});

export const ITEM = new RecordKind('item', 'sale_items', 'text', {
  sku: text,
  position: integer,
  title: json<string>(),
  metadata,
});

/** What a purchase needs of an item. Its text is apart, so that it is not copied with every batch. */
export const STOCK = new RecordKind('stock', 'stock', 'text', {
  sku: text,
  total: integer,
  reserved: integer,
  sold: integer,
  /** Entries in this SKU's line. */
  waiting: integer,
  everOrdered: boolean,
  price: integer,
  limitPerBuyer: orNull(integer),
  active: boolean,
  /** What operators have put on sale. Refunds move only `total`, so an audit can hold one against the other. */
  stocked: integer,
  /** Rises with every change, so an audit can tell a counter that stood still from one that came back. */
  version: integer,
  /** The item whose counters and line this one uses. Its own stay at 0. */
  stockOf: added(orNull(text)),
  group: added(orNull(text)),
  slotStartsAt: added(orNull(integer)),
  slotEndsAt: added(orNull(integer)),
});

export const ORDER = new RecordKind('order', 'orders', 'id', {
  id: text,
  version: integer,
  status: word<OrderStatus>(),
  buyerId: text,
  sku: text,
  quantity: integer,
  unitPrice: integer,
  currency: text,
  createdAt: integer,
  expiresAt: integer,
  updatedAt: integer,
  paidAt: orNull(integer),
  expiredAt: orNull(integer),
  cancelledAt: orNull(integer),
  refundedAt: orNull(integer),
  /** Expired, or cancelled by its buyer. */
  lapsed: flag,
  fromLine: flag,
  retryKey: orNull(text),
  /** Of the metadata that the purchase carried, which an edit may have replaced since. */
  metadataDigest: orNull(text),
  metadata,
  /** Why the shop cancelled it, in words for the buyer. */
  cancelReason: added(orNull(json<string>())),
  /** The id of its cart's first order. */
  cartId: added(orNull(text)),
  cartAmount: added(orNull(integer)),
  /** On a cart's first order: the ids of the others, in the request's order. */
  cartMateIds: added(list<string>()),
  /** The same on every order of a cart. */
  checkoutAdjustment: added(integerOrZero),
  /** All its units are on sale again after a refund. */
  backOnSale: added(flag),
  /** Of a test sale. */
  test: added(flag),
  /** The store's cart or order that alone may charge for it. The same on every order of a cart. */
  checkoutReference: added(orNull(text)),
  /** The units that were taken back while the order stayed paid. */
  returnedPart: added(integerOrZero),
  /** Those of the returned units that are on sale again, until the order is `backOnSale`. */
  restockedPart: added(integerOrZero),
  /** The orders to which payments that named this one were applied. */
  paymentsMovedTo: added(list<string>()),
});

export const ADJUSTMENT = new RecordKind('adjustment', 'stock_adjustments', 'text', {
  retryKey: text,
  id: text,
  sku: text,
  delta: integer,
  createdAt: integer,
  reason: json<string>(),
});

export const ENTRY = new RecordKind('entry', 'line_entries', 'text', {
  buyerId: text,
  sku: text,
  quantity: integer,
  state: word<(typeof ENTRY_STATES)[number]>(),
  /** Sorts the line: `0` and a draw's rank, or `1` and the number of the change that made the entry. */
  place: text,
  orderId: orNull(text),
  createdAt: integer,
  updatedAt: integer,
  /** The buyer's part in the draw. It stays if they enter again later, so the published ranks never change. */
  drawSku: orNull(text),
  drawRank: orNull(text),
  /** The owner of the stock that its item shares, in whose line it waits. */
  lineSku: added(orNull(text)),
  /** The buyer's secret part of their rank. Their first one stays. */
  salt: added(orNull(text)),
  /** Why it is lost. `removed` is final. */
  lossReason: added(orNull(word<(typeof LOSS_REASONS)[number]>())),
});

/** What a buyer owns in a sale, because they were the first to get an order or an entry with it. */
export const PERSON = new RecordKind('person', 'people', 'text', {
  buyerId: text,
  /** Of their personal code. */
  invitationId: orNull(text),
  /** Of that code and of their claims' values, apart by spaces. */
  digests: orNull(text),
});

/** In the order in which a rebuild loads them. */
export const RECORD_KINDS = [SALE, ITEM, STOCK, ORDER, PAYMENT, ADJUSTMENT, ENTRY, PERSON] as RecordKind[];

export type SaleRecord = RecordOf<typeof SALE>;
export type ItemRecord = RecordOf<typeof ITEM>;
export type StockRecord = RecordOf<typeof STOCK>;
export type OrderRecord = RecordOf<typeof ORDER>;
export type AdjustmentRecord = RecordOf<typeof ADJUSTMENT>;
export type EntryRecord = RecordOf<typeof ENTRY>;

export function returnedQuantityOf({ status, quantity, returnedPart }: OrderRecord): number {
  return status === 'refunded' ? quantity : returnedPart;
}

export function restockedQuantityOf({ backOnSale, quantity, restockedPart }: OrderRecord): number {
  return backOnSale ? quantity : restockedPart;
}
