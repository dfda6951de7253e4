import type { Metadata } from '../../http/fields.js';
import type { OrderRecord } from '../../ledger/records/records.js';

export interface Location {
  lat: number;
  lng: number;
}

export interface Purchase {
  saleId: string;
  buyerId: string;
  sku: string;
  quantity: number;
  metadata?: Metadata;
  location?: Location;
  retryKey?: string;
  /** Made by the shop's server, which also sees hidden sales and hidden stock. */
  byShop: boolean;
}

/** What a process finds against a buyer by itself. A repeat of an earlier request is still answered. */
export type Objection = 'banned' | 'outside_region';

export type Refusal =
  | { kind: 'no_sale' | 'no_item' | 'paused' | 'ended' | 'idempotency_conflict' | 'backlog' | Objection }
  | { kind: 'not_started'; startsAtMs: number }
  | { kind: 'limit_reached'; orderIds: string[] }
  | { kind: 'sold_out'; mayReturn: boolean }
  | { kind: 'insufficient_stock'; available: number | null };

export type PurchaseOutcome = { kind: 'created' | 'replayed'; order: OrderRecord } | Refusal;

/** Reads a refusal as the scripts write it. */
export function refusalOf(kind: string, detail = ''): Refusal {
  switch (kind) {
    case 'not_started':
      return { kind, startsAtMs: Number(detail) };
    case 'limit_reached':
      return { kind, orderIds: detail === '' ? [] : detail.split(',') };
    case 'sold_out':
      return { kind, mayReturn: detail === '1' };
    case 'insufficient_stock':
      return { kind, available: detail === '' ? null : Number(detail) };
    default:
      return { kind } as Refusal;
  }
}
