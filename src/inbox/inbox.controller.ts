import { Controller, Delete, Get, Post, Put, Req, Res } from '@nestjs/common';
import { ApiHeader, ApiTags } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { AdminRoutes } from '../auth/admin.guard.js';
import { Buyer, BuyerId, BuyerRoutes } from '../auth/buyer.guard.js';
import { Database } from '../database/database.js';
import type { BuyerCaller } from '../http/caller.js';
import { Operation } from '../http/operation.js';
import { idCursorOf, limitOf, type Page, pageOf, PageQuery } from '../http/paging.js';
import { Problem } from '../http/problems/problem.js';
import { JsonBody, QueryOf, retryKeyOf, SaleId } from '../http/request.js';
import * as schema from '../http/schemas.js';
import { markReplayed } from '../http/server/json-reply.js';
import { TextField } from '../http/validation/fields.js';
import { Follows } from './follows.js';
import { HEARTBEAT_SECONDS } from './message-stream.js';
import { MESSAGE_SCHEMA, type MessageView, messageView, readInbox, withPresentPayments } from './messages.js';
import { KEEP_INBOX_DAYS } from '../database/retention.js';
import { SaleMessages } from './sale-messages.js';
import { Streams } from './streams.js';

@ApiTags('Inbox')
@BuyerRoutes()
@Controller('v1')
export class InboxController {
  constructor(
    private readonly database: Database,
    private readonly follows: Follows,
    private readonly streams: Streams,
  ) {}

  @Get('inbox')
  @Operation({
    id: 'listInbox',
    summary: "The buyer's messages and those of the sales that they follow, newest first",
    description: `A buyer's own messages are kept for ${KEEP_INBOX_DAYS} days, and a sale's for as long after its end.`,
    reply: schema.pageSchema(MESSAGE_SCHEMA),
  })
  async list(@BuyerId() buyerId: string, @QueryOf(PageQuery) query: PageQuery): Promise<Page<MessageView>> {
    const rows = await readInbox(this.database, buyerId, { beforeId: idCursorOf(query) }, limitOf(query) + 1);
    return pageOf(await withPresentPayments(this.database, rows), query, ({ id }) => [String(id)], messageView);
  }

  @Get('inbox/stream')
  @ApiHeader({
    name: 'Last-Event-ID',
    required: false,
    description: 'The last `id` received. Without it, only new messages are sent.',
    schema: schema.text,
  })
  @Operation({
    id: 'streamInbox',
    summary: 'New messages, as server-sent events',
    description: `An event's \`id\` and \`event\` are the message's id and type, and its \`data\` is the message. A comment comes every ${HEARTBEAT_SECONDS} s. The stream ends when the token expires or the instance stops: connect again with \`Last-Event-ID\`.`,
    mediaType: 'text/event-stream',
    reply: schema.text,
    refusals: ['invalid_request'],
  })
  async stream(@Buyer() buyer: BuyerCaller, @Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    const resumeId = resumeIdOf(request);
    if (request.method === 'HEAD') return void reply.type('text/event-stream').send();
    await this.streams.open(buyer.buyerId, reply, resumeId, Number(buyer.claims.exp) * 1000);
  }

  @Put('sales/:saleId/follow')
  @Operation({
    id: 'followSale',
    summary: "Brings a sale's start and announcements to the buyer's inbox. Safe to repeat",
    reply: schema.object({ saleId: schema.text, following: schema.boolean }),
  })
  async follow(@BuyerId() buyerId: string, @SaleId() saleId: string): Promise<{ saleId: string; following: true }> {
    await this.follows.add(saleId, buyerId);
    return { saleId, following: true };
  }

  @Delete('sales/:saleId/follow')
  @Operation({ id: 'unfollowSale', summary: "Takes a sale's messages out of the inbox. Safe to repeat", status: 204 })
  unfollow(@BuyerId() buyerId: string, @SaleId() saleId: string): Promise<void> {
    return this.follows.remove(saleId, buyerId);
  }
}

class NewAnnouncement {
  @TextField(2000)
  text!: string;
}

@ApiTags('Admin: sales')
@AdminRoutes()
@Controller('v1/admin/sales/:saleId/announcements')
export class AdminAnnouncementsController {
  constructor(private readonly messages: SaleMessages) {}

  @Post()
  @Operation({
    id: 'announce',
    summary: "Sends a text to a sale's followers",
    status: 201,
    reply: MESSAGE_SCHEMA,
    refusals: ['idempotency_conflict'],
    retryKey: 'optional',
  })
  async announce(
    @SaleId() saleId: string,
    @JsonBody(NewAnnouncement) { text }: NewAnnouncement,
    @Req() request: FastifyRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<MessageView> {
    const { message, isReplay } = await this.messages.announce(saleId, text, retryKeyOf(request));
    markReplayed(reply, isReplay);
    return message;
  }
}

function resumeIdOf(request: FastifyRequest): number | undefined {
  const header = request.headers['last-event-id'] as string | undefined;
  if (!header) return undefined;
  if (/^\d{1,15}$/.test(header)) return Number(header);
  throw Problem.invalidField('Last-Event-ID', 'must be an id that this stream has sent');
}
