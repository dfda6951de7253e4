import { createPublicKey, type JsonWebKey } from 'node:crypto';
import type { Algorithm } from 'fast-jwt';
import { Unavailable } from '../runtime/unavailable.js';
import { algorithmOf, type TokenKey, tokenKey } from './token-keys.js';

const FETCH_TIMEOUT_MS = 10_000;
const MAX_SET_BYTES = 1024 * 1024;
const MAX_KEYS = 100;
const RSA_ALGORITHMS: Algorithm[] = ['RS256', 'RS384', 'RS512', 'PS256', 'PS384', 'PS512'];

export const NO_SIGNING_KEY =
  'the key set holds no usable signing key. If the login signs with a secret, set JWT_SECRET instead';

export interface SigningKey extends TokenKey {
  id: unknown;
}

/** What it throws never holds the URL, which may carry a secret. */
export async function fetchSigningKeys(url: string): Promise<SigningKey[]> {
  try {
    return (await fetchJwks(url)).slice(0, MAX_KEYS).flatMap(usable);
  } catch (error) {
    // The message of `fetch` says only that it failed.
    const { message, cause } = error as Error & { cause?: NodeJS.ErrnoException };
    throw new Unavailable((cause?.message || cause?.code || message).replaceAll(url, 'the URL'));
  }
}

async function fetchJwks(url: string): Promise<JsonWebKey[]> {
  const response = await fetch(url, { signal: AbortSignal.timeout(FETCH_TIMEOUT_MS) });
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    if ((bytes += chunk.length) > MAX_SET_BYTES) throw new Error('the key set is larger than 1 MiB');
    chunks.push(chunk);
  }
  if (!response.ok) throw new Error(`the key server answered ${response.status}`);
  const { keys } = JSON.parse(Buffer.concat(chunks).toString()) as { keys?: unknown };
  if (!Array.isArray(keys)) throw new Error('the reply holds no list of keys');
  return keys as JsonWebKey[];
}

/** A set may also hold encryption keys, and kinds that are unknown here. */
function usable(jwk: JsonWebKey): SigningKey[] {
  try {
    if (jwk.use !== undefined && jwk.use !== 'sig') return [];
    const key = createPublicKey({ key: jwk, format: 'jwk' });
    const fitting = algorithmOf(key);
    // An RSA key may name its own algorithm, but never an HMAC, which would make its public half the secret.
    const algorithm = fitting === 'RS256' ? RSA_ALGORITHMS.find((name) => name === (jwk.alg ?? fitting)) : fitting;
    return algorithm ? [{ id: jwk.kid, ...tokenKey(key, algorithm) }] : [];
  } catch {
    return [];
  }
}
