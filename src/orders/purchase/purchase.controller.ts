import { Controller, Post } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { type AnswersFailures, type BuyerCall, CrowdRoute } from '../../http/crowd/crowd-route.js';
import { isSlug } from '../../http/validation/formats.js';
import { Operation } from '../../http/operation.js';
import { retryKeyOf } from '../../http/request.js';
import { ORDER_SCHEMA } from '../../ledger/views.js';
import { CART_SCHEMA } from '../cart-view.js';
import { NewCart, NewOrder } from '../order.dto.js';
import { PURCHASE_REFUSALS, PurchaseReplies } from './purchase-replies.js';
import { purchaseOf } from './purchase.js';
import { Purchases } from './purchases.js';

type PurchaseCall = BuyerCall<{ saleId: string }, NewOrder | NewCart>;

@ApiTags('Orders')
@Controller('v1/sales/:saleId')
export class PurchaseController implements AnswersFailures {
  constructor(
    private readonly purchases: Purchases,
    private readonly replies: PurchaseReplies,
  ) {}

  @Post('orders')
  @CrowdRoute({ caller: 'buyer', body: NewOrder })
  @Operation({
    id: 'buy',
    summary: 'Buys, and holds the units until payment',
    status: 201,
    reply: ORDER_SCHEMA,
    retryKey: 'optional',
    refusals: PURCHASE_REFUSALS,
  })
  buy(call: PurchaseCall): void {
    this.purchase(call);
  }

  @Post('carts')
  @CrowdRoute({ caller: 'buyer', body: NewCart })
  @Operation({
    id: 'buyCart',
    summary: 'Buys several items, all or none, for one payment',
    status: 201,
    reply: CART_SCHEMA,
    retryKey: 'optional',
    refusals: [...PURCHASE_REFUSALS, 'invalid_state'],
  })
  buyCart(call: PurchaseCall): void {
    this.purchase(call);
  }

  /** A purchase that fails a check, or is shed, is counted too. */
  fail({ request, reply, arrivedMs }: PurchaseCall, error: unknown): void {
    this.replies.fail({ saleId: request.params.saleId, reply, arrivedMs }, error);
  }

  private purchase({ request, reply, arrivedMs, body }: PurchaseCall): void {
    const { saleId } = request.params;
    const purchase = purchaseOf(saleId, request.caller, body, retryKeyOf(request), request.raw.socket);
    this.replies.send(
      { saleId, reply, arrivedMs },
      isSlug(saleId) ? this.purchases.buy(purchase) : { kind: 'no_sale' },
    );
  }
}
