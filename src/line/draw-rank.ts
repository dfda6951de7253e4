import { createHash, createHmac, randomBytes } from 'node:crypto';

// All values are hex. Buyers recompute them, so they are part of the API.

export const SALT = /^[0-9a-fA-F]{32}$/;

export function newSalt(): string {
  return randomBytes(16).toString('hex');
}

export function seedHashOf(seed: string): string {
  return createHash('sha256').update(Buffer.from(seed, 'hex')).digest('hex');
}

/**
 * The lowest rank is first. Nothing in it depends on when, or how often, the buyer entered.
 * The salt keeps others from trying buyer ids against the public seed. An entry from before 0.2.0 has none.
 */
export function rankOf(seed: string, sku: string, buyerId: string, salt?: string): string {
  const parts = salt ? [sku, buyerId, salt] : [sku, buyerId];
  return createHmac('sha256', Buffer.from(seed, 'hex')).update(parts.join('\n')).digest('hex');
}
