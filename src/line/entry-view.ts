import type { Entry } from '../client/resources.js';
import * as schema from '../http/schemas.js';
import { ENTRY, ENTRY_STATES, LOSS_REASONS } from '../ledger/records/records.js';
import { isoTime } from '../runtime/iso-time.js';

export const ENTRY_SCHEMA = schema.named(
  'Entry',
  schema.object({
    saleId: schema.text,
    buyerId: schema.text,
    sku: schema.text,
    quantity: schema.integer,
    state: schema.choice(ENTRY_STATES),
    reason: {
      ...schema.nullable(schema.choice(LOSS_REASONS)),
      description: 'Why it is lost. Null in other states, and for a loss from before 0.2.0.',
    },
    position: { ...schema.nullable(schema.integer), description: 'From 1. Null unless waiting, and before a draw.' },
    orderId: schema.nullable(schema.text),
    salt: {
      ...schema.nullable(schema.text),
      description: 'In lower-case hex. Null once erased, and for an entry from before 0.2.0.',
    },
    createdAt: schema.time,
    updatedAt: schema.time,
  }),
);

/** The entry's place stays out: before a draw it would give away the rank. */
export function entryView(saleId: string, record: string, position = ''): Entry {
  const { buyerId, sku, quantity, state, lossReason, orderId, salt, createdAt, updatedAt } = ENTRY.decode(record);
  return {
    saleId,
    buyerId,
    sku,
    quantity,
    state,
    reason: lossReason,
    position: position === '' ? null : Number(position),
    orderId,
    salt,
    createdAt: isoTime(createdAt),
    updatedAt: isoTime(updatedAt),
  };
}
