import { createHash, createHmac } from 'node:crypto';

// All values are hex. Buyers recompute them, so they are part of the API.

export function seedHashOf(seed: string): string {
  return createHash('sha256').update(Buffer.from(seed, 'hex')).digest('hex');
}

/** The lowest rank is first. Nothing in it depends on when, or how often, the buyer entered. */
export function rankOf(seed: string, sku: string, buyerId: string): string {
  return createHmac('sha256', Buffer.from(seed, 'hex')).update(`${sku}\n${buyerId}`).digest('hex');
}
