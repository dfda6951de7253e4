import { createHash } from 'node:crypto';
import type { Metadata } from '../../http/fields.js';
import { metadata as metadataCodec } from '../../ledger/records/record-kind.js';
import { ORDER, type OrderRecord } from '../../ledger/records/records.js';
import type { Answer } from '../../ledger/sale-store.js';
import { type Objection, type Purchase, type PurchaseOutcome, refusalOf } from './purchase.js';

// The texts that go to reserve.lua and come back from it.

const FLAGS = { banned: 'b', outside_region: 'r' };
const EMPTY_ORDER = ORDER.decode('');

export function purchaseText(orderId: string, purchase: Purchase, objection?: Objection): string {
  const { buyerId, sku, quantity, byShop, retryKey = '', metadata } = purchase;
  const flags = (byShop ? 's' : '') + (objection ? FLAGS[objection] : '');
  const text = metadata ? metadataCodec.encode(metadata) : '';
  const digest = text !== '' && retryKey !== '' ? digestOf(metadata!) : '';
  return `${orderId}\t${buyerId}\t${sku}\t${quantity}\t${flags}\t\t${retryKey}\t${digest}\t${text}`;
}

export function outcomeOf(result: string, orderId: string, purchase: Purchase, answer: Answer): PurchaseOutcome {
  const isPrice = result.charCodeAt(0) <= 0x39;
  if (isPrice) return { kind: 'created', order: newOrder(orderId, purchase, Number(result), answer) };
  const tab = result.indexOf('\t');
  const kind = tab < 0 ? result : result.slice(0, tab);
  const detail = tab < 0 ? '' : result.slice(tab + 1);
  if (kind === 'resent') return { kind: 'created', order: ORDER.decode(detail) };
  return kind === 'replayed' ? { kind, order: ORDER.decode(detail) } : refusalOf(kind, detail);
}

/** The order of the keys does not make two requests differ. */
function digestOf(metadata: Metadata): string {
  const entries = Object.entries(metadata).sort(([left], [right]) => (left < right ? -1 : 1));
  return createHash('sha256').update(JSON.stringify(entries)).digest('base64url').slice(0, 22);
}

/** Redis sends back only what the purchase did not say itself. */
function newOrder(id: string, purchase: Purchase, unitPrice: number, { nowMs, values }: Answer): OrderRecord {
  return {
    ...EMPTY_ORDER,
    id,
    version: 1,
    status: unitPrice === 0 ? 'paid' : 'pending_payment',
    buyerId: purchase.buyerId,
    sku: purchase.sku,
    quantity: purchase.quantity,
    unitPrice,
    currency: values[0]!,
    createdAt: nowMs,
    expiresAt: Number(values[1]),
    updatedAt: nowMs,
    paidAt: unitPrice === 0 ? nowMs : null,
    retryKey: purchase.retryKey ?? null,
    metadata: purchase.metadata ?? EMPTY_ORDER.metadata,
  };
}
