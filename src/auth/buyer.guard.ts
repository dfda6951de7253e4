import {
  applyDecorators,
  type CanActivate,
  createParamDecorator,
  type ExecutionContext,
  Injectable,
  UseGuards,
} from '@nestjs/common';
import { ApiBearerAuth } from '@nestjs/swagger';
import { type BuyerCaller, CallerCheck } from '../http/caller.js';
import { requestOf } from '../http/request.js';
import { UNAUTHORIZED } from './token-faults.js';

@Injectable()
class BuyerGuard implements CanActivate {
  constructor(private readonly callers: CallerCheck) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    await this.callers.admit(requestOf(context), 'buyer');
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
