import { createHash } from 'node:crypto';
import type { Metadata } from '../../http/validation/fields.js';
import { metadata as metadataCodec } from '../../ledger/records/record-kind.js';
import { ORDER, type OrderRecord } from '../../ledger/records/records.js';
import type { Answer } from '../../ledger/sale-store.js';
import type { Person } from '../../people/person.js';
import { type Objection, type Purchase, type PurchaseOutcome, refusalOf } from './purchase.js';

// The texts that go to reserve.lua and come back from it.

const FLAGS = { banned: 'b', not_eligible: 'a', pass_required: 'p', outside_region: 'r' };

/** A purchase on its way to Redis. */
export interface Reservation {
  purchase: Purchase;
  /** Of its first order. */
  orderId: string;
  text: string;
}

/** `fromMs` is given if the access rules let the buyer in later than the sale's start. */
export function reservationOf(
  orderIds: string[],
  purchase: Purchase,
  objection?: Objection,
  fromMs?: number,
  person?: Person,
): Reservation {
  const { buyerId, items, isCart, byShop, retryKey = '', metadata, expectedAmount } = purchase;
  const { sku, quantity } = items[0]!;
  const flags = (byShop ? 's' : '') + (purchase.isSimulated ? 'c' : '') + (objection ? FLAGS[objection] : '');
  const mates = isCart ? items.map((item, at) => ({ id: orderIds[at], ...item })).slice(1) : undefined;
  const terms =
    (mates ?? fromMs ?? expectedAmount ?? person) === undefined
      ? ''
      : JSON.stringify({ mates, fromMs, expectedAmount, person });
  const metadataText = metadata ? metadataCodec.encode(metadata) : '';
  const digest = metadataText !== '' && retryKey !== '' ? digestOf(metadata!) : '';
  const orderId = orderIds[0]!;
  const text = `${orderId}\t${buyerId}\t${sku}\t${quantity}\t${flags}\t${terms}\t\t${retryKey}\t${digest}\t${metadataText}`;
  return { purchase, orderId, text };
}

/** `changes` are those of the batch's outbox entry, if they were asked for. */
export function outcomesOf(batch: Reservation[], answer: Answer): { outcomes: PurchaseOutcome[]; changes?: string } {
  const [blankRecord = '', results = '', changes] = answer.values;
  // V8 keeps a decoded record as a hash table, which takes fifty times as long to copy as its copy does.
  const blank = { ...ORDER.decode(blankRecord) };
  return { outcomes: results.split('\n').map((result, at) => outcomeOf(result, batch[at]!, blank)), changes };
}

function outcomeOf(result: string, { orderId, purchase }: Reservation, blank: OrderRecord): PurchaseOutcome {
  const isPrice = result.charCodeAt(0) <= 0x39;
  if (isPrice) return { kind: 'created', orders: [newOrder(orderId, purchase, Number(result), blank)] };
  const [kind = '', detail, sku] = result.split('\t', 3);
  if (kind === 'made' || kind === 'replayed') {
    const records = result.slice(kind.length + 1).split('\r');
    return { kind: kind === 'made' ? 'created' : kind, orders: records.map((record) => ORDER.decode(record)) };
  }
  return purchase.isCart && sku ? { ...refusalOf(kind, detail), sku } : refusalOf(kind, detail);
}

/** The order of the keys does not make two requests differ. */
function digestOf(metadata: Metadata): string {
  const entries = Object.entries(metadata).sort(([left], [right]) => (left < right ? -1 : 1));
  return createHash('sha256').update(JSON.stringify(entries)).digest('base64url').slice(0, 22);
}

/** Redis sends back only what the purchase did not say itself. */
function newOrder(id: string, purchase: Purchase, unitPrice: number, blank: OrderRecord): OrderRecord {
  return {
    ...blank,
    id,
    status: unitPrice === 0 ? 'paid' : 'pending_payment',
    buyerId: purchase.buyerId,
    sku: purchase.items[0]!.sku,
    quantity: purchase.items[0]!.quantity,
    unitPrice,
    paidAt: unitPrice === 0 ? blank.createdAt : null,
    retryKey: purchase.retryKey ?? null,
    metadata: purchase.metadata ?? blank.metadata,
  };
}
