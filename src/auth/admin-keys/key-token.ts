import { createHash, createHmac, randomBytes } from 'node:crypto';

// Lets a secret scanner, and this service, tell a key from any other token.
const PREFIX = 'fsk_';

export interface Retry {
  key: string;
  adminToken: string;
}

export function newSalt(): string {
  return randomBytes(32).toString('hex');
}

/** A repeat of a request must get the first one's token, and MySQL alone must not give it. So it takes all three parts. */
export function keyTokenOf(salt: string, retry?: Retry): string {
  const hmac = createHmac('sha256', salt).update(JSON.stringify([retry?.key, retry?.adminToken]));
  return PREFIX + hmac.digest('base64url');
}

export function isKeyToken(token: string): boolean {
  return token.startsWith(PREFIX);
}

/** A token is 256 random bits, so a slow hash would add nothing. */
export function digestOf(token: string): string {
  return createHash('sha256').update(token).digest('hex');
}
