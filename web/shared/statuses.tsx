import { Badge } from '@mantine/core';
import { t, type Text } from './text.js';

export type Statuses = Record<string, [name: Text, color: string]>;

export const SALE_STATUSES: Statuses = {
  scheduled: ['Scheduled', 'blue'],
  live: ['Live', 'green'],
  paused: ['Paused', 'orange'],
  ended: ['Ended', 'gray'],
  closed: ['Closed', 'gray'],
};

export const ORDER_STATUSES: Statuses = {
  pending_payment: ['Awaiting payment', 'orange'],
  paid: ['Paid', 'green'],
  cancelled: ['Cancelled', 'gray'],
  expired: ['Expired', 'gray'],
  refunded: ['Refunded', 'grape'],
};

export const PAYMENT_STATUSES: Statuses = {
  refund_due: ['Refund due', 'red'],
  applied: ['Applied', 'green'],
  refunded: ['Refunded', 'grape'],
};

export const DISPUTE_STATUSES: Statuses = {
  open: ['Dispute open', 'orange'],
  won: ['Dispute won', 'green'],
  lost: ['Dispute lost', 'red'],
};

export const ENTRY_STATES: Statuses = {
  waiting: ['Waiting', 'blue'],
  ordered: ['Got an order', 'green'],
  withdrawn: ['Withdrawn', 'gray'],
  lost: ['Not served', 'gray'],
};

export function Status({ of, value }: { of: Statuses; value: string }) {
  const [name, color = 'gray'] = of[value] ?? [];
  return <Badge color={color}>{name ? t(name) : value}</Badge>;
}

export function statusOptions(statuses: Statuses): { value: string; label: string }[] {
  return Object.entries(statuses).map(([value, [name]]) => ({ value, label: t(name) }));
}
