import { Controller, Get } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { AdminRoutes } from '../auth/admin.guard.js';
import type { Follower } from '../client/resources.js';
import { Operation } from '../http/operation.js';
import { type Page, PageQuery } from '../http/paging.js';
import { QueryOf, SaleId } from '../http/request.js';
import * as schema from '../http/schemas.js';
import { Follows } from './follows.js';

@ApiTags('Admin: sales')
@AdminRoutes()
@Controller('v1/admin/sales/:saleId/followers')
export class FollowersController {
  constructor(private readonly follows: Follows) {}

  @Get()
  @Operation({
    id: 'listFollowers',
    summary: 'The buyers who follow a sale, by their id',
    reply: schema.pageSchema(schema.named('Follower', schema.object({ buyerId: schema.text }))),
  })
  list(@SaleId() saleId: string, @QueryOf(PageQuery) query: PageQuery): Promise<Page<Follower>> {
    return this.follows.list(saleId, query);
  }
}
