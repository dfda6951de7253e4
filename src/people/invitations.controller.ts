import { Controller, Delete, Get, Post, Res } from '@nestjs/common';
import { ApiBody, ApiConsumes, ApiTags } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { noteActivity } from '../auth/admin-keys/activity-details.js';
import { AdminRoutes, NeedsRole } from '../auth/admin.guard.js';
import type { Invitation } from '../client/resources.js';
import { Operation } from '../http/operation.js';
import { type Page, PageQuery } from '../http/paging.js';
import { Problem } from '../http/problems/problem.js';
import { BodyBytes, IdParam, JsonBody, QueryOf, retryKeyOf, SaleId } from '../http/request.js';
import * as schema from '../http/schemas.js';
import { markReplayed } from '../http/server/json-reply.js';
import { Slots } from '../runtime/slots.js';
import { InvitationFileQuery, NewInvitations } from './invitation.dto.js';
import { type Addition, Invitations } from './invitations.js';
import { type Candidate, inviteesOf, MAX_INVITATIONS } from './invitees.js';

// Changes take turns in MySQL anyway, and a long list takes tens of megabytes.
const MAX_WAITING = 30;

const ADDED_SCHEMA = schema.object({
  added: { ...schema.integer, description: 'Without those that the sale had already.' },
});

const INVITATION_SCHEMA = schema.named(
  'Invitation',
  schema.object({
    id: schema.text,
    code: schema.nullable(schema.text),
    buyerId: schema.nullable(schema.text),
    usedBy: { ...schema.nullable(schema.text), description: 'The buyer who got an order or an entry with it.' },
  }),
);

@ApiTags('Admin: sales')
@AdminRoutes()
@Controller('v1/admin/sales/:saleId/invitations')
export class InvitationsController {
  private readonly slots = new Slots(1, MAX_WAITING);

  constructor(private readonly invitations: Invitations) {}

  @Post()
  @Operation({
    id: 'addInvitations',
    summary: 'Invites buyers by their ids, or adds or generates personal codes',
    description: `Send one of the three fields. A sale can have ${MAX_INVITATIONS}. They count once it has the access rule \`invited\`.`,
    status: 201,
    reply: ADDED_SCHEMA,
    retryKey: 'optional',
    refusals: ['invalid_state'],
  })
  add(
    @SaleId() saleId: string,
    @JsonBody(NewInvitations) { codes, buyerIds, generate }: NewInvitations,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<{ added: number }> {
    if ([codes, buyerIds, generate].filter(Boolean).length !== 1)
      throw Problem.invalidField(
        'body',
        'must have just one of codes, buyerIds and generate',
        'one_kind_of_invitation',
      );
    if (generate === undefined) {
      const [name, kind] = codes ? (['codes', 'code'] as const) : (['buyerIds', 'buyerId'] as const);
      const candidates = (codes ?? buyerIds!).map((value, at): Candidate => ({ field: `${name}[${at}]`, kind, value }));
      return this.answer(reply, async () => this.invitations.add(saleId, await inviteesOf(candidates)));
    }
    const retryKey = retryKeyOf(reply.request);
    if (retryKey === undefined) throw Problem.invalidField('Idempotency-Key', 'is required', 'required');
    return this.answer(reply, () => this.invitations.generate(saleId, generate, retryKey));
  }

  @Post('import')
  @ApiConsumes('application/octet-stream')
  @ApiBody({ schema: { type: 'string', format: 'binary' }, description: 'A CSV or xlsx file, under any Content-Type.' })
  @Operation({
    id: 'importInvitations',
    summary: 'Adds invitations from a file: all of them, or none',
    description: 'It needs a column `code` or `buyer id`, in English or Chinese. Other columns are ignored.',
    status: 201,
    reply: ADDED_SCHEMA,
    refusals: ['invalid_state'],
  })
  importFile(
    @SaleId() saleId: string,
    @QueryOf(InvitationFileQuery) { charset }: InvitationFileQuery,
    @BodyBytes() file: Buffer,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<{ added: number }> {
    return this.answer(reply, async () => {
      const { readInvitationFile } = await import('./invitation-file.js');
      return this.invitations.add(saleId, await readInvitationFile(file, charset));
    });
  }

  @Get()
  @NeedsRole('operator')
  @Operation({
    id: 'listInvitations',
    summary: "A sale's invitations, oldest first",
    reply: schema.pageSchema(INVITATION_SCHEMA),
  })
  list(@SaleId() saleId: string, @QueryOf(PageQuery) query: PageQuery): Promise<Page<Invitation>> {
    return this.invitations.list(saleId, query);
  }

  @Delete(':id')
  @Operation({
    id: 'deleteInvitation',
    summary: 'Withdraws an invitation, on every instance. Safe to repeat',
    description: 'An order or an entry that was made with it stays.',
    status: 204,
  })
  async remove(
    @SaleId() saleId: string,
    @IdParam('id', 'invitation') id: string,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<void> {
    markReplayed(reply, !(await this.invitations.remove(saleId, id)));
  }

  /** The activity log gets the count, and never the body with its codes and names. */
  private async answer(reply: FastifyReply, add: () => Promise<Addition>): Promise<{ added: number }> {
    noteActivity(reply.request, {});
    const { added, isReplay } = await this.slots.run(add);
    noteActivity(reply.request, { added });
    markReplayed(reply, isReplay);
    return { added };
  }
}
