import { Controller, Delete, Get, Put, Res } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { AdminRoutes } from '../auth/admin.guard.js';
import { NameField, TextField } from '../http/validation/fields.js';
import { MAX_BUYER_ID_LENGTH } from '../http/validation/formats.js';
import { markReplayed } from '../http/server/json-reply.js';
import { Operation } from '../http/operation.js';
import { type Page, PageQuery } from '../http/paging.js';
import { JsonBody, NameParam, QueryOf } from '../http/request.js';
import * as schema from '../http/schemas.js';
import { Bans, type BanView, MAX_BANS } from './bans.js';

const BAN_SCHEMA = schema.named(
  'Ban',
  schema.object({ buyerId: schema.text, reason: schema.nullable(schema.text), createdAt: schema.time }),
);

const BannedBuyer = (): ParameterDecorator => NameParam('buyerId', 'buyer', MAX_BUYER_ID_LENGTH);

class NewBan {
  @TextField(500, { optional: true, description: 'A note for other operators. The buyer never sees it.' })
  reason?: string;
}

class BansQuery extends PageQuery {
  @NameField(MAX_BUYER_ID_LENGTH, { optional: true })
  buyerId?: string;
}

@ApiTags('Admin: bans')
@AdminRoutes()
@Controller('v1/admin/bans')
export class AdminBansController {
  constructor(private readonly bans: Bans) {}

  @Put(':buyerId')
  @Operation({
    id: 'banBuyer',
    summary: "Stops a buyer's new purchases and entries, on every instance",
    description: `Repeats, reads, cancels and payments go on. There can be ${MAX_BANS} bans.`,
    reply: BAN_SCHEMA,
    refusals: ['invalid_state'],
  })
  async add(
    @BannedBuyer() buyerId: string,
    @JsonBody(NewBan, { required: false }) { reason }: NewBan,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<BanView> {
    const { ban, isReplay } = await this.bans.add(buyerId, reason);
    markReplayed(reply, isReplay);
    return ban;
  }

  @Delete(':buyerId')
  @Operation({ id: 'liftBan', summary: 'Lifts a ban. Safe to repeat', status: 204 })
  async lift(@BannedBuyer() buyerId: string, @Res({ passthrough: true }) reply: FastifyReply): Promise<void> {
    markReplayed(reply, !(await this.bans.lift(buyerId)));
  }

  @Get()
  @Operation({ id: 'listBans', summary: 'Bans, last changed first', reply: schema.pageSchema(BAN_SCHEMA) })
  list(@QueryOf(BansQuery) query: BansQuery): Promise<Page<BanView>> {
    return this.bans.list(query);
  }
}
