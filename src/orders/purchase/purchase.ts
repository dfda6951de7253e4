import type { Location } from '../../client/resources.js';
import type { Metadata } from '../../http/validation/fields.js';
import { Problem } from '../../http/problems/problem.js';
import type { OrderRecord } from '../../ledger/records/records.js';
import type { Person } from '../../people/person.js';
import type { Credentials } from '../../sales/access.js';
import { TWICE } from '../../sales/sale-rules.js';
import type { NewCart, NewOrder } from '../order.dto.js';

export interface Wanted {
  sku: string;
  quantity: number;
}

/** One order, or a cart of them. */
export interface Purchase extends Credentials {
  saleId: string;
  buyerId: string;
  items: Wanted[];
  isCart: boolean;
  metadata?: Metadata;
  location?: Location;
  pass?: string;
  expectedAmount?: number;
  retryKey?: string;
  /** Made by the shop's server, which needs no access rule and no pass, and also sees hidden sales and hidden stock. */
  byShop: boolean;
  /** Made by a rehearsal's crowd, which keeps a buyer's rules but sees a hidden sale. */
  isSimulated?: boolean;
  /** Of the request. No order is made once the client has closed it, even by half: that looks the same as hanging up. */
  connection?: { readable: boolean };
}

export const LIMITS = ['sale', 'group', 'item', 'lapsed', 'person'] as const;

export type Limit = (typeof LIMITS)[number];

/** What a process finds against a buyer by itself. A repeat of an earlier request is still answered. */
export type Objection = 'banned' | 'not_eligible' | 'pass_required' | 'outside_region';

export interface Eligibility {
  objection?: Objection;
  /** From when the access rules let them buy. */
  fromMs: number;
  lackingClaim?: string;
  person?: Person;
}

/** `sku` is the item of a cart that is refused. */
export type Refusal = { sku?: string } & (
  | { kind: 'no_sale' | 'no_carts' | 'no_item' | 'paused' | 'ended' | 'idempotency_conflict' | 'backlog' | Objection }
  | { kind: 'code_used' | 'removed' | 'edited' }
  | { kind: 'lacking_claim'; claim: string }
  | { kind: 'not_started'; startsAtMs: number }
  | { kind: 'price_changed'; amount: number }
  | { kind: 'limit_reached'; limit: Limit; orderIds: string[] }
  | { kind: 'sold_out'; mayReturn: boolean }
  | { kind: 'insufficient_stock'; available: number | null }
);

export type PurchaseOutcome = { kind: 'created' | 'replayed'; orders: OrderRecord[] } | Refusal;

export function purchaseOf(
  saleId: string,
  { buyerId, claims }: Pick<Purchase, 'buyerId' | 'claims'>,
  body: NewOrder | NewCart,
  retryKey?: string,
  connection?: Purchase['connection'],
): Purchase {
  const { metadata, location, code, pass, expectedAmount } = body;
  const isCart = 'items' in body;
  const items = isCart ? cartItemsOf(body) : [{ sku: body.sku, quantity: body.quantity ?? 1 }];
  return {
    saleId,
    buyerId,
    claims,
    items,
    isCart,
    metadata,
    location,
    code,
    pass,
    expectedAmount,
    retryKey,
    byShop: false,
    connection,
  };
}

function cartItemsOf({ items }: NewCart): Wanted[] {
  const repeat = items.findIndex(({ sku }, at) => items.findIndex((other) => other.sku === sku) < at);
  if (repeat >= 0) throw Problem.invalid([{ field: `items[${repeat}].sku`, ...TWICE }]);
  return items.map(({ sku, quantity = 1 }) => ({ sku, quantity }));
}

/** Reads a refusal as the scripts write it. */
export function refusalOf(kind: string, detail = ''): Refusal {
  switch (kind) {
    case 'not_started':
      return { kind, startsAtMs: Number(detail) };
    case 'price_changed':
      return { kind, amount: Number(detail) };
    case 'limit_reached': {
      const [limit, ...orderIds] = detail.split(',');
      return { kind, limit: limit as Limit, orderIds };
    }
    case 'sold_out':
      return { kind, mayReturn: detail === '1' };
    case 'insufficient_stock':
      return { kind, available: detail === '' ? null : Number(detail) };
    default:
      return { kind } as Refusal;
  }
}
