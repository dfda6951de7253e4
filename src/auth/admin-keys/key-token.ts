import { createHash, randomBytes } from 'node:crypto';

// Lets a secret scanner, and this service, tell a key from any other token.
const PREFIX = 'fsk_';

export function newKeyToken(): string {
  return PREFIX + randomBytes(32).toString('base64url');
}

export function isKeyToken(token: string): boolean {
  return token.startsWith(PREFIX);
}

/** A token is 256 random bits, so a slow hash would add nothing. */
export function digestOf(token: string): string {
  return createHash('sha256').update(token).digest('hex');
}
