import { nameOf, t, type Text } from '../../shared/text.js';
import { ROLE_NAMES } from './session.js';

// What the dashboard calls the API's fields and their values.

export const FIELDS: Record<string, Text> = {
  id: 'ID',
  title: 'Title',
  name: 'Name',
  role: 'Role',
  status: 'Status',
  currency: 'Currency',
  startsAt: 'Starts',
  endsAt: 'Ends',
  expiresAt: 'Pay by',
  paymentWindowSeconds: 'Seconds to pay',
  paymentGraceSeconds: 'Seconds of grace for payments',
  latePaymentSeconds: 'Seconds for late payments',
  limitPerBuyer: 'Limit per buyer',
  maxLapsedOrders: 'Abandoned orders allowed',
  visibility: 'Visibility',
  showStock: 'Stock shown',
  line: 'Line',
  regionIds: 'Regions',
  access: 'Who may buy',
  claim: 'Claim',
  values: 'Values',
  code: 'Presale code',
  onePer: 'One for each person',
  invited: 'With an invitation',
  generate: 'Number of codes',
  added: 'Invitations',
  groups: 'Groups',
  group: 'Group',
  variant: 'Variant',
  slots: 'Time slots',
  stockOf: 'Shares the stock of',
  carts: 'Carts',
  linePerSecond: 'Orders from the line per second',
  room: 'Waiting room',
  'room.opensAt': 'Room opens',
  'room.admitPerSecond': 'Buyers let in per second',
  'room.passSeconds': 'Seconds to buy',
  challenge: 'Check for scripts',
  test: 'Test',
  buyers: 'Buyers',
  seconds: 'Seconds in which they come',
  cancelled: 'Orders cancelled',
  concurrency: 'Requests at once',
  requestId: 'Request ID',
  items: 'Items',
  sku: 'SKU',
  // An item's change does not carry its currency.
  price: 'Price in the smallest unit',
  stock: 'Stock',
  delta: 'Change',
  reason: 'Reason',
  provider: 'Paid through',
  reference: 'Reference',
  replaces: 'In place of',
  holdSeconds: 'Seconds to pay from now',
  amount: 'Amount',
  adjustment: 'Of which shipping or tax',
  checkoutAdjustment: 'Shipping or coupon in the smallest unit',
  refundedAmount: 'Refunded in all',
  previousRefundedAmount: 'Refunded before',
  orderIds: 'Orders returned',
  returns: 'Orders returned',
  orderId: 'Order ID',
  cartId: 'Cart ID',
  restock: 'Restock',
  retried: 'Deliveries',
  text: 'Message',
  url: 'Address',
  types: 'Events',
  buyerId: 'Buyer ID',
  saleId: 'Sale ID',
  quantity: 'Units',
  active: 'Buyers can see and buy it',
  metadata: 'Further data',
  lat: 'Latitude',
  lng: 'Longitude',
  // Of the dashboard's requests, only one that sends a file can have a faulty body.
  body: 'File',
  charset: 'Text encoding',
};

export const EVENTS: Record<string, Text> = {
  'order.created': 'Order placed',
  'order.paid': 'Order paid',
  'order.updated': 'Order changed',
  'order.cancelled': 'Order cancelled',
  'order.expired': 'Order expired',
  'order.refunded': 'Order refunded',
  'payment.refund_due': 'Refund due',
  'payment.refunded': 'Payment refunded',
  'payment.partially_refunded': 'Payment partly refunded',
  'payment.refund_failed': 'Refund failed',
  'payment.dispute_updated': 'Dispute changed',
  'sale.closed': 'Sale closed',
  'sale.started': 'Sale started',
  'stock.moved': 'Stock moved',
  'entry.lost': 'Entry lost',
};

/** Why a payment is, or was, a refund due. */
export const REASONS: Record<string, Text> = {
  amount_mismatch: 'Wrong amount or currency',
  late: 'Paid too late',
  cancelled: 'The order was cancelled',
  duplicate: 'Paid twice',
  unknown_order: 'No such order',
  test_sale: 'Real money for a test sale',
  refund_failed: 'The refund failed at the provider',
};

export const VISIBILITIES: Record<string, Text> = {
  public: 'Public',
  unlisted: 'Only by its link',
  hidden: 'Hidden from buyers',
};

export const CHALLENGES: Record<string, Text> = { off: 'None', work: 'Proof of work', captcha: 'Captcha' };

const CHOICES: Partial<Record<string, Record<string, Text>>> = {
  status: { open: 'Dispute open', won: 'Dispute won', lost: 'Dispute lost' },
  visibility: VISIBILITIES,
  line: { off: 'First come, first served', waitlist: 'Waiting list', draw: 'Draw' },
  challenge: CHALLENGES,
  role: ROLE_NAMES,
  types: EVENTS,
};

const COLUMNS: Record<string, Text> = { ...FIELDS, price: 'Price', limit: 'Limit' };

const LIST_ENTRIES = { items: 'Item {number}', access: 'Rule {number}', groups: 'Group {number}' } as const;

export function valueName(field: string, value: string): string {
  return nameOf(value, CHOICES[field] ?? {});
}

/** The place of a fault: a field, a field of an item, a rule or a group, or a row or a cell of a file. */
export function placeName(field: string): string {
  const [, row, column] = /^row (\d+)(?:, column (.+))?$/.exec(field) ?? [];
  if (row)
    return column ? t('Row {row}, column {column}', { row, column: nameOf(column, COLUMNS) }) : t('Row {row}', { row });
  const [, line] = /^(?:codes|buyerIds)\[(\d+)\]$/.exec(field) ?? [];
  if (line) return t('Row {row}', { row: Number(line) + 1 });
  const [, list, index, name] = /^(items|access|groups)\[(\d+)\](?:\.(.+))?$/.exec(field) ?? [];
  if (!list) return nameOf(field, FIELDS);
  const entry = t(LIST_ENTRIES[list as keyof typeof LIST_ENTRIES], { number: Number(index) + 1 });
  return name ? `${entry} · ${nameOf(name, FIELDS)}` : entry;
}
