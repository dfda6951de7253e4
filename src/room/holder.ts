import type { OfRoom } from './front/front.entity.js';

/** Whom a ticket, a pass or a challenge is good for: one buyer in one sale. */
export interface Holder extends OfRoom {
  buyerId: string;
}

export function nameOf({ saleId, saleCreatedAt, buyerId }: Holder): string {
  return `${saleId}\t${saleCreatedAt}\t${buyerId}`;
}
