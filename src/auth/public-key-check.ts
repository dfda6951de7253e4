import { hash, type KeyObject } from 'node:crypto';
import { type Algorithm, createVerifier } from 'fast-jwt';
import { LRUCache } from 'lru-cache';
import type { SignatureCheck } from './hmac.js';

// About 30 MB, whatever the size of the tokens.
const MAX_REMEMBERED = 250_000;

/** Digests of a key and a token that it has signed. All keys share it, so it outlasts each fetch of a key set. */
const proven = new LRUCache<string, true>({ maxSize: MAX_REMEMBERED, sizeCalculation: () => 1 });

/** Such a signature costs more than the rest of a refusal, and buyers come again. So each is checked once. */
export function publicKeyCheck(key: KeyObject, algorithms: Algorithm[]): SignatureCheck {
  const pem = key.export({ type: 'spki', format: 'pem' });
  const keyDigest = hash('sha256', pem, 'base64');
  const verify = createVerifier({ key: pem, algorithms, ignoreNotBefore: true, ignoreExpiration: true });
  return (token) => {
    const digest = hash('sha256', keyDigest + token, 'binary');
    if (proven.get(digest)) return true;
    try {
      verify(token);
    } catch {
      return false;
    }
    proven.set(digest, true);
    return true;
  };
}
