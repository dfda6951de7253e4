import { Injectable } from '@nestjs/common';
import { Problem } from '../../http/problems/problem.js';
import { UpgradeUnfinished } from '../../ledger/formats.js';
import { refundedAmountOf } from '../../ledger/records/payment-record.js';
import { Unavailable } from '../../runtime/unavailable.js';
import type { Refund } from '../payment.dto.js';
import type { Settlement } from '../settlement.js';
import { RefundReports } from './refund-reports.js';
import { boughtOrders, planRefund, type Refundable } from './refund-rules.js';
import { RefundStore } from './refund-store.js';

// A plan is made again only when another change to the same payment or its orders came first.
const MAX_PLANS = 50;

/** Records refunds, on the shop's word or a provider's. Whatever it returns, MySQL has committed. */
@Injectable()
export class Refunds {
  constructor(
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
      const settlement = await this.store.carryOut(reading, plan).catch(async (error: unknown) => {
        if (error instanceof UpgradeUnfinished) await this.reports.forgetShopTotal(payment, total);
        throw error;
      });
      if (settlement) return { ...settlement, isReplay: false };
    }
    throw new Unavailable('the payment keeps changing');
  }

  /** Brings a payment into line with its provider's reports. It looks again after a change, since more may have come. */
  async followReports(paymentId: string): Promise<void> {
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
