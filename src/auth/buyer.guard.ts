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
import { requestOf } from '../http/request.js';
import { bearerTokenOf } from './bearer.js';
import { BuyerTokens } from './buyer-tokens.js';
import { UNAUTHORIZED } from './token-faults.js';

@Injectable()
class BuyerGuard implements CanActivate {
  constructor(
    private readonly tokens: BuyerTokens,
    private readonly rateLimits: RateLimits,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const request = requestOf(context);
    const buyer = await this.tokens.buyerOf(bearerTokenOf(request));
    request.caller = buyer;
    const isRead = request.method === 'GET' || request.method === 'HEAD';
    if (!isRead && !this.rateLimits.allows(request, buyer.buyerId)) throw RATE_LIMITED;
    return true;
  }
}

/** For a controller or a route that needs a buyer's token. It applies the rate limits too. */
export function BuyerRoutes(): ClassDecorator & MethodDecorator {
  return applyDecorators(UseGuards(BuyerGuard), ApiBearerAuth('buyer'));
}

function buyerOf(context: ExecutionContext): BuyerCaller {
  const { caller } = requestOf(context);
  if (caller?.kind !== 'buyer') throw UNAUTHORIZED.missing;
  return caller;
}

export const Buyer = createParamDecorator((_data, context) => buyerOf(context));
export const BuyerId = createParamDecorator((_data, context) => buyerOf(context).buyerId);
