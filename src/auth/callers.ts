import { Injectable } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { RATE_LIMITED, RateLimits } from '../abuse/rate-limits.js';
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

/** Checks a request's token and, unless a buyer only reads, the rate limits. */
@Injectable()
export class Callers implements CallerCheck {
  constructor(
    private readonly admins: AdminTokens,
    private readonly buyers: BuyerTokens,
    private readonly rateLimits: RateLimits,
  ) {}

  admit(request: FastifyRequest, kind: CallerKind): Soon<void> {
    if (kind !== 'buyer') return this.admitAdmin(request, kind);
    return andThen(this.buyers.buyerOf(bearerTokenOf(request)), (buyer) => {
      request.caller = buyer;
      if (!isRead(request) && !this.rateLimits.allows(request, buyer.buyerId)) throw RATE_LIMITED;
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
