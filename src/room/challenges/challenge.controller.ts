import { Controller, Get } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { BuyerId, BuyerRoutes } from '../../auth/buyer.guard.js';
import { Operation } from '../../http/operation.js';
import { Problem } from '../../http/problems/problem.js';
import { SaleId } from '../../http/request.js';
import * as schema from '../../http/schemas.js';
import { LEASE_MS } from '../../ledger/sale-script.js';
import { FreshCache } from '../../runtime/fresh-cache.js';
import type { SaleState } from '../../sales/sale-state.js';
import { NO_SALE, Sales } from '../../sales/sales.js';
import { Challenges, type ChallengeView } from './challenges.js';

const CACHED_SALES = 1000;

const CHALLENGE_SCHEMA = schema.named('Challenge', {
  ...schema.object({ parameters: { type: 'object' }, signature: schema.text, siteKey: schema.text }),
  required: undefined,
  description: "With `work`, ALTCHA's `parameters` and `signature`. With `captcha`, the `siteKey`.",
});

@ApiTags('Waiting room')
@BuyerRoutes()
@Controller('v1/sales/:saleId/challenge')
export class ChallengeController {
  private readonly states = new FreshCache<SaleState | undefined>(LEASE_MS, CACHED_SALES);

  constructor(
    private readonly sales: Sales,
    private readonly challenges: Challenges,
  ) {}

  @Get()
  @Operation({
    id: 'getChallenge',
    summary: 'What this buyer must solve for a ticket or an entry',
    reply: CHALLENGE_SCHEMA,
  })
  async one(@BuyerId() buyerId: string, @SaleId() saleId: string): Promise<ChallengeView> {
    const sale = (await this.states.get(saleId, (stale) => this.sales.find(saleId, stale)))?.sale;
    if (!sale || sale.visibility === 'hidden') throw NO_SALE;
    if (sale.challenge === 'off') throw Problem.notFound('challenge');
    return this.challenges.challengeFor(sale.challenge, { saleId, saleCreatedAt: sale.createdAt, buyerId });
  }
}
