// Ids are strings, times are RFC 3339, and money is an integer count of the currency's minor unit.

export type Metadata = Record<string, string>;

export interface Page<T> {
  data: T[];
  nextCursor: string | null;
}

export interface PageQuery {
  limit?: number;
  cursor?: string;
}

export interface Period {
  from?: string;
  to?: string;
}

interface ItemOptions {
  title: string;
  limitPerBuyer: number | null;
  active: boolean;
  metadata: Metadata;
  /** The id of one of the sale's groups. */
  group: string | null;
  /** The item whose units this one sells too. */
  stockOf: string | null;
  /** Its time slot. */
  startsAt: string | null;
  endsAt: string | null;
}

export interface Item extends ItemOptions {
  sku: string;
  price: number;
  /** Like `available`, null for buyers if the sale hides its stock. */
  stock: number | null;
  available: number | null;
  availability: 'available' | 'reserved' | 'sold_out';
  status: 'scheduled' | 'live' | 'ended';
}

export interface NewItem extends Partial<ItemOptions> {
  sku: string;
  price: number;
  /** Needed unless it has `stockOf`. */
  stock?: number;
}

/** With none of `claim`, `code` and `invited` it matches everyone. */
export interface NewAccessRule {
  claim?: string;
  values?: string[];
  /** A role below `operator` reads null, which cannot be sent back. */
  code?: string | null;
  /** Matches a buyer whose id is invited, or who shows a personal code. */
  invited?: true;
  /** Null follows the sale's start. */
  startsAt?: string | null;
}

/** Buyers see only `kind` and `startsAt`. */
export interface AccessRule extends NewAccessRule {
  kind: 'claim' | 'code' | 'invited' | 'everyone';
  startsAt: string | null;
}

/** A personal code, or an invited buyer. */
export interface Invitation {
  id: string;
  code: string | null;
  buyerId: string | null;
  /** The buyer who got an order or an entry with it. */
  usedBy: string | null;
}

/** `generate` is how many codes to make. */
export type NewInvitations = { codes: string[] } | { buyerIds: string[] } | { generate: number };

/** For a sale's `onePer`. */
export type Claims = Record<string, string | number | (string | number)[]>;

export interface Group {
  id: string;
  limitPerBuyer: number | null;
}

export interface RoomRules {
  opensAt: string;
  /** 0 holds the door. */
  admitPerSecond: number;
  passSeconds: number;
}

interface SaleBasics {
  title: string;
  startsAt: string;
  endsAt: string;
}

interface SaleOptions {
  paymentWindowSeconds: number;
  /** Null for the default: a tenth of the payment window, and at most 30. */
  paymentGraceSeconds: number | null;
  latePaymentSeconds: number;
  limitPerBuyer: number | null;
  maxLapsedOrders: number | null;
  visibility: 'public' | 'unlisted' | 'hidden';
  showStock: boolean;
  line: 'off' | 'waitlist' | 'draw';
  linePerSecond: number | null;
  access: NewAccessRule[];
  /** Names of claims. Each of their values belongs to the first buyer who gets an order or an entry with it. */
  onePer: string[];
  groups: Group[];
  carts: boolean;
  /** A new room needs `admitPerSecond`. An edit merges its fields. */
  room: Partial<RoomRules> | null;
  challenge: 'off' | 'work' | 'captcha';
  regionIds: string[];
  metadata: Metadata;
}

export interface Sale extends SaleBasics, SaleOptions {
  id: string;
  currency: string;
  /** Set if an operator ended it before `endsAt`. */
  endedAt: string | null;
  paymentGraceSeconds: number;
  access: AccessRule[];
  room: RoomRules | null;
  /** A rehearsal. */
  test: boolean;
  items: Item[];
  status: 'scheduled' | 'live' | 'paused' | 'ended' | 'closed';
}

export interface NewSale extends SaleBasics, Partial<SaleOptions> {
  id?: string;
  currency: string;
  items: NewItem[];
  test?: boolean;
}

export interface Crowd {
  buyers: number;
  seconds: number;
}

export interface SaleDeletion {
  orders: number;
  payments: number;
  entries: number;
  /** Why the sale cannot be deleted now. */
  refusal: string | null;
}

export interface Buyer {
  buyerId: string;
  orders: number;
  entries: number;
  messages: number;
  follows: number;
  banned: boolean;
  /** The sales that must close before an erasure. */
  openSaleIds: string[];
}

export type SaleEdit = Partial<SaleBasics & SaleOptions> & {
  /** Items' time slots that move in the same step, as when a sale is postponed. */
  slots?: Pick<NewItem, 'sku' | 'startsAt' | 'endsAt'>[];
};

export interface StockReading {
  saleId: string;
  items: { sku: string; total: number; available: number; reserved: number; sold: number; waiting: number }[];
  unpersisted: number;
}

export interface NewStockAdjustment {
  sku: string;
  delta: number;
  reason: string;
}

export interface StockAdjustment extends NewStockAdjustment {
  id: string;
  createdAt: string;
}

export interface AuditReport {
  saleId: string;
  ok: boolean;
  findings: { code: string; detail: string }[];
}

export interface Location {
  lat: number;
  lng: number;
}

export interface NewEntry {
  sku: string;
  quantity?: number;
  location?: Location;
  /** For an access rule that has one. */
  code?: string;
  /** From the waiting room, if the sale has one. */
  pass?: string;
  /** Of the sale's challenge, if it has no room. */
  solution?: string;
  /** 32 random hex digits that go into the rank. By default the client makes them. A buyer's first in a sale stay. */
  salt?: string;
}

export interface NewOrder extends Omit<NewEntry, 'solution' | 'salt'> {
  metadata?: Metadata;
  /** What the buyer was shown. Any other amount is refused. */
  expectedAmount?: number;
}

export interface NewCart extends Omit<NewOrder, 'sku' | 'quantity'> {
  items: { sku: string; quantity?: number }[];
}

/** Its id is its first order's. */
export interface Cart extends Pick<Order, 'id' | 'saleId' | 'buyerId' | 'amount' | 'currency' | 'expiresAt'> {
  orders: Order[];
}

export interface Order {
  id: string;
  saleId: string;
  buyerId: string;
  sku: string;
  quantity: number;
  unitPrice: number;
  amount: number;
  currency: string;
  status: 'pending_payment' | 'paid' | 'cancelled' | 'expired' | 'refunded';
  version: number;
  metadata: Metadata;
  createdAt: string;
  expiresAt: string;
  updatedAt: string;
  /** Why the shop cancelled it, if it said. */
  cancelReason: string | null;
  cartId: string | null;
  cartAmount: number | null;
  /** The shipping or coupon that the checkout is about to add to the order or its cart. */
  checkoutAdjustment: number;
  test: boolean;
  /** The store's cart or order that it is bound to. */
  checkoutReference: string | null;
  /** The units that refunds have taken back. The order is `refunded` once that is all of them. */
  returnedQuantity: number;
  /** Those of the returned units that were put on sale again. */
  restockedQuantity: number;
}

export interface OrderDetails extends Order {
  paidAt: string | null;
  expiredAt: string | null;
  cancelledAt: string | null;
  refundedAt: string | null;
  payments: Payment[];
}

export interface NewCheckout {
  /** Who is signed in at the store. */
  buyerId: string;
  /** The store's own cart or order. */
  reference: string;
  /** The present reference, when the store has given that one up. */
  replaces?: string;
  /** How long the buyer has to pay from now. Default 120. */
  holdSeconds?: number;
  /** Must match the sale's. Default false. */
  test?: boolean;
}

/** What to charge for an order or a cart. */
export interface Checkout extends Omit<Cart, 'orders'> {
  reference: string;
  lines: { orderId: string; sku: string; title: string; quantity: number; unitPrice: number }[];
}

export interface NewPayment {
  provider: string;
  reference: string;
  amount: number;
  /** What the checkout added or took off. `amount - adjustment` must be the order's amount. */
  adjustment?: number;
  currency: string;
}

export interface Payment extends Required<NewPayment> {
  id: string;
  orderId: string;
  saleId: string | null;
  status: 'applied' | 'refund_due' | 'refunded';
  reason:
    'amount_mismatch' | 'late' | 'cancelled' | 'duplicate' | 'unknown_order' | 'test_sale' | 'refund_failed' | null;
  /** The total refunded so far. */
  refundedAmount: number;
  createdAt: string;
  refundedAt: string | null;
  test: boolean;
  /** What the shop still owes, after refunds and open or lost disputes. */
  dueAmount: number;
  dispute: Dispute | null;
}

export interface Dispute {
  status: 'open' | 'won' | 'lost';
  amount: number;
}

/** Both numbers are totals so far, not steps. */
export interface Return {
  orderId: string;
  quantity: number;
  /** Default: its present total. */
  restocked?: number;
}

/** One movement of money. It never changes. */
export interface StatementRow extends Pick<Payment, 'currency' | 'provider' | 'reference' | 'orderId' | 'saleId'> {
  id: string;
  createdAt: string;
  kind: 'payment' | 'refund' | 'refund_failed' | 'chargeback' | 'chargeback_reversed';
  /** Negative if money has left the shop. */
  amount: number;
  paymentId: string;
}

export interface Refund {
  /** The new total, not a step. Default: the whole, or with `returns` the present total. */
  refundedAmount?: number;
  /** The call gets `invalid_state` if the payment's total is another. */
  previousRefundedAmount?: number;
  returns?: Return[];
  /** The orders that a partial refund takes back. */
  orderIds?: string[];
  restock?: boolean;
}

export interface PaymentWithOrder extends Payment {
  order: Order | null;
}

export interface Entry {
  saleId: string;
  buyerId: string;
  sku: string;
  quantity: number;
  state: 'waiting' | 'ordered' | 'withdrawn' | 'lost';
  /** Why it is lost. Null in other states, and for a loss from before 0.2.0. */
  reason: LostEntry['reason'] | null;
  /** From 1. Null unless waiting, and before a draw. */
  position: number | null;
  orderId: string | null;
  /** What the buyer needs to check a draw. Null once erased, and for an entry from before 0.2.0. */
  salt: string | null;
  createdAt: string;
  updatedAt: string;
}

export interface Access {
  /** From when this buyer may buy. Null if they may not. */
  startsAt: string | null;
  codeAccepted: boolean;
}

export interface Draw {
  saleId: string;
  seedHash: string;
  /** Like `data`, there only from the sale's start. */
  seed?: string;
  data?: { sku: string; rank: string }[];
  nextCursor: string | null;
}

export type InboxMessage = { id: string; saleId: string; createdAt: string } & (
  | { type: 'order.created' | 'order.paid' | 'order.expired' | 'order.cancelled'; data: Order }
  | { type: 'payment.refund_due'; data: Payment }
  | { type: 'entry.lost'; data: Pick<LostEntry, 'sku' | 'reason'> }
  | { type: 'sale.started'; data: Omit<SaleStart, 'saleId'> }
  | { type: 'sale.announcement'; data: { text: string } }
);

/** Units that go from the store into a sale. The store subtracts `delta` from its own count, once for each event id. */
export interface StockMove {
  saleId: string;
  /** For shared stock, its owner's. */
  sku: string;
  delta: number;
  cause: 'added' | 'edited' | 'removed' | 'adjusted' | 'closed' | 'returned';
  /** Of an adjustment. */
  reason?: string;
}

export interface SaleStart {
  saleId: string;
  title: string;
  startsAt: string;
}

export interface LostEntry {
  saleId: string;
  buyerId: string;
  sku: string;
  reason: 'ended' | 'limit' | 'stock' | 'banned' | 'removed';
}

export interface Follower {
  buyerId: string;
}

/** An entry of the feed, and the body of a webhook. */
export type FeedEvent = { id: string; createdAt: string; test: boolean } & (
  | { type: `order.${'created' | 'paid' | 'updated' | 'cancelled' | 'expired' | 'refunded'}`; data: Order }
  | {
      type: `payment.${'refund_due' | 'refunded' | 'partially_refunded' | 'refund_failed' | 'dispute_updated'}`;
      data: Payment;
    }
  | { type: 'sale.closed'; data: StockReading }
  | { type: 'sale.started'; data: SaleStart }
  | { type: 'stock.moved'; data: StockMove }
  | { type: 'entry.lost'; data: LostEntry }
);

export interface FeedQuery extends PageQuery {
  saleId?: string;
  orderId?: string;
  type?: FeedEvent['type'];
  /** The events of test sales, in place of the real ones. */
  test?: boolean;
}

export interface Webhook {
  id: string;
  url: string;
  /** Null for every type but `stock.moved`, `sale.started` and `entry.lost`. */
  types: FeedEvent['type'][] | null;
  /** The most requests at once. */
  concurrency: number;
  /** It gets the events of test sales, in place of the real ones. */
  test: boolean;
  active: boolean;
  createdAt: string;
}

export interface ListedWebhook extends Webhook {
  /** Pending and failed deliveries, counted up to 10,000. */
  undelivered: number;
  /** Why one of those failed. */
  error: string | null;
  errorCode: Delivery['errorCode'];
  responseStatus: number | null;
}

export interface Delivery {
  id: string;
  eventId: string;
  orderId: string | null;
  type: FeedEvent['type'];
  status: 'pending' | 'delivered' | 'failed';
  attempts: number;
  responseStatus: number | null;
  error: string | null;
  /** Stable, unlike `error`. */
  errorCode: 'status' | 'timeout' | 'closed' | 'private_address' | 'network' | null;
  createdAt: string;
  lastAttemptAt: string | null;
  nextAttemptAt: string | null;
}
