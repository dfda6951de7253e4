import { Controller, Get } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { BuyerId, BuyerRoutes } from '../auth/buyer.guard.js';
import { Operation } from '../http/operation.js';
import type { Page } from '../http/paging.js';
import { Problem } from '../http/problems/problem.js';
import { SaleId } from '../http/request.js';
import { pageSchema } from '../http/schemas.js';
import { Entries } from './entries.js';
import { ENTRY_SCHEMA, type EntryView } from './entry-view.js';

/** For pages, which ask on each load: a browser logs every 404 as an error. */
@ApiTags('Line')
@BuyerRoutes()
@Controller('v1/sales/:saleId/entries')
export class OwnEntriesController {
  constructor(private readonly entries: Entries) {}

  @Get()
  @Operation({
    id: 'listOwnEntries',
    summary: "The buyer's entry as a list, which is empty if they have none",
    reply: pageSchema(ENTRY_SCHEMA),
  })
  async list(@BuyerId() buyerId: string, @SaleId() saleId: string): Promise<Page<EntryView>> {
    try {
      return { data: [await this.entries.of(saleId, buyerId)], nextCursor: null };
    } catch (error) {
      if (error instanceof Problem && error.code === 'not_found') return { data: [], nextCursor: null };
      throw error;
    }
  }
}
