import { Controller, Post, Req, Res } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { AdminRoutes, NeedsRole } from '../../auth/admin.guard.js';
import { type AnswersFailures, type BuyerCall, CrowdRoute } from '../../http/crowd/crowd-route.js';
import { LoadShedder } from '../../http/crowd/load-shedder.js';
import { Operation, type OperationOptions } from '../../http/operation.js';
import { JsonBody, retryKeyOf, SaleId } from '../../http/request.js';
import { isSlug } from '../../http/validation/formats.js';
import { ORDER_SCHEMA } from '../../ledger/views.js';
import { CART_SCHEMA } from '../cart-view.js';
import { NewCart, NewOrder, NewShopCart, NewShopOrder } from '../order.dto.js';
import { PURCHASE_REFUSALS, PurchaseReplies } from './purchase-replies.js';
import { type Purchase, purchaseOf } from './purchase.js';
import { Purchases } from './purchases.js';

type PurchaseCall = BuyerCall<{ saleId: string }, NewOrder | NewCart>;

type Outline = Omit<OperationOptions, 'id' | 'summary'>;

const OF_ORDER: Outline = { status: 201, reply: ORDER_SCHEMA, retryKey: 'optional', refusals: PURCHASE_REFUSALS };
const OF_CART: Outline = { ...OF_ORDER, reply: CART_SCHEMA, refusals: [...PURCHASE_REFUSALS, 'invalid_state'] };

@ApiTags('Orders')
@Controller('v1/sales/:saleId')
export class PurchaseController implements AnswersFailures {
  constructor(
    private readonly purchases: Purchases,
    private readonly replies: PurchaseReplies,
  ) {}

  @Post('orders')
  @CrowdRoute({ caller: 'buyer', body: NewOrder })
  @Operation({ ...OF_ORDER, id: 'buy', summary: 'Buys, and holds the units until payment' })
  buy(call: PurchaseCall): void {
    this.purchase(call);
  }

  @Post('carts')
  @CrowdRoute({ caller: 'buyer', body: NewCart })
  @Operation({ ...OF_CART, id: 'buyCart', summary: 'Buys several items, all or none, for one payment' })
  buyCart(call: PurchaseCall): void {
    this.purchase(call);
  }

  /** A purchase that fails a check, or is shed, is counted too. */
  fail({ request, reply, arrivedMs }: PurchaseCall, error: unknown): void {
    this.replies.fail({ saleId: request.params.saleId, reply, arrivedMs, asker: request.caller ?? {} }, error);
  }

  private purchase({ request, reply, arrivedMs, body }: PurchaseCall): void {
    const { saleId } = request.params;
    const purchase = purchaseOf(saleId, request.caller, body, retryKeyOf(request), request.raw.socket);
    this.replies.send(
      { saleId, reply, arrivedMs, asker: purchase },
      isSlug(saleId) ? this.purchases.buy(purchase) : { kind: 'no_sale' },
    );
  }
}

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
  @Operation({ ...OF_ORDER, id: 'buyForBuyer', summary: "A purchase that the shop's server makes for a buyer" })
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
  @Operation({ ...OF_CART, id: 'buyCartForBuyer', summary: "A cart that the shop's server buys for a buyer" })
  buyCart(
    @SaleId() saleId: string,
    @JsonBody(NewShopCart) body: NewShopCart,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.queue(purchaseOf(saleId, body, body, retryKeyOf(request), request.raw.socket), reply);
  }

  private async queue(purchase: Purchase, reply: FastifyReply): Promise<void> {
    purchase.byShop = true;
    const open = { saleId: purchase.saleId, reply, arrivedMs: performance.now(), asker: purchase };
    this.shedder.enter({
      arrivedMs: open.arrivedMs,
      serve: () => this.replies.send(open, this.purchases.buy(purchase)),
      fail: (error) => this.replies.fail(open, error),
    });
    // Fastify takes the end of an async handler for the end of its reply.
    await reply;
  }
}
