import { Controller, Post, Res } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { AdminRoutes } from '../auth/admin.guard.js';
import { IntegerField, SlugField, TimeField } from '../http/validation/fields.js';
import { Operation } from '../http/operation.js';
import { Problem } from '../http/problems/problem.js';
import { JsonBody, SaleId } from '../http/request.js';
import * as schema from '../http/schemas.js';
import { Invitations } from '../people/invitations.js';
import { SaleEditor } from '../sales/sale-editor.js';
import { hasEnded } from '../sales/sale-status.js';
import { SALE_SCHEMA, type SaleView, saleView } from '../sales/sale-view.js';
import { Sales } from '../sales/sales.js';
import { Crowd, type CrowdSize, USUAL_CROWD } from './crowd.js';
import { GATHERING_SECONDS, testCopyOf } from './test-copy.js';

class NewRehearsal {
  @SlugField({ optional: true, description: "The copy's id. Default: one that cannot be guessed." })
  id?: string;

  @TimeField({ optional: true, description: `Default: now, or with a room or a draw in ${GATHERING_SECONDS} seconds.` })
  startsAt?: string;
}

class NewCrowd {
  @IntegerField(1, 10_000, { optional: true, default: USUAL_CROWD.buyers })
  buyers?: number;

  @IntegerField(1, 600, { optional: true, default: USUAL_CROWD.seconds })
  seconds?: number;
}

@ApiTags('Admin: sales')
@AdminRoutes()
@Controller('v1/admin/sales/:saleId')
export class RehearsalController {
  constructor(
    private readonly sales: Sales,
    private readonly editor: SaleEditor,
    private readonly crowd: Crowd,
    private readonly invitations: Invitations,
  ) {}

  @Post('rehearsals')
  @Operation({
    id: 'rehearseSale',
    summary: 'Copies a sale as a test, with its full stock, its invitations unused and its times moved',
    description: 'The copy is unlisted. Under an `id` that you choose, the copy of a hidden sale is hidden too.',
    status: 201,
    reply: SALE_SCHEMA,
    refusals: ['already_exists', 'invalid_state'],
  })
  async rehearse(
    @SaleId() saleId: string,
    @JsonBody(NewRehearsal, { required: false }) { id, startsAt }: NewRehearsal,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<SaleView> {
    const { sale, items } = testCopyOf(await this.sales.get(saleId), { id, startsAt });
    if (sale.endsAt <= sale.startsAt) throw Problem.invalidField('startsAt', 'must be before endsAt', 'before_end');
    const state = await this.editor.open(id, sale, items);
    await this.invitations.copy(saleId, state.id);
    void reply.header('location', `/v1/admin/sales/${state.id}`);
    return saleView(state, 'operator');
  }

  @Post('crowd')
  @Operation({
    id: 'sendCrowd',
    summary: 'Sends simulated buyers into a test sale, who order, pay, cancel or walk away',
    status: 202,
    reply: schema.object({ buyers: schema.integer, seconds: schema.integer }),
    refusals: ['invalid_state'],
  })
  async sendCrowd(
    @SaleId() saleId: string,
    @JsonBody(NewCrowd, { required: false }) request: NewCrowd,
  ): Promise<CrowdSize> {
    const state = await this.sales.get(saleId);
    if (!state.sale.test) throw new Problem('invalid_state', 'A crowd can be sent only into a test sale.');
    if (hasEnded(state.sale, state.nowMs))
      throw new Problem('invalid_state', 'The sale has ended.').coded('sale_ended');
    const size = { ...USUAL_CROWD, ...request };
    await this.crowd.send(state, size);
    return size;
  }
}
