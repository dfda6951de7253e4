import { Injectable } from '@nestjs/common';
import { Logger, Order, OrderService, Payment, type RequestContext } from '@vendure/core';
import { byCheckout, Database, wonIdIn } from '../database.js';
import { WonLine } from '../entities.js';
import { type AdminClient, type api, dataOf, Flashsale, type Result } from '../flashsale.js';
import { LOG } from '../options.js';
import { SetAside } from '../stock/set-aside.js';
import { sum } from '../sum.js';
import { refundShares } from './refund-shares.js';

const PROVIDER = 'vendure';
export const CANCEL_REASON = 'Cancelled in Vendure';

/** One payment for the lines of one checkout, at the sale's prices. */
export function recordPayment(client: AdminClient, order: Order, lines: WonLine[]): Promise<Result<api.Payment>> {
  const { checkoutId, currency } = lines[0]!;
  const amount = sum(lines, ({ unitPrice, quantity }) => unitPrice * quantity);
  return client.recordPayment(checkoutId, { provider: PROVIDER, reference: order.code, amount, currency });
}

export function hasBought({ provider, reference, reason, orderId }: api.Payment, order: Order, line: WonLine): boolean {
  return provider === PROVIDER && reference === order.code && reason === null && orderId === line.checkoutId;
}

export function isCharged({ state }: WonLine): boolean {
  return state === 'charged' || state === 'accepted' || state === 'refused';
}

/** Tells flashsale how an order's money stands. Every report is a total under the order's code, so a repeat counts once. */
@Injectable()
export class Payments {
  constructor(
    private readonly database: Database,
    private readonly flashsale: Flashsale,
    private readonly orders: OrderService,
    private readonly setAside: SetAside,
  ) {}

  async report(ctx: RequestContext, order: Order, charged: WonLine[]): Promise<void> {
    const { background } = this.flashsale;
    const shares = await this.refundedShares(ctx, order, charged);
    for (const lines of byCheckout(charged).values()) {
      if (lines[0]!.isFree) {
        for (const line of lines) await this.reportFree(ctx, order, line);
        continue;
      }
      const result = await recordPayment(background, order, lines);
      if (!result.ok && result.problem.code === 'not_found') {
        await this.settle(ctx, order, lines, 'it has no such order');
        continue;
      }
      const payment = dataOf(result);
      const isBought = hasBought(payment, order, lines[0]!);
      await this.settle(ctx, order, lines, isBought ? undefined : `its payment is a refund due (${payment.reason})`);

      // A line that a coupon made free has no money to go by.
      const unitsRefunded = (line: WonLine): number =>
        line.chargedPrice === 0 ? line.cancelled : line.quantity * shares.get(line.flashsaleOrderId)!;
      const refundedAmount = Math.round(sum(lines, (line) => line.unitPrice * unitsRefunded(line)));
      // Vendure puts whatever is cancelled back into stock.
      const returns = lines
        .filter(({ cancelled }) => isBought && cancelled > 0)
        .map(({ flashsaleOrderId, cancelled }) => ({
          orderId: flashsaleOrderId,
          quantity: cancelled,
          restocked: cancelled,
        }));
      if (refundedAmount <= payment.refundedAmount && returns.length === 0) continue;
      dataOf(await background.recordRefund(payment.id, { refundedAmount, ...(returns.length > 0 && { returns }) }));
    }
  }

  private async reportFree(ctx: RequestContext, order: Order, line: WonLine): Promise<void> {
    const { background } = this.flashsale;
    if (line.cancelled === line.quantity) {
      const result = await background.cancelOrder(line.flashsaleOrderId, { reason: CANCEL_REASON });
      // A sale that has closed takes nothing back, and the units then stay with the shop.
      if (!result.ok && ['invalid_state', 'not_found'].includes(result.problem.code)) return;
      dataOf(result);
      await this.setAside.changeLine(ctx, line, { state: 'dropped' });
    } else if (line.state === 'charged') {
      const { status } = dataOf(await background.getOrder(line.flashsaleOrderId));
      await this.settle(ctx, order, [line], status === 'paid' ? undefined : `its order is ${status}`);
    }
  }

  /** Stores flashsale's answer. An acceptance is final, so a slower process cannot undo it. */
  private async settle(outerCtx: RequestContext, order: Order, lines: WonLine[], refusal?: string): Promise<void> {
    const state = refusal ? 'refused' : 'accepted';
    if (lines.every((line) => line.state === state || line.state === 'accepted')) return;
    await this.database.transaction(outerCtx, async (ctx) => {
      await this.database.lock(ctx, Order, order.id);
      const before = (await this.database.of(ctx, WonLine).findOneByOrFail({ id: lines[0]!.id })).state;
      if (before === state || before === 'accepted') return;
      if (before === 'charged' && !refusal) {
        for (const { id } of lines) await this.database.of(ctx, WonLine).update(id, { state });
        return;
      }
      for (const line of lines) await this.setAside.changeLine(ctx, line, { state });
      const subject = `flashsale's order ${lines[0]!.checkoutId}`;
      const note = refusal
        ? `Do not ship ${subject}: ${refusal}. Cancel and refund its lines, or apply the payment in flashsale's dashboard.`
        : `The payment for ${subject} has been applied, so it can ship.`;
      await this.orders.addNoteToOrder(ctx, { id: order.id, note, isPublic: false });
      if (refusal) Logger.error(`Order ${order.code}: ${note}`, LOG);
    });
  }

  private async refundedShares(ctx: RequestContext, order: Order, charged: WonLine[]): Promise<Map<string, number>> {
    const payments = await this.database.of(ctx, Payment).find({
      where: { order: { id: order.id } },
      relations: { refunds: { lines: { orderLine: true } } },
      order: { createdAt: 'ASC' },
    });
    const standing = payments.filter(({ state }) => state === 'Authorized' || state === 'Settled');
    // A refund that is pending may yet fail.
    const settled = standing.flatMap(({ refunds }) => refunds).filter(({ state }) => state === 'Settled');
    const won = charged.map(({ flashsaleOrderId: id, quantity, chargedPrice }) => ({ id, quantity, chargedPrice }));
    const refunds = settled.map(({ total, lines }) => ({
      total: Math.abs(total),
      lines: lines.map(({ quantity, orderLine }) => ({
        id: '',
        chargedPrice: orderLine.proratedUnitPriceWithTax,
        ...won.find(({ id }) => id === wonIdIn(orderLine.customFields)),
        quantity,
      })),
    }));
    // After a capture that failed, or on account, the money may still come. Only a cancellation says that it will not.
    const awaitsMoney = standing.length === 0 && payments.at(-1)?.state !== 'Cancelled' && order.state !== 'Cancelled';
    const kept = awaitsMoney ? Infinity : sum(standing, ({ amount }) => amount) - sum(refunds, ({ total }) => total);
    return refundShares(won, refunds, kept);
  }
}
