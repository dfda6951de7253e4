/** What the checker is given: all that the clients saw of one sale, and what MySQL holds once it has closed. */

/** A `purchase` is of one item or of a cart, `adjust` sets a checkout adjustment, and `notify` is a payment that Stripe reports. */
export type Action =
  | 'purchase'
  | 'adjust'
  | 'checkout'
  | 'cancel'
  | 'pay'
  | 'notify'
  | 'apply'
  | 'refund'
  | 'dispute'
  | 'enter'
  | 'withdraw'
  | RoomAction;

/** An `exchange` is of a ticket for a pass. */
type RoomAction = 'join' | 'poll' | 'exchange';

/** One request and its reply. Times are of the machine's clock, which Redis shares. */
export interface Exchange {
  action: Action;
  /** The same for a request and all its repeats: the retry key, the reference, or the id that it acts on. */
  intent: string;
  buyerId: string;
  request: Record<string, any>;
  sentAtMs: number;
  answeredAtMs: number;
  /** `broken` if the connection failed, and `silent` if no reply came. */
  status: number | 'broken' | 'silent';
  body: any;
}

export interface Item {
  sku: string;
  price: number;
  stock?: number;
  stockOf?: string;
  group?: string;
  startsAt?: string;
  endsAt?: string;
}

/** As the sale was created. */
export interface Terms {
  items: Item[];
  limitPerBuyer: number;
  onePer?: string[];
  carts?: boolean;
  linePerSecond?: number;
  room?: { admitPerSecond: number };
  groups?: { id: string; limitPerBuyer: number }[];
  access?: { claim?: string; values?: string[]; code?: string; startsAt?: string }[];
}

/** The claim `phone` of a buyer's token. Two of the regulars are second accounts of two others. */
export function phoneOf(buyerId: string): string {
  return buyerId.replace('regular-5', 'regular-1').replace('regular-6', 'regular-2');
}

export interface History {
  terms: Terms;
  /** `EXPIRY_GRACE_SECONDS`. */
  graceMs: number;
  /** The sale's `paymentGraceSeconds`. */
  paymentGraceMs: number;
  exchanges: Exchange[];
}

export interface StoredOrder {
  id: string;
  buyerId: string;
  sku: string;
  quantity: number;
  status: string;
  retryKey: string | null;
  createdAt: number;
  expiresAt: number;
  paidAt: number | null;
  expiredAt: number | null;
  cancelledAt: number | null;
  refundedAt: number | null;
  cartId: string | null;
  checkoutAdjustment: number | null;
  checkoutReference: string | null;
  /** Its refund has restocked it. */
  backOnSale: boolean;
  /** Units that were taken back while it stayed paid, and those that were restocked before all were. */
  returnedPart: number | null;
  restockedPart: number | null;
}

export interface StoredPayment {
  id: string;
  orderId: string;
  reference: string;
  amount: number;
  adjustment: number;
  refundedAmount: number;
  status: string;
  disputeStatus?: string | null;
  /** Its rows in the statement, after the first. */
  movements?: { kind: string; amount: number }[];
  /** Null if it paid for its order. */
  reason: string | null;
}

export interface StoredEntry {
  buyerId: string;
  state: string;
  orderId: string | null;
}

export interface Books {
  stock: { sku: string; total: number; reserved: number; sold: number }[];
  orders: StoredOrder[];
  payments: StoredPayment[];
  /** The references of payments for an order that MySQL does not know, which belong to no sale. */
  strayReferences?: string[];
  entries: StoredEntry[];
  /** The `stock.moved` events. */
  moves: { sku: string; delta: number; cause: string }[];
}

/** The exceptions that the promises make. */
export interface Allowance {
  /** `ORDER_ACK=redis`, and a fault that takes data from Redis. */
  mayLoseUnflushed: boolean;
  /** An old primary may refuse a winner's retry, or show an old front, until it is fenced. */
  hasTwoPrimaries: boolean;
  /** A request may go unanswered, unless instances only stop in good order. */
  mayBreakRequests: boolean;
}
