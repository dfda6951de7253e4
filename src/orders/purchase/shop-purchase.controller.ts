import { Controller, Post, Req, Res } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { AdminRoutes, NeedsRole } from '../../auth/admin.guard.js';
import { LoadShedder } from '../../http/crowd/load-shedder.js';
import { Operation } from '../../http/operation.js';
import { JsonBody, retryKeyOf, SaleId } from '../../http/request.js';
import { ORDER_SCHEMA } from '../../ledger/views.js';
import { CART_SCHEMA } from '../cart-view.js';
import { NewShopCart, NewShopOrder } from '../order.dto.js';
import { PURCHASE_REFUSALS, PurchaseReplies } from './purchase-replies.js';
import { type Purchase, purchaseOf } from './purchase.js';
import { Purchases } from './purchases.js';

@ApiTags('Admin: orders')
@AdminRoutes()
@Controller('v1/admin/sales/:saleId')
export class ShopPurchaseController {
  constructor(
    private readonly shedder: LoadShedder,
    private readonly purchases: Purchases,
    private readonly replies: PurchaseReplies,
  ) {}

  @Post('orders')
  @NeedsRole('shop')
  @Operation({
    id: 'buyForBuyer',
    summary: "A purchase that the shop's server makes for a buyer",
    status: 201,
    reply: ORDER_SCHEMA,
    retryKey: 'optional',
    refusals: PURCHASE_REFUSALS,
  })
  buy(
    @SaleId() saleId: string,
    @JsonBody(NewShopOrder) body: NewShopOrder,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.queue(purchaseOf(saleId, body, body, retryKeyOf(request), request.raw.socket), reply);
  }

  @Post('carts')
  @NeedsRole('shop')
  @Operation({
    id: 'buyCartForBuyer',
    summary: "A cart that the shop's server buys for a buyer",
    status: 201,
    reply: CART_SCHEMA,
    retryKey: 'optional',
    refusals: [...PURCHASE_REFUSALS, 'invalid_state'],
  })
  buyCart(
    @SaleId() saleId: string,
    @JsonBody(NewShopCart) body: NewShopCart,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.queue(purchaseOf(saleId, body, body, retryKeyOf(request), request.raw.socket), reply);
  }

  private async queue(purchase: Purchase, reply: FastifyReply): Promise<void> {
    const open = { saleId: purchase.saleId, reply, arrivedMs: performance.now() };
    this.shedder.enter({
      arrivedMs: open.arrivedMs,
      serve: () => this.replies.send(open, this.purchases.buy(purchase)),
      fail: (error) => this.replies.fail(open, error),
    });
    // Fastify takes the end of an async handler for the end of its reply.
    await reply;
  }
}
