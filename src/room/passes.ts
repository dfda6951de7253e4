import { Injectable } from '@nestjs/common';
import { createSigner } from 'fast-jwt';
import { type Claims, type TokenKey, tokenKey } from '../auth/token-keys.js';
import { verifyWithAny } from '../auth/token-verifier.js';
import { RedisClock } from '../redis/redis-clock.js';
import type { Holder } from './holder.js';
import { RoomSecrets } from './room-secrets.js';

/** A pass is a JWT, so that the shop's own proxy or checkout can check it too. */
@Injectable()
export class Passes {
  private readonly signer: (claims: Claims) => string;
  private readonly keys: TokenKey[];

  constructor(
    { forPasses }: RoomSecrets,
    private readonly clock: RedisClock,
  ) {
    this.signer = createSigner({ key: forPasses[0]!, algorithm: 'HS256', noTimestamp: true });
    this.keys = forPasses.map((secret) => tokenKey(Buffer.from(secret), 'HS256'));
  }

  sign({ saleId, saleCreatedAt, buyerId }: Holder, expiresAtMs: number): string {
    return this.signer({ sub: buyerId, aud: saleId, exp: expiresAtMs / 1000, sale_created_at: saleCreatedAt });
  }

  isGood(pass: string | undefined, { saleId, saleCreatedAt, buyerId }: Holder): boolean {
    if (!pass) return false;
    const claims = verifyWithAny(this.keys, pass);
    if (typeof claims === 'string') return false;
    if (claims.sub !== buyerId || claims.aud !== saleId || claims.sale_created_at !== saleCreatedAt) return false;
    return this.clock.of(saleId).nowMs() < Number(claims.exp) * 1000;
  }
}
