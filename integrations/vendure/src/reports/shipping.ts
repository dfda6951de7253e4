import { Injectable } from '@nestjs/common';
import { type ID, type Order, OrderLine, type RequestContext } from '@vendure/core';
import { In } from 'typeorm';
import { Database, wonIdIn } from '../database.js';
import { Flashsale } from '../flashsale.js';
import { hasBought, isCharged, recordPayment } from './payments.js';

@Injectable()
export class Shipping {
  constructor(
    private readonly database: Database,
    private readonly flashsale: Flashsale,
  ) {}

  /** Throws unless a fresh read of flashsale says that each won line among these is paid for. */
  async assertPaid(ctx: RequestContext, lineIds: ID[]): Promise<void> {
    const query = { where: { id: In(lineIds) }, relations: { order: true } };
    for (const { order, customFields } of await this.database.of(ctx, OrderLine).find(query)) {
      const id = wonIdIn(customFields);
      const objection = id && (await this.objectionTo(ctx, order, id));
      if (objection) throw new Error(`Order ${order.code} must not ship yet: ${objection}.`);
    }
  }

  private async objectionTo(ctx: RequestContext, order: Order, id: string): Promise<string | undefined> {
    const { inRequest } = this.flashsale;
    const charged = (await this.database.wonLines(ctx, order.id)).filter(isCharged);
    const line = charged.find(({ flashsaleOrderId }) => flashsaleOrderId === id);
    if (!line) return 'its item from a flash sale has not been paid for';
    if (line.state === 'charged' && !line.isFree) {
      // A shop may ship in the very transaction that takes the payment, before its task can run.
      const checkout = charged.filter(({ checkoutId }) => checkoutId === line.checkoutId);
      await recordPayment(inRequest, order, checkout);
    }
    const result = await inRequest.getOrder(id);
    if (!result.ok) {
      const isPruned = result.problem.code === 'not_found' && line.state === 'accepted';
      return isPruned ? undefined : `flashsale answered ${result.problem.code}`;
    }
    const { status, quantity, returnedQuantity, payments, checkoutReference } = result.data;
    const isOurs = line.isFree ? checkoutReference === order.code : payments.some((one) => hasBought(one, order, line));
    if (!isOurs) return `flashsale has not accepted its payment for order ${id}`;
    if (status !== 'paid') return `flashsale's order ${id} is ${status}`;
    if (quantity - returnedQuantity >= line.quantity - line.cancelled) return undefined;
    return `flashsale has taken back units of order ${id}, so cancel those here too`;
  }
}
