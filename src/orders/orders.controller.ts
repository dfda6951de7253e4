import { Controller, Get, Post, Req, Res } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { bearerTokenOf } from '../auth/bearer.js';
import { BuyerTokens } from '../auth/buyer-tokens.js';
import { BuyerId, BuyerRoutes } from '../auth/buyer.guard.js';
import { Direct } from '../http/crowd/direct.js';
import { isSnowflake } from '../http/validation/formats.js';
import { sendJson } from '../http/server/json-reply.js';
import { LoadShedder } from '../http/crowd/load-shedder.js';
import { Operation } from '../http/operation.js';
import type { Page } from '../http/paging.js';
import { ProblemFilter } from '../http/problems/problem-filter.js';
import { IdParam, QueryOf } from '../http/request.js';
import { pageSchema } from '../http/schemas.js';
import { refuseQuery } from '../http/server/strict-requests.js';
import { ORDER_SCHEMA, type OrderView, orderView } from '../ledger/views.js';
import { OrderChanges } from './order-changes.js';
import { NO_ORDER, OrderFinder } from './order-finder.js';
import { OrderLists } from './order-lists.js';
import { BuyerOrdersQuery } from './order.dto.js';

export const OrderId = (): ParameterDecorator => IdParam('orderId', 'order');

export type OrderRequest = FastifyRequest<{ Params: { orderId: string } }>;

@ApiTags('Orders')
@BuyerRoutes()
@Controller('v1/orders')
export class OrdersController {
  constructor(
    private readonly finder: OrderFinder,
    private readonly lists: OrderLists,
    private readonly changes: OrderChanges,
    private readonly tokens: BuyerTokens,
    private readonly shedder: LoadShedder,
    private readonly problems: ProblemFilter,
  ) {}

  @Get()
  @Operation({
    id: 'listOrders',
    summary: "The buyer's orders, newest first",
    description: 'With `saleId` the list holds every order from its 201. Without, it follows MySQL by a moment.',
    reply: pageSchema(ORDER_SCHEMA),
  })
  list(@BuyerId() buyerId: string, @QueryOf(BuyerOrdersQuery) query: BuyerOrdersQuery): Promise<Page<OrderView>> {
    return this.lists.ofBuyer(buyerId, query);
  }

  /** Winners poll it, so it waits its turn with the crowd, and payments go past. */
  @Get(':orderId')
  @Direct()
  @Operation({ id: 'getOrder', summary: "One of the buyer's orders, as it is now", reply: ORDER_SCHEMA })
  one(@Req() request: OrderRequest, @Res() reply: FastifyReply): void {
    const fail = (error: unknown): void => void this.problems.answer(error, reply);
    this.shedder.enter({ arrivedMs: performance.now(), serve: () => void this.show(request, reply).catch(fail), fail });
  }

  @Post(':orderId/cancel')
  @Operation({
    id: 'cancelOrder',
    summary: 'Cancels an unpaid order. Safe to repeat',
    reply: ORDER_SCHEMA,
    refusals: ['invalid_state'],
  })
  async cancel(@BuyerId() buyerId: string, @OrderId() orderId: string): Promise<OrderView> {
    return (await this.changes.cancel(orderId, { buyerId })).order;
  }

  private async show(request: OrderRequest, reply: FastifyReply): Promise<void> {
    const { buyerId } = (request.caller = await this.tokens.buyerOf(bearerTokenOf(request)));
    refuseQuery(request);
    const { orderId } = request.params;
    const found = isSnowflake(orderId) ? await this.finder.read(orderId) : undefined;
    if (found?.order.buyerId === buyerId) sendJson(reply, 200, orderView(found.saleId, found.order));
    else NO_ORDER.send(reply);
  }
}
