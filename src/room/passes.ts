import { Injectable } from '@nestjs/common';
import { createSigner } from 'fast-jwt';
import { hmacCheck, type SignatureCheck } from '../auth/hmac.js';
import { type Claims, claimsOf } from '../auth/token-parts.js';
import { RedisClock } from '../redis/redis-clock.js';
import type { Holder } from './holder.js';
import { RoomSecrets } from './room-secrets.js';

/** A pass is a JWT, so that the shop's own proxy or checkout can check it too. */
@Injectable()
export class Passes {
  private readonly signer: (claims: Claims) => string;
  private readonly checks: SignatureCheck[];

  constructor(
    { forPasses }: RoomSecrets,
    private readonly clock: RedisClock,
  ) {
    this.signer = createSigner({ key: forPasses[0]!, algorithm: 'HS256', noTimestamp: true });
    this.checks = forPasses.map((secret) => hmacCheck(Buffer.from(secret), 'HS256'));
  }

  sign({ saleId, saleCreatedAt, buyerId }: Holder, expiresAtMs: number): string {
    return this.signer({ sub: buyerId, aud: saleId, exp: expiresAtMs / 1000, sale_created_at: saleCreatedAt });
  }

  isGood(pass: string | undefined, { saleId, saleCreatedAt, buyerId }: Holder): boolean {
    const claims = pass && this.checks.some((isSigned) => isSigned(pass)) ? claimsOf(pass) : undefined;
    if (claims?.sub !== buyerId || claims.aud !== saleId || claims.sale_created_at !== saleCreatedAt) return false;
    return this.clock.of(saleId).nowMs() < Number(claims.exp) * 1000;
  }
}
