import { Injectable } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { RATE_LIMITED, RateLimits } from '../abuse/rate-limits.js';
import type { CallerCheck, CallerKind } from '../http/caller-check.js';
import { andThen, type Soon } from '../runtime/soon.js';
import { AdminTokens } from './admin-tokens.js';
import { requireRole } from './admin.guard.js';
import { bearerTokenOf } from './bearer.js';
import { BuyerTokens } from './buyer-tokens.js';

/** Checks a request's token and, unless a buyer only reads, the rate limits. */
@Injectable()
export class Callers implements CallerCheck {
  constructor(
    private readonly admins: AdminTokens,
    private readonly buyers: BuyerTokens,
    private readonly rateLimits: RateLimits,
  ) {}

  admit(request: FastifyRequest, kind: CallerKind): Soon<void> {
    if (kind !== 'buyer') return requireRole(this.admins, request, kind);
    return andThen(this.buyers.buyerOf(bearerTokenOf(request)), (buyer) => {
      request.caller = buyer;
      const isRead = request.method === 'GET' || request.method === 'HEAD';
      if (!isRead && !this.rateLimits.allows(request, buyer.buyerId)) throw RATE_LIMITED;
    });
  }
}
