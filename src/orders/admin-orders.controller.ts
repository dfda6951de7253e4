import { Controller, Get, Patch, Post, Req, Res } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { noteActivity } from '../auth/admin-keys/activity-details.js';
import { AdminRoutes, NeedsRole } from '../auth/admin.guard.js';
import { Operation } from '../http/operation.js';
import { IdParam, JsonBody, QueryOf, retryKeyOf, SaleId } from '../http/request.js';
import { integer, listOf, named, object, pageSchema } from '../http/schemas.js';
import { markReplayed } from '../http/server/json-reply.js';
import type { Page } from '../http/paging.js';
import { NameField, TextField } from '../http/validation/fields.js';
import { MAX_SKU_LENGTH } from '../http/validation/formats.js';
import { PAYMENT_SCHEMA, type PaymentView, paymentView } from '../ledger/payment-view.js';
import { ORDER_FIELDS, ORDER_SCHEMA, type OrderView, orderView } from '../ledger/views.js';
import { isoTime } from '../runtime/iso-time.js';
import { CART_SCHEMA, type CartView } from './cart-view.js';
import { OrderChanges } from './order-changes.js';
import { NO_ORDER, OrderFinder } from './order-finder.js';
import { OrderLists } from './order-lists.js';
import { Cancellation, OrderEdit, OrdersQuery } from './order.dto.js';
import { findCart, OrderId } from './orders.controller.js';
import { UnpaidCancellations } from './unpaid-cancellations.js';

const TIMES = ['paidAt', 'expiredAt', 'cancelledAt', 'refundedAt'] as const;

type OrderDetails = OrderView & Partial<Record<(typeof TIMES)[number], string | null>> & { payments: PaymentView[] };

const ORDER_DETAILS_SCHEMA = named(
  'OrderDetails',
  object({
    ...ORDER_FIELDS,
    ...Object.fromEntries(TIMES.map((name) => [name, { ...ORDER_FIELDS.createdAt, nullable: true }])),
    payments: listOf(PAYMENT_SCHEMA),
  }),
);

class UnpaidCancellation {
  @TextField(500, { description: 'Each buyer sees it, as `cancelReason`.', example: 'The price was wrong.' })
  reason!: string;

  @NameField(MAX_SKU_LENGTH, { optional: true, description: 'Only the orders of this item, with their whole carts.' })
  sku?: string;
}

@ApiTags('Admin: orders')
@AdminRoutes()
@Controller('v1/admin')
export class AdminOrdersController {
  constructor(
    private readonly finder: OrderFinder,
    private readonly lists: OrderLists,
    private readonly changes: OrderChanges,
    private readonly unpaid: UnpaidCancellations,
  ) {}

  @Get('orders')
  @Operation({
    id: 'listAllOrders',
    summary: 'Orders as MySQL has them, newest first',
    reply: pageSchema(ORDER_SCHEMA),
  })
  list(@QueryOf(OrdersQuery) query: OrdersQuery): Promise<Page<OrderView>> {
    return this.lists.stored(query);
  }

  @Get('orders/:orderId')
  @Operation({
    id: 'getAnyOrder',
    summary: 'An order as it is now, with its history and payments',
    reply: ORDER_DETAILS_SCHEMA,
  })
  async one(@OrderId() orderId: string): Promise<OrderDetails> {
    const found = await this.finder.find(orderId);
    if (!found) throw NO_ORDER;
    const { saleId, order, payments } = found;
    return {
      ...orderView(saleId, order),
      ...Object.fromEntries(TIMES.map((name) => [name, order[name] === null ? null : isoTime(order[name])])),
      payments: payments.map((payment) => paymentView(saleId, payment)),
    };
  }

  @Patch('orders/:orderId')
  @NeedsRole('shop')
  @Operation({
    id: 'updateOrder',
    summary: "Changes an unpaid order's metadata, deadline or checkout adjustment",
    reply: ORDER_SCHEMA,
    refusals: ['invalid_state'],
  })
  async edit(
    @OrderId() orderId: string,
    @JsonBody(OrderEdit) body: OrderEdit,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<OrderView> {
    const { order, isUnchanged } = await this.changes.edit(orderId, body);
    markReplayed(reply, isUnchanged);
    return order;
  }

  @Post('orders/:orderId/cancel')
  @NeedsRole('shop')
  @Operation({
    id: 'cancelAnyOrder',
    summary: 'Cancels an unpaid or a free order, or an expired one so that no late payment revives it',
    reply: ORDER_SCHEMA,
    refusals: ['invalid_state'],
  })
  async cancel(
    @OrderId() orderId: string,
    @JsonBody(Cancellation, { required: false }) { reason }: Cancellation,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<OrderView> {
    const { order, isUnchanged } = await this.changes.cancel(orderId, { reason });
    markReplayed(reply, isUnchanged);
    return order;
  }

  @Post('sales/:saleId/cancel-unpaid')
  @Operation({
    id: 'cancelUnpaid',
    summary: 'Cancels every order that waits for its payment now',
    description:
      'Orders made meanwhile are left. After a 503 some may be cancelled: a repeat with the same key finishes the work, and answers the whole count.',
    reply: object({ cancelled: { ...integer, description: 'How many orders the requests with this key cancelled.' } }),
    refusals: ['invalid_state'],
    retryKey: 'optional',
  })
  async cancelUnpaid(
    @SaleId() saleId: string,
    @JsonBody(UnpaidCancellation) body: UnpaidCancellation,
    @Req() request: FastifyRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<{ cancelled: number }> {
    const { cancelled, isReplay } = await this.unpaid.cancel(saleId, body, retryKeyOf(request));
    markReplayed(reply, isReplay || cancelled === 0);
    noteActivity(request, { reason: body.reason, sku: body.sku, cancelled });
    return { cancelled };
  }

  @Get('carts/:cartId')
  @Operation({ id: 'getAnyCart', summary: 'A cart as it is now', reply: CART_SCHEMA })
  cart(@IdParam('cartId', 'cart') cartId: string): Promise<CartView> {
    return findCart(this.finder, cartId);
  }
}
