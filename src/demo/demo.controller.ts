import { createHash, randomUUID } from 'node:crypto';
import { Controller, Get, Post, Req, Res } from '@nestjs/common';
import { ApiExcludeEndpoint, ApiTags } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { BuyerRoutes } from '../auth/buyer.guard.js';
import { signBuyerToken } from '../auth/token-verifier.js';
import { Settings } from '../config/settings.js';
import { sendPage } from '../dashboard/built-pages.js';
import { Operation } from '../http/operation.js';
import { Problem } from '../http/problems/problem.js';
import { retryKeyOf, SaleId } from '../http/request.js';
import * as schema from '../http/schemas.js';
import { Crowd, type CrowdSize, USUAL_CROWD } from '../rehearsal/crowd.js';
import { NO_SALE, Sales } from '../sales/sales.js';

/** The demo's shop page, and what it needs in place of a shop's accounts and customers. Only under `--demo`. */
@ApiTags('Demo')
@Controller()
export class DemoController {
  constructor(
    private readonly settings: Settings,
    private readonly sales: Sales,
    private readonly crowd: Crowd,
  ) {}

  @Get()
  @ApiExcludeEndpoint()
  page(@Res() reply: FastifyReply): Promise<void> {
    return sendPage('shop', reply);
  }

  @Post('v1/demo/guests')
  @Operation({
    id: 'createDemoGuest',
    summary: 'A new buyer with a one-hour token, under `--demo` only',
    description: 'The same `Idempotency-Key` gives the same buyer a new token.',
    retryKey: 'optional',
    status: 201,
    reply: schema.object({ buyerId: schema.text, token: schema.text }),
    refusals: ['invalid_state'],
  })
  guest(@Req() request: FastifyRequest): { buyerId: string; token: string } {
    if (!this.settings.jwt.secret) throw new Problem('invalid_state', 'The demo needs JWT_SECRET to sign a token.');
    // The caller does not choose the id, so nobody can get the token of another buyer.
    const digest = createHash('sha256').update(retryKeyOf(request) ?? randomUUID());
    const buyerId = `guest-${digest.digest('hex').slice(0, 12)}`;
    return { buyerId, token: signBuyerToken(buyerId, this.settings.jwt) };
  }

  @Post('v1/demo/sales/:saleId/crowd')
  @BuyerRoutes()
  @Operation({
    id: 'sendDemoCrowd',
    summary: 'Sends simulated buyers, who order, pay, cancel or walk away, under `--demo` only',
    status: 202,
    reply: schema.object({ buyers: schema.integer, seconds: schema.integer }),
    refusals: ['invalid_state'],
  })
  async sendCrowd(@SaleId() saleId: string): Promise<CrowdSize> {
    const state = await this.sales.get(saleId);
    if (state.sale.visibility === 'hidden') throw NO_SALE;
    await this.crowd.send(state, USUAL_CROWD);
    return USUAL_CROWD;
  }
}
