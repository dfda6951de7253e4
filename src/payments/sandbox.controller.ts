import { Controller, Post, Res } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { BuyerId, BuyerRoutes } from '../auth/buyer.guard.js';
import { markReplayed } from '../http/json-reply.js';
import { Operation } from '../http/operation.js';
import { NO_ORDER, OrderFinder } from '../orders/order-finder.js';
import { OrderId } from '../orders/orders.controller.js';
import { Payments } from './payments.js';
import {
  amountDue,
  type PaymentOutcome,
  SETTLEMENT_SCHEMA,
  type SettlementView,
  settlementView,
} from './settlement.js';

/** Pays with no money. It is there only under `--demo`. */
@ApiTags('Orders')
@BuyerRoutes()
@Controller('v1/orders/:orderId/sandbox-payment')
export class SandboxController {
  constructor(
    private readonly payments: Payments,
    private readonly finder: OrderFinder,
  ) {}

  @Post()
  @Operation({
    id: 'payInSandbox',
    summary: 'Pays for an order with no money, under `--demo` only',
    status: 201,
    reply: SETTLEMENT_SCHEMA,
  })
  async pay(
    @BuyerId() buyerId: string,
    @OrderId() orderId: string,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<SettlementView> {
    const outcome = await this.payments.receive(orderId, () => this.record(buyerId, orderId));
    if (!outcome) throw NO_ORDER;
    markReplayed(reply, outcome.kind !== 'recorded');
    return settlementView(outcome);
  }

  private async record(buyerId: string, orderId: string): Promise<PaymentOutcome | undefined> {
    const order = (await this.finder.find(orderId))?.order;
    if (order?.buyerId !== buyerId) return undefined;
    const due = amountDue(order);
    const amount = Math.max(0, due + order.checkoutAdjustment);
    return this.payments.record({
      orderId,
      provider: 'sandbox',
      reference: order.cartId ?? orderId,
      amount,
      adjustment: amount - due,
      currency: order.currency,
    });
  }
}
