import { createPublicKey, type JsonWebKey } from 'node:crypto';
import type { Algorithm } from 'fast-jwt';
import type { Settings } from '../config/settings.js';
import type { Log } from '../runtime/log.js';
import { Unavailable } from '../runtime/unavailable.js';
import { algorithmOf, type TokenVerifier, tokenVerifier } from './token-verifier.js';

// However many unknown key ids arrive, the key server is asked at most this often.
const COOL_DOWN_MS = 5000;
// A key that the shop has withdrawn stops working after this long.
const MAX_AGE_MS = 5 * 60_000;
const FETCH_TIMEOUT_MS = 1500;
const MAX_SET_BYTES = 1024 * 1024;
const MAX_KEYS = 100;
const RSA_ALGORITHMS: Algorithm[] = ['RS256', 'RS384', 'RS512', 'PS256', 'PS384', 'PS512'];

type Claims = ReturnType<TokenVerifier>;

/** The shop's JWKS. Known keys verify at once, without waiting on the key server, also while it is down. */
export class KeySet {
  private keys: { id?: unknown; verify: TokenVerifier }[] = [];
  private fetchedAtMs = -Infinity;
  private triedAtMs = -Infinity;
  private fetching?: Promise<void>;
  private isFailing = false;

  constructor(
    private readonly url: string,
    private readonly rules: Settings['jwt'],
    private readonly log: Log,
  ) {}

  verify(token: string): Claims | Promise<Claims> {
    const header = headerOf(token);
    if (!header) return undefined;
    const isKnown = this.keysFor(header.kid).length > 0;
    if (!isKnown || performance.now() - this.fetchedAtMs > MAX_AGE_MS) this.refresh();
    if (isKnown) return this.verifyWith(header.kid, token);
    return Promise.resolve(this.fetching).then(() => {
      // A 401 would log the buyer out for the key server's fault.
      if (this.isFailing && this.keys.length === 0) throw new Unavailable('the key set cannot be fetched');
      return this.verifyWith(header.kid, token);
    });
  }

  private keysFor(keyId: unknown): KeySet['keys'] {
    return keyId === undefined ? this.keys : this.keys.filter(({ id }) => id === keyId);
  }

  private verifyWith(keyId: unknown, token: string): Claims {
    for (const { verify } of this.keysFor(keyId)) {
      const claims = verify(token);
      if (claims) return claims;
    }
    return undefined;
  }

  private refresh(): void {
    if (this.fetching || performance.now() - this.triedAtMs < COOL_DOWN_MS) return;
    this.triedAtMs = performance.now();
    this.fetching = this.fetchKeys()
      .then((keys) => {
        this.keys = keys.slice(0, MAX_KEYS).flatMap((key) => this.usable(key));
        this.fetchedAtMs = performance.now();
        this.isFailing = false;
      })
      .catch((error: Error) => {
        this.isFailing = true;
        this.log.fault('fetching JWT_JWKS_URL', new Unavailable(error.message.replaceAll(this.url, 'the URL')));
      })
      .finally(() => (this.fetching = undefined));
  }

  private async fetchKeys(): Promise<JsonWebKey[]> {
    const response = await fetch(this.url, { signal: AbortSignal.timeout(FETCH_TIMEOUT_MS) });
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
  private usable(jwk: JsonWebKey): KeySet['keys'] {
    try {
      if (jwk.use !== undefined && jwk.use !== 'sig') return [];
      const key = createPublicKey({ key: jwk, format: 'jwk' });
      const fitting = algorithmOf(key);
      // An RSA key may name its own algorithm, but never an HMAC, which would make its public half the secret.
      const algorithm = fitting === 'RS256' ? RSA_ALGORITHMS.find((name) => name === (jwk.alg ?? fitting)) : fitting;
      return algorithm ? [{ id: jwk.kid, verify: tokenVerifier(key, algorithm, this.rules) }] : [];
    } catch {
      return [];
    }
  }
}

function headerOf(token: string): { kid?: unknown } | undefined {
  try {
    return JSON.parse(Buffer.from(token.slice(0, token.indexOf('.')), 'base64url').toString()) as { kid?: unknown };
  } catch {
    return undefined;
  }
}
