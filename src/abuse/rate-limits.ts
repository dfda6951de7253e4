import { Injectable } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import ipaddr from 'ipaddr.js';
import { Settings } from '../config/settings.js';
import { Problem } from '../http/problems/problem.js';
import { RateLimiter } from './rate-limiter.js';

export const RATE_LIMITED = new Problem('rate_limited', 'Too many requests. Wait a second and try again.', {}, 1);

/** The limits on a buyer's non-GET requests, kept in this process's memory. */
@Injectable()
export class RateLimits {
  private readonly byBuyer?: RateLimiter;
  private readonly byAddress?: RateLimiter;

  constructor({ rateLimitBuyer, rateLimitIp }: Settings) {
    if (rateLimitBuyer > 0) this.byBuyer = new RateLimiter(rateLimitBuyer);
    if (rateLimitIp > 0) this.byAddress = new RateLimiter(rateLimitIp);
  }

  allows(request: FastifyRequest, buyerId: string): boolean {
    if (this.byBuyer && !this.byBuyer.allows(buyerId)) return false;
    return !this.byAddress || this.byAddress.allows(networkOf(request.ip));
  }
}

/** One IPv6 subscriber holds a whole /64, so that counts as one address. Some proxies append the client's port. */
export function networkOf(forwarded: string | undefined = ''): string {
  if (!forwarded.includes(':')) return forwarded.slice(0, 64);
  const address = forwarded.replace(/^\[(.*)\](?::\d+)?$/, '$1').replace(/^([\d.]+):\d+$/, '$1');
  if (!ipaddr.isValid(address)) return address.slice(0, 64);
  const parsed = ipaddr.process(address);
  return parsed instanceof ipaddr.IPv6 ? parsed.parts.slice(0, 4).join(':') : parsed.toString();
}
