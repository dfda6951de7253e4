import { Global, Module } from '@nestjs/common';
import { RateLimits } from '../abuse/rate-limits.js';
import { AdminTokens } from './admin-tokens.js';
import { BuyerTokens } from './buyer-tokens.js';

@Global()
@Module({ providers: [AdminTokens, BuyerTokens, RateLimits], exports: [AdminTokens, BuyerTokens, RateLimits] })
export class AuthModule {}
