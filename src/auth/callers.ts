import { Injectable } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { networkOf, RateLimiter } from '../abuse/rate-limiter.js';
import { Settings } from '../config/settings.js';
import {
  type AdminRole,
  type CallerCheck,
  type CallerKind,
  includesRole,
  isRead,
  UNKNOWN_ADMIN,
} from '../http/caller.js';
import { Problem } from '../http/problems/problem.js';
import { andThen, type Soon } from '../runtime/soon.js';
import { AdminTokens } from './admin-tokens.js';
import { BuyerTokens } from './buyer-tokens.js';

const RATE_LIMITED = new Problem('rate_limited', 'Too many requests. Wait a second and try again.', {}, 1);

/** Checks a request's token and, unless a buyer only reads, the rate limits, which are kept in this process's memory. */
@Injectable()
export class Callers implements CallerCheck {
  private readonly byBuyer?: RateLimiter;
  private readonly byAddress?: RateLimiter;

  constructor(
    private readonly admins: AdminTokens,
    private readonly buyers: BuyerTokens,
    { rateLimitBuyer, rateLimitIp }: Settings,
  ) {
    if (rateLimitBuyer > 0) this.byBuyer = new RateLimiter(rateLimitBuyer);
    if (rateLimitIp > 0) this.byAddress = new RateLimiter(rateLimitIp);
  }

  admit(request: FastifyRequest, kind: CallerKind): Soon<void> {
    if (kind !== 'buyer') return this.admitAdmin(request, kind);
    return andThen(this.buyers.buyerOf(bearerTokenOf(request)), (buyer) => {
      request.caller = buyer;
      if (isRead(request)) return;
      if (this.byBuyer && !this.byBuyer.allows(buyer.buyerId)) throw RATE_LIMITED;
      if (this.byAddress && !this.byAddress.allows(networkOf(request.ip))) throw RATE_LIMITED;
    });
  }

  private async admitAdmin(request: FastifyRequest, needed: AdminRole): Promise<void> {
    const token = bearerTokenOf(request);
    const caller = token === undefined ? undefined : await this.admins.callerOf(token);
    if (!caller) throw UNKNOWN_ADMIN;
    request.caller = caller;
    if (includesRole(caller.role, needed)) return;
    throw new Problem('forbidden', `This needs ${needed === 'owner' ? 'ADMIN_TOKEN' : `the ${needed} role`}.`).coded(
      needed === 'owner' ? 'needs_admin_token' : 'needs_role',
    );
  }
}

export function bearerTokenOf(request: FastifyRequest): string | undefined {
  const header = request.headers.authorization;
  if (header === undefined) return undefined;
  return header.startsWith('Bearer ') || /^bearer /i.test(header) ? header.slice(7).trimStart() : undefined;
}
