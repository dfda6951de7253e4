import { Global, Module } from '@nestjs/common';
import { RateLimits } from '../abuse/rate-limits.js';
import { WrongCodes } from '../abuse/wrong-codes.js';
import { AdminTokens } from './admin-tokens.js';
import { BuyerTokens } from './buyer-tokens.js';

@Global()
@Module({
  providers: [AdminTokens, BuyerTokens, RateLimits, WrongCodes],
  exports: [AdminTokens, BuyerTokens, RateLimits, WrongCodes],
})
export class AuthModule {}
