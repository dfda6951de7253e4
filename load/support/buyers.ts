import { randomInt } from 'node:crypto';
import { type Algorithm, createSigner } from 'fast-jwt';

export interface Buyer {
  id: string;
  token: string;
}

export interface TokenKey {
  /** Or a private key, as PEM. */
  secret: string;
  secretEncoding?: 'utf8' | 'base64';
  secretAlgorithm?: Algorithm;
  buyerClaim?: string;
  issuer?: string;
  audience?: string;
  audienceClaim?: string;
}

const TOKEN_LIFE_MS = 6 * 3_600_000;

/** Makes buyers with distinct random nine-digit ids. */
export class Buyers {
  private readonly sign: (claims: Record<string, string | undefined>) => string;
  // One bit for each possible id: a benchmark draws millions, and untouched pages cost nothing.
  private readonly drawn = new Uint8Array(1e9 / 8);

  constructor(private readonly key: TokenKey) {
    this.sign = createSigner({
      key: Buffer.from(key.secret, key.secretEncoding),
      algorithm: key.secretAlgorithm ?? 'HS256',
      expiresIn: TOKEN_LIFE_MS,
      iss: key.issuer,
    });
  }

  next(): Buyer {
    for (;;) {
      const id = randomInt(1e8, 1e9);
      const [byte, bit] = [this.drawn[id >> 3] ?? 0, 1 << (id & 7)];
      if (byte & bit) continue;
      this.drawn[id >> 3] = byte | bit;
      const { buyerClaim = 'sub', audienceClaim = 'aud', audience } = this.key;
      return { id: String(id), token: this.sign({ [buyerClaim]: String(id), [audienceClaim]: audience }) };
    }
  }

  take(count: number): Buyer[] {
    return Array.from({ length: count }, () => this.next());
  }
}
