import {
  applyDecorators,
  type CanActivate,
  createParamDecorator,
  type ExecutionContext,
  Injectable,
  UseGuards,
} from '@nestjs/common';
import { ApiBearerAuth } from '@nestjs/swagger';
import { RATE_LIMITED, RateLimits } from '../abuse/rate-limits.js';
import type { BuyerCaller } from '../http/caller.js';
import { Problem } from '../http/problem.js';
import { requestOf } from '../http/request.js';
import { bearerTokenOf } from './bearer.js';
import { BuyerTokens } from './buyer-tokens.js';

export const UNKNOWN_BUYER = new Problem('unauthorized', 'Send a valid, unexpired buyer token as a bearer token.');

@Injectable()
class BuyerGuard implements CanActivate {
  constructor(
    private readonly tokens: BuyerTokens,
    private readonly rateLimits: RateLimits,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const request = requestOf(context);
    const buyer = await this.tokens.buyerOf(bearerTokenOf(request));
    if (!buyer) throw UNKNOWN_BUYER;
    const isRead = request.method === 'GET' || request.method === 'HEAD';
    if (!isRead && !this.rateLimits.allows(request, buyer.buyerId)) throw RATE_LIMITED;
    request.caller = buyer;
    return true;
  }
}

/** For a controller or a route that needs a buyer's token. It applies the rate limits too. */
export function BuyerRoutes(): ClassDecorator & MethodDecorator {
  return applyDecorators(UseGuards(BuyerGuard), ApiBearerAuth('buyer'));
}

function buyerOf(context: ExecutionContext): BuyerCaller {
  const { caller } = requestOf(context);
  if (caller?.kind !== 'buyer') throw UNKNOWN_BUYER;
  return caller;
}

export const Buyer = createParamDecorator((_data, context) => buyerOf(context));
export const BuyerId = createParamDecorator((_data, context) => buyerOf(context).buyerId);
