import { Controller, Get, Post } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { BuyerId, BuyerRoutes } from '../auth/buyer.guard.js';
import { type BuyerCall, CrowdRoute } from '../http/crowd/crowd-route.js';
import { Operation } from '../http/operation.js';
import { Problem } from '../http/problems/problem.js';
import { IdParam, QueryOf } from '../http/request.js';
import { isSnowflake } from '../http/validation/formats.js';
import { sendJson } from '../http/server/json-reply.js';
import type { Page } from '../http/paging.js';
import { pageSchema } from '../http/schemas.js';
import { ORDER_SCHEMA, type OrderView, orderView } from '../ledger/views.js';
import { CART_SCHEMA, type CartView, cartView } from './cart-view.js';
import { OrderChanges } from './order-changes.js';
import { NO_ORDER, OrderFinder } from './order-finder.js';
import { OrderLists } from './order-lists.js';
import { BuyerOrdersQuery } from './order.dto.js';

export const OrderId = (): ParameterDecorator => IdParam('orderId', 'order');

const NO_CART = Problem.notFound('cart');

export async function findCart(finder: OrderFinder, cartId: string): Promise<CartView> {
  const found = await finder.find(cartId);
  if (found?.order.cartId !== cartId) throw NO_CART;
  return cartView(found.saleId, found.cart);
}

@ApiTags('Orders')
@Controller('v1')
export class OrdersController {
  constructor(
    private readonly finder: OrderFinder,
    private readonly lists: OrderLists,
    private readonly changes: OrderChanges,
  ) {}

  @Get('orders')
  @BuyerRoutes()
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
  @Get('orders/:orderId')
  @CrowdRoute({ caller: 'buyer' })
  @Operation({ id: 'getOrder', summary: "One of the buyer's orders, as it is now", reply: ORDER_SCHEMA })
  async one({ request, reply }: BuyerCall<{ orderId: string }>): Promise<void> {
    const { orderId } = request.params;
    const found = isSnowflake(orderId) ? await this.finder.read(orderId) : undefined;
    if (found?.order.buyerId === request.caller.buyerId) sendJson(reply, 200, orderView(found.saleId, found.order));
    else NO_ORDER.send(reply);
  }

  @Post('orders/:orderId/cancel')
  @BuyerRoutes()
  @Operation({
    id: 'cancelOrder',
    summary: 'Cancels an unpaid order. Safe to repeat',
    reply: ORDER_SCHEMA,
    refusals: ['invalid_state'],
  })
  async cancel(@BuyerId() buyerId: string, @OrderId() orderId: string): Promise<OrderView> {
    return (await this.changes.cancel(orderId, { buyerId })).order;
  }

  @Get('carts/:cartId')
  @BuyerRoutes()
  @Operation({ id: 'getCart', summary: "One of the buyer's carts, as it is now", reply: CART_SCHEMA })
  async cart(@BuyerId() buyerId: string, @IdParam('cartId', 'cart') cartId: string): Promise<CartView> {
    const cart = await findCart(this.finder, cartId);
    if (cart.buyerId !== buyerId) throw NO_CART;
    return cart;
  }
}
