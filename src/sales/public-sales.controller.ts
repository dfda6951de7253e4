import { Controller, Get, Req, Res } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Settings } from '../config/settings.js';
import { type CrowdCall, CrowdRoute } from '../http/crowd/crowd-route.js';
import { isSlug } from '../http/validation/formats.js';
import { CacheableReply } from '../http/server/json-reply.js';
import { Operation } from '../http/operation.js';
import { limitOf, PageQuery } from '../http/paging.js';
import { QueryOf } from '../http/request.js';
import * as schema from '../http/schemas.js';
import { LEASE_MS } from '../ledger/sale-script.js';
import { RedisClock } from '../redis/redis-clock.js';
import { FreshCache } from '../runtime/fresh-cache.js';
import { isoTime } from '../runtime/iso-time.js';
import { Slots } from '../runtime/slots.js';
import { andThen, type Soon } from '../runtime/soon.js';
import type { SaleState } from './sale-state.js';
import { SALE_SCHEMA, saleView } from './sale-view.js';
import { NO_SALE, Sales } from './sales.js';
import { StoredSales } from './stored-sales.js';

const CACHED_SALES = 1000;
const CACHED_PAGES = 20;

interface Shown {
  state?: SaleState;
  reply?: CacheableReply;
}

/** Replies are kept for one lease, so an operator's change shows everywhere by the time it is answered. */
@ApiTags('Sales')
@Controller('v1')
export class PublicSalesController {
  private readonly shown = new FreshCache<Shown>(LEASE_MS, CACHED_SALES);
  private readonly pages = new FreshCache<CacheableReply>(LEASE_MS, CACHED_PAGES);
  /** Anyone can ask for ever other pages, which no cache helps with. */
  private readonly pageReads = new Slots(1);

  constructor(
    private readonly sales: Sales,
    private readonly stored: StoredSales,
    private readonly clock: RedisClock,
    private readonly settings: Settings,
  ) {}

  @Get('time')
  @Operation({
    id: 'getTime',
    summary: 'The clock that sales follow, for countdowns',
    reply: schema.object(
      {
        now: schema.time,
        buyerClaim: {
          ...schema.text,
          description:
            "The claim with a token's buyer id, unless that is `sub`. A page keeps what it stores for each buyer apart by it.",
        },
      },
      ['buyerClaim'],
    ),
  })
  time(): { now: string; buyerClaim?: string } {
    const { buyerClaim } = this.settings.jwt;
    return { now: isoTime(this.clock.nowMs()), ...(buyerClaim !== 'sub' && { buyerClaim }) };
  }

  @Get('sales')
  @Operation({
    id: 'listSales',
    summary: 'The public sales that have not ended, soonest first',
    reply: schema.pageSchema(SALE_SCHEMA),
  })
  async list(
    @QueryOf(PageQuery, { only: ['limit', 'cursor'] }) query: PageQuery,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const page = await this.pages.get(`${limitOf(query)} ${query.cursor ?? ''}`, async () => {
      const { data, nextCursor } = await this.pageReads.run(() => this.stored.soonestFirst(query));
      return new CacheableReply({ data: data.map((state) => saleView(state, 'buyer')), nextCursor });
    });
    page.send(request, reply);
  }

  /** All who ask together share one reading. */
  @Get('sales/:saleId')
  @CrowdRoute()
  @Operation({ id: 'getSale', summary: 'A sale, up to a second old', reply: SALE_SCHEMA })
  one({ request, reply }: CrowdCall<{ saleId: string }>): Soon<void> {
    const { saleId } = request.params;
    if (!isSlug(saleId)) return NO_SALE.send(reply);
    const reading = this.shown.get(saleId, (stale) => this.load(saleId, stale));
    return andThen(reading, (shown) => (shown.reply ? shown.reply.send(request, reply) : NO_SALE.send(reply)));
  }

  private async load(saleId: string, stale?: Shown): Promise<Shown> {
    const state = await this.sales.find(saleId, stale?.state);
    if (!state || state.sale.visibility === 'hidden') return {};
    return { state, reply: new CacheableReply(saleView(state, 'buyer')) };
  }
}
