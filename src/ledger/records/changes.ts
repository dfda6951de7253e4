import { RECORD_KINDS } from './records.js';
import type { RecordKind } from './record-kind.js';

/** An event's place in this list is its bit in `event_batches.types`, so new types go last. */
export const EVENT_TYPES = [
  'order.created',
  'order.paid',
  'order.updated',
  'order.cancelled',
  'order.expired',
  'order.refunded',
  'payment.refund_due',
  'payment.refunded',
  'sale.closed',
  'payment.partially_refunded',
  'payment.refund_failed',
] as const;

export type EventType = (typeof EVENT_TYPES)[number];

/**
 * One change in the outbox. The tag is a record kind's name, or an event type if the change makes an event.
 * Four tags carry no record: `item.removed` (the SKU), `sale.closed` (the time), `sale.deleted` and `entry.lost`.
 */
export interface Change {
  tag: string;
  record: string;
  /** Follows the tag if a script has saved an order that it read: all fields that differ from the version before, apart by spaces. */
  changedFields?: string;
}

/** Kept in the event log for the inbox alone: buyer id, SKU, reason and time. Its bit lies above those of the events. */
export const ENTRY_LOST = { tag: 'entry.lost', bit: 1 << 30 } as const;

const TAGS_WITHOUT_RECORD = ['item.removed', 'sale.closed', 'sale.deleted', ENTRY_LOST.tag];

const KIND_BY_TAG = new Map(
  RECORD_KINDS.flatMap((kind) =>
    [kind.name, ...EVENT_TYPES.filter((type) => type !== 'sale.closed' && type.startsWith(`${kind.name}.`))].map(
      (tag) => [tag, kind] as const,
    ),
  ),
);

export function kindOf({ tag }: Change): RecordKind | undefined {
  return KIND_BY_TAG.get(tag);
}

export function isKnown(change: Change): boolean {
  return KIND_BY_TAG.has(change.tag) || TAGS_WITHOUT_RECORD.includes(change.tag);
}

export function parseChanges(text: string): Change[] {
  return text.split('\n').map((change) => {
    const tab = change.indexOf('\t');
    const [head, record] = [change.slice(0, tab), change.slice(tab + 1)];
    const space = head.indexOf(' ');
    return space < 0
      ? { tag: head, record }
      : { tag: head.slice(0, space), record, changedFields: head.slice(space + 1) };
  });
}

export function splitRecords(text: string | undefined): string[] {
  return text ? text.split('\n') : [];
}
