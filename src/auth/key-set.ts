import type { Log } from '../runtime/log.js';
import { Unavailable } from '../runtime/unavailable.js';
import { within } from '../runtime/within.js';
import { fetchSigningKeys, NO_SIGNING_KEY, type SigningKey } from './key-server.js';
import { headerOf, type Verdict, verifyWithAny } from './token-verifier.js';

// However many unknown key ids arrive, the key server is asked at most this often.
const COOL_DOWN_MS = 5000;
// A key that the shop has withdrawn stops working after this long.
const MAX_AGE_MS = 5 * 60_000;
// A buyer waits this long for a fetch and then gets a 503. The fetch goes on.
const WAIT_MS = 1500;

/** The shop's JWKS. Known keys verify at once, without waiting on the key server, also while it is down. */
export class KeySet {
  private keys: SigningKey[] = [];
  private fetchedAtMs = -Infinity;
  private triedAtMs = -Infinity;
  private fetching?: Promise<void>;
  private isFailing = false;

  constructor(
    private readonly url: string,
    private readonly log: Log,
  ) {}

  verify(token: string): Verdict | Promise<Verdict> {
    const header = headerOf(token);
    if (!header) return 'malformed';
    const known = this.keysFor(header.kid);
    if (known.length === 0 || performance.now() - this.fetchedAtMs > MAX_AGE_MS) this.refresh();
    if (known.length > 0) return verifyWithAny(known, token);
    return within(WAIT_MS, 'fetching the key set', Promise.resolve(this.fetching)).then(() => {
      // A 401 would log the buyer out for the key server's fault.
      if (this.isFailing && this.keys.length === 0) throw new Unavailable('the key set cannot be fetched');
      return verifyWithAny(this.keysFor(header.kid), token);
    });
  }

  refresh(): void {
    if (this.fetching || performance.now() - this.triedAtMs < COOL_DOWN_MS) return;
    this.triedAtMs = performance.now();
    this.fetching = fetchSigningKeys(this.url)
      .then((keys) => {
        this.keys = keys;
        this.fetchedAtMs = performance.now();
        this.isFailing = false;
        if (keys.length === 0) this.log.fault('reading JWT_JWKS_URL', new Unavailable(NO_SIGNING_KEY));
      })
      .catch((error: unknown) => {
        this.isFailing = true;
        this.log.fault('fetching JWT_JWKS_URL', error);
      })
      .finally(() => (this.fetching = undefined));
  }

  private keysFor(keyId: unknown): SigningKey[] {
    return this.keys.filter(({ id }) => keyId === undefined || id === keyId);
  }
}
