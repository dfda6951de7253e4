import { Controller, Get, Patch, Post, Req, Res } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { AdminRoutes, NeedsRole } from '../auth/admin.guard.js';
import { LoadShedder } from '../http/load-shedder.js';
import { Operation } from '../http/operation.js';
import type { Page } from '../http/paging.js';
import { JsonBody, QueryOf, retryKeyOf, SaleId } from '../http/request.js';
import { listOf, named, object, pageSchema } from '../http/schemas.js';
import { PAYMENT_SCHEMA, type PaymentView, paymentView } from '../ledger/payment-view.js';
import { ORDER_FIELDS, ORDER_SCHEMA, type OrderView, orderView } from '../ledger/views.js';
import { isoTime } from '../runtime/iso-time.js';
import { OrderChanges } from './order-changes.js';
import { NO_ORDER, OrderFinder } from './order-finder.js';
import { OrderLists } from './order-lists.js';
import { Cancellation, NewShopOrder, OrderEdit, OrdersQuery } from './order.dto.js';
import { OrderId } from './orders.controller.js';
import { PURCHASE_REFUSALS, PurchaseReplies } from './purchase/purchase-replies.js';
import { Purchases } from './purchase/purchases.js';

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

@ApiTags('Admin: orders')
@AdminRoutes()
@Controller('v1/admin')
export class AdminOrdersController {
  constructor(
    private readonly shedder: LoadShedder,
    private readonly purchases: Purchases,
    private readonly replies: PurchaseReplies,
    private readonly finder: OrderFinder,
    private readonly lists: OrderLists,
    private readonly changes: OrderChanges,
  ) {}

  @Post('sales/:saleId/orders')
  @NeedsRole('shop')
  @Operation({
    id: 'buyForBuyer',
    summary: "A purchase that the shop's server makes for a buyer",
    status: 201,
    reply: ORDER_SCHEMA,
    retryKey: 'optional',
    refusals: PURCHASE_REFUSALS,
  })
  async buy(
    @SaleId() saleId: string,
    @JsonBody(NewShopOrder) body: NewShopOrder,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const { buyerId, sku, quantity = 1, metadata, location } = body;
    const purchase = {
      saleId,
      buyerId,
      sku,
      quantity,
      metadata,
      location,
      retryKey: retryKeyOf(request),
      byShop: true,
    };
    const open = { saleId, reply, arrivedMs: performance.now() };
    this.shedder.enter({
      arrivedMs: open.arrivedMs,
      serve: () => this.replies.send(open, this.purchases.buy(purchase)),
      fail: (error) => this.replies.fail(open, error),
    });
    // Fastify takes the end of an async handler for the end of its reply.
    await reply;
  }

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
    summary: "Changes an unpaid order's metadata or deadline",
    reply: ORDER_SCHEMA,
    refusals: ['invalid_state'],
  })
  edit(@OrderId() orderId: string, @JsonBody(OrderEdit) body: OrderEdit): Promise<OrderView> {
    return this.changes.edit(orderId, body);
  }

  @Post('orders/:orderId/cancel')
  @NeedsRole('shop')
  @Operation({
    id: 'cancelAnyOrder',
    summary: 'Cancels an unpaid or a free order, or an expired one so that no late payment revives it',
    reply: ORDER_SCHEMA,
    refusals: ['invalid_state'],
  })
  cancel(
    @OrderId() orderId: string,
    @JsonBody(Cancellation, { required: false }) { reason }: Cancellation,
  ): Promise<OrderView> {
    return this.changes.cancel(orderId, { reason });
  }
}
