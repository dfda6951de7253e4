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
  'stock.moved',
  'sale.started',
  'entry.lost',
  'payment.dispute_updated',
] as const;

export type EventType = (typeof EVENT_TYPES)[number];

/** What a webhook gets unless it names its types. */
export const DEFAULT_TYPES: EventType[] = EVENT_TYPES.filter(
  (type) => type !== 'stock.moved' && type !== 'sale.started' && type !== 'entry.lost',
);

export function bitOf(type: EventType): number {
  // Lost entries are stored under a bit of their own, whatever their place in the list.
  return 1 << (type === 'entry.lost' ? 30 : EVENT_TYPES.indexOf(type));
}

/**
 * One change in the outbox. The tag is a record kind's name, or an event type if the change makes an event.
 * Some tags carry no row's record: `item.removed` (the SKU), `sale.closed` (the time), `sale.deleted`, `stock.moved`
 * and `entry.lost`.
 */
export interface Change {
  tag: string;
  record: string;
  /** Follows the tag if a script has saved an order that it read: all fields that differ from the version before, apart by spaces. */
  changedFields?: string;
}

/** Its record is the buyer id, the SKU, the reason, the time and a test's flag. */
export const ENTRY_LOST = 'entry.lost';

const TAGS_WITHOUT_RECORD = ['item.removed', 'sale.closed', 'sale.deleted', 'sale.started', 'stock.moved', ENTRY_LOST];

const KIND_BY_TAG = new Map(
  RECORD_KINDS.flatMap((kind) =>
    [
      kind.name,
      ...EVENT_TYPES.filter((type) => !TAGS_WITHOUT_RECORD.includes(type) && type.startsWith(`${kind.name}.`)),
    ].map((tag) => [tag, kind] as const),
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
