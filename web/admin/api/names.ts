import { nameOf, t, type Text } from '../../shared/text.js';
import { ROLE_NAMES } from './session.js';

// What the dashboard calls the API's fields and their values.

export const FIELDS: Record<string, Text> = {
  id: 'ID',
  title: 'Title',
  name: 'Name',
  role: 'Role',
  currency: 'Currency',
  startsAt: 'Starts',
  endsAt: 'Ends',
  expiresAt: 'Pay by',
  paymentWindowSeconds: 'Seconds to pay',
  latePaymentSeconds: 'Seconds for late payments',
  limitPerBuyer: 'Limit per buyer',
  maxLapsedOrders: 'Abandoned orders allowed',
  visibility: 'Visibility',
  showStock: 'Stock shown',
  line: 'Line',
  regionIds: 'Regions',
  items: 'Items',
  sku: 'SKU',
  // An item's change does not carry its currency.
  price: 'Price in the smallest unit',
  stock: 'Stock',
  delta: 'Change',
  reason: 'Reason',
  provider: 'Paid through',
  reference: 'Reference',
  amount: 'Amount',
  adjustment: 'Of which shipping or tax',
  restock: 'Restock',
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
  'sale.closed': 'Sale closed',
};

export const VISIBILITIES: Record<string, Text> = {
  public: 'Public',
  unlisted: 'Only by its link',
  hidden: 'Hidden from buyers',
};

const CHOICES: Partial<Record<string, Record<string, Text>>> = {
  visibility: VISIBILITIES,
  line: { off: 'First come, first served', waitlist: 'Waiting list', draw: 'Draw' },
  role: ROLE_NAMES,
  types: EVENTS,
};

const COLUMNS: Record<string, Text> = { ...FIELDS, price: 'Price', limit: 'Limit' };

export function valueName(field: string, value: string): string {
  return nameOf(value, CHOICES[field] ?? {});
}

/** The place of a fault: a field, an item's field, or a row or a cell of a file. */
export function placeName(field: string): string {
  const [, row, column] = /^row (\d+)(?:, column (.+))?$/.exec(field) ?? [];
  if (row)
    return column ? t('Row {row}, column {column}', { row, column: nameOf(column, COLUMNS) }) : t('Row {row}', { row });
  const [, index, name] = /^items\[(\d+)\]\.(.+)$/.exec(field) ?? [];
  return name
    ? `${t('Item {number}', { number: Number(index) + 1 })} · ${nameOf(name, FIELDS)}`
    : nameOf(field, FIELDS);
}
