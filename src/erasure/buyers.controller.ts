import { Controller, Delete, Get, Req } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { noteNameless } from '../auth/admin-keys/activity-details.js';
import { AdminRoutes, NeedsRole } from '../auth/admin.guard.js';
import type { Buyer } from '../client/resources.js';
import { MAX_BUYER_ID_LENGTH } from '../http/validation/formats.js';
import { Operation } from '../http/operation.js';
import { NameParam } from '../http/request.js';
import * as schema from '../http/schemas.js';
import { BuyerErasure } from './buyer-erasure.js';

const BUYER_SCHEMA = schema.named(
  'Buyer',
  schema.object({
    buyerId: schema.text,
    orders: schema.integer,
    entries: schema.integer,
    messages: schema.integer,
    follows: schema.integer,
    banned: schema.boolean,
    openSaleIds: { ...schema.listOf(schema.text), description: 'The sales that must close before an erasure.' },
  }),
);

const BuyerId = (): ParameterDecorator => NameParam('buyerId', 'buyer', MAX_BUYER_ID_LENGTH);

@ApiTags('Admin: buyers')
@AdminRoutes()
@Controller('v1/admin/buyers/:buyerId')
export class BuyersController {
  constructor(private readonly erasure: BuyerErasure) {}

  @Get()
  @Operation({ id: 'getBuyer', summary: 'What is stored of a buyer, and so would be erased', reply: BUYER_SCHEMA })
  preview(@BuyerId() buyerId: string): Promise<Buyer> {
    return this.erasure.preview(buyerId);
  }

  @Delete()
  @NeedsRole('owner')
  @Operation({
    id: 'eraseBuyer',
    summary: "Gives a buyer's records a random name and empties their metadata, reasons and salts, for good",
    description:
      'Refused while they have an order or an entry in a sale that has not closed. A ban stays. Safe to repeat.',
    status: 204,
    refusals: ['invalid_state'],
  })
  erase(@BuyerId() buyerId: string, @Req() request: FastifyRequest): Promise<void> {
    noteNameless(request);
    return this.erasure.erase(buyerId);
  }
}
