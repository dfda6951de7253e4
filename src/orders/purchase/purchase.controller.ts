import { Controller, Post, Req, Res } from '@nestjs/common';
import { ApiBearerAuth, ApiBody, ApiTags } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { RATE_LIMITED, RateLimits } from '../../abuse/rate-limits.js';
import { bearerTokenOf } from '../../auth/bearer.js';
import { BuyerTokens } from '../../auth/buyer-tokens.js';
import type { BuyerCaller } from '../../http/caller.js';
import { compileValidator } from '../../http/validation/compiled-validation.js';
import { Direct } from '../../http/crowd/direct.js';
import { isSlug } from '../../http/validation/formats.js';
import { LoadShedder } from '../../http/crowd/load-shedder.js';
import { Operation } from '../../http/operation.js';
import { jsonOf, retryKeyOf } from '../../http/request.js';
import { refuseQuery } from '../../http/server/strict-requests.js';
import { ORDER_SCHEMA } from '../../ledger/views.js';
import { CART_SCHEMA } from '../cart-view.js';
import { NewCart, NewOrder } from '../order.dto.js';
import { PURCHASE_REFUSALS, PurchaseReplies } from './purchase-replies.js';
import { purchaseOf, type PurchaseOutcome } from './purchase.js';
import { Purchases } from './purchases.js';

type PurchaseRequest = FastifyRequest<{ Params: { saleId: string } }>;

type Validate = (body: unknown) => NewOrder | NewCart;

const validateOrder = compileValidator(NewOrder);
const validateCart = compileValidator(NewCart);

/** The routes that take the crowd. */
@ApiTags('Orders')
@Controller('v1/sales/:saleId')
export class PurchaseController {
  constructor(
    private readonly shedder: LoadShedder,
    private readonly tokens: BuyerTokens,
    private readonly rateLimits: RateLimits,
    private readonly purchases: Purchases,
    private readonly replies: PurchaseReplies,
  ) {}

  @Post('orders')
  @Direct()
  @ApiBearerAuth('buyer')
  @ApiBody({ type: NewOrder })
  @Operation({
    id: 'buy',
    summary: 'Buys, and holds the units until payment',
    status: 201,
    reply: ORDER_SCHEMA,
    retryKey: 'optional',
    refusals: PURCHASE_REFUSALS,
  })
  buy(@Req() request: PurchaseRequest, @Res() reply: FastifyReply): void {
    this.queue(request, reply, validateOrder);
  }

  @Post('carts')
  @Direct()
  @ApiBearerAuth('buyer')
  @ApiBody({ type: NewCart })
  @Operation({
    id: 'buyCart',
    summary: 'Buys several items, all or none, for one payment',
    status: 201,
    reply: CART_SCHEMA,
    retryKey: 'optional',
    refusals: [...PURCHASE_REFUSALS, 'invalid_state'],
  })
  buyCart(@Req() request: PurchaseRequest, @Res() reply: FastifyReply): void {
    this.queue(request, reply, validateCart);
  }

  private queue(request: PurchaseRequest, reply: FastifyReply, validate: Validate): void {
    const open = { saleId: request.params.saleId, reply, arrivedMs: performance.now() };
    this.shedder.enter({
      arrivedMs: open.arrivedMs,
      serve: () => this.replies.send(open, this.identify(request, validate)),
      fail: (error) => this.replies.fail(open, error),
    });
  }

  /** Only a key that has to be fetched makes a promise, which would cost as much as a refusal. */
  private identify(request: PurchaseRequest, validate: Validate): PurchaseOutcome | Promise<PurchaseOutcome> {
    const buyer = this.tokens.buyerOf(bearerTokenOf(request));
    return buyer instanceof Promise
      ? buyer.then((known) => this.buyAs(known, request, validate))
      : this.buyAs(buyer, request, validate);
  }

  private buyAs(
    buyer: BuyerCaller,
    request: PurchaseRequest,
    validate: Validate,
  ): PurchaseOutcome | Promise<PurchaseOutcome> {
    request.caller = buyer;
    if (!this.rateLimits.allows(request, buyer.buyerId)) throw RATE_LIMITED;
    refuseQuery(request);
    const purchase = purchaseOf(
      request.params.saleId,
      buyer,
      validate(jsonOf(request)),
      retryKeyOf(request),
      request.raw.socket,
    );
    return isSlug(purchase.saleId) ? this.purchases.buy(purchase) : { kind: 'no_sale' };
  }
}
