import { Controller, Post, Res } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { BuyerId, BuyerRoutes } from '../auth/buyer.guard.js';
import { Settings } from '../config/settings.js';
import { markReplayed } from '../http/server/json-reply.js';
import { Operation } from '../http/operation.js';
import { NO_ORDER, OrderFinder } from '../orders/order-finder.js';
import { OrderId } from '../orders/orders.controller.js';
import { Payments } from './payments.js';
import { amountDue, SETTLEMENT_SCHEMA, type SettlementView, settlementView } from './settlement.js';

/** Pays with no money. Outside `--demo`, only the orders of a test sale are there for it. */
@ApiTags('Orders')
@BuyerRoutes()
@Controller('v1/orders/:orderId/sandbox-payment')
export class SandboxController {
  constructor(
    private readonly payments: Payments,
    private readonly finder: OrderFinder,
    private readonly settings: Settings,
  ) {}

  @Post()
  @Operation({
    id: 'payInSandbox',
    summary: 'Pays for an order with no money, in a test sale or under `--demo`',
    status: 201,
    reply: SETTLEMENT_SCHEMA,
  })
  async pay(
    @BuyerId() buyerId: string,
    @OrderId() orderId: string,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<SettlementView> {
    // Before `record`, or any buyer could have any order held.
    const order = (await this.finder.read(orderId))?.order;
    if (order?.buyerId !== buyerId || !(order.test || this.settings.mode.demo)) throw NO_ORDER;
    const due = amountDue(order);
    const amount = Math.max(0, due + order.checkoutAdjustment);
    const outcome = await this.payments.record({
      orderId: order.id,
      provider: 'sandbox',
      reference: order.cartId ?? order.id,
      amount,
      adjustment: amount - due,
      currency: order.currency,
    });
    if (!outcome) throw NO_ORDER;
    markReplayed(reply, outcome.kind !== 'recorded');
    return settlementView(outcome);
  }
}
