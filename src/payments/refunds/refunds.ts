import { Injectable } from '@nestjs/common';
import { Problem } from '../../http/problems/problem.js';
import { refundedAmountOf } from '../../ledger/records/payment-record.js';
import { Unavailable } from '../../runtime/unavailable.js';
import type { Refund } from '../payment.dto.js';
import { Payments } from '../payments.js';
import type { Reference, Settlement } from '../settlement.js';
import { RefundReports } from './refund-reports.js';
import { boughtOrders, planRefund, type Refundable } from './refund-rules.js';
import { RefundStore } from './refund-store.js';

// A plan is made again only when another change to the same payment or its orders came first.
const MAX_PLANS = 50;

/** Records refunds, on the shop's word or a provider's. Whatever it returns, MySQL has committed. */
@Injectable()
export class Refunds {
  constructor(
    private readonly payments: Payments,
    private readonly store: RefundStore,
    private readonly reports: RefundReports,
  ) {}

  /** Undefined if there is no such payment. */
  async record(paymentId: string, refund: Refund): Promise<(Settlement & { isReplay: boolean }) | undefined> {
    for (let plans = 0; plans < MAX_PLANS; plans++) {
      const reading = await this.store.read(paymentId);
      if (!reading) return undefined;
      const { payment } = reading;
      const { refundedAmount = payment.amount, orderIds, restock } = refund;
      checkRefund(reading, refundedAmount, orderIds);
      const total = Math.max(refundedAmount, refundedAmountOf(payment));
      // First, or an older notification that comes meanwhile would lower the total again.
      if (refundedAmount === total) await this.reports.keepShopTotal(payment, total);

      const plan = planRefund(reading, { total, orderIds, restock });
      if (!plan) return { ...(await this.store.unchanged(reading)), isReplay: true };
      const settlement = await this.store.carryOut(reading, plan);
      if (settlement) return { ...settlement, isReplay: false };
    }
    throw new Unavailable('the payment keeps changing');
  }

  /** Brings the payments with these references into line with their providers' stored reports. Safe to repeat. */
  async applyReports(references: Reference[]): Promise<void> {
    for (const { provider, reference } of references) {
      for (const { id } of await this.payments.withReference(provider, reference)) await this.followReports(id);
    }
  }

  /** It looks again after a change, since more reports may have come. */
  private async followReports(paymentId: string): Promise<void> {
    for (let plans = 0; plans < MAX_PLANS; plans++) {
      const reading = await this.store.read(paymentId);
      if (!reading) return;
      const total = await this.reports.nextTotalOf(reading.payment);
      const plan = total !== undefined && planRefund(reading, { total });
      if (!plan) {
        await this.store.unchanged(reading);
        return;
      }
      await this.store.carryOut(reading, plan);
    }
    throw new Unavailable('the payment keeps changing');
  }
}

function checkRefund(refundable: Refundable, refundedAmount: number, orderIds: string[] = []): void {
  const max = refundable.payment.amount;
  if (refundedAmount > max) {
    throw Problem.invalidField('refundedAmount', `must be at most the payment's amount, ${max}`, 'above_payment', {
      max,
    });
  }
  const orderId = orderIds.find((named) => !boughtOrders(refundable).some(({ id }) => id === named));
  if (orderId !== undefined) {
    throw Problem.invalidField('orderIds', `names ${orderId}, which this payment did not buy`, 'not_bought', {
      orderId,
    });
  }
}
