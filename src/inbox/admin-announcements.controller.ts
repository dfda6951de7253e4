import { Controller, Post, Req, Res } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { AdminRoutes } from '../auth/admin.guard.js';
import { TextField } from '../http/validation/fields.js';
import { markReplayed } from '../http/server/json-reply.js';
import { Operation } from '../http/operation.js';
import { JsonBody, retryKeyOf, SaleId } from '../http/request.js';
import { MESSAGE_SCHEMA, type MessageView } from './messages.js';
import { SaleMessages } from './sale-messages.js';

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
