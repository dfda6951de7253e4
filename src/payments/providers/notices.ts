import { Injectable } from '@nestjs/common';
import { Database } from '../../database/database.js';
import { within } from '../../runtime/within.js';
import { ANSWER_WITHIN_MS, Payments } from '../payments.js';
import { RefundReports } from '../refunds/refund-reports.js';
import { Refunds } from '../refunds/refunds.js';
import { isOnlyRemnant } from '../remnants.js';
import { MAX_NAMED_ORDER_ID_LENGTH, type Money } from '../settlement.js';
import { FirstReports } from './first-reports.js';
import type { Notice } from './provider.js';

/**
 * Acts on what providers report, in whatever order it comes. A payment and its refund are each stored before the
 * other is looked for, so even when they arrive together, one of them finds both.
 */
@Injectable()
export class Notices {
  constructor(
    private readonly payments: Payments,
    private readonly firstReports: FirstReports,
    private readonly reports: RefundReports,
    private readonly refunds: Refunds,
    private readonly database: Database,
  ) {}

  /** Resolves once MySQL has all that follows from the notice, and fails before the provider stops waiting. */
  take(provider: string, notice: Notice): Promise<void> {
    const work = (): Promise<void> => this.act(provider, notice);
    return notice.paid
      ? this.payments.receive(notice.paid.orderId, work)
      : within(ANSWER_WITHIN_MS, 'a refund', work());
  }

  private async act(provider: string, { paid, refund, failure }: Notice): Promise<void> {
    const reference = (paid ?? refund ?? failure)?.reference;
    if (reference === undefined) return;
    if ((refund || failure) && (await isOnlyRemnant(this.database.reserved, { provider, reference }))) return;
    if (refund) await this.reports.keepRefund(provider, refund);
    if (failure) await this.reports.keepFailure(failure);
    if (paid) await this.record({ ...paid, provider, orderId: storable(paid.orderId) });
    if (refund || failure || (await this.reports.hasRefund({ provider, reference }))) {
      await this.refunds.applyReports([{ provider, reference }]);
    }
  }

  private async record(reported: Money): Promise<void> {
    const money = await this.firstReports.keep(reported);
    if (money) await this.payments.recordEvenIfUnknown(money);
  }
}

/** Whatever was named, the money is listed, under as much of the name as can be stored. */
function storable(orderId: string): string {
  const printable = orderId.replace(/[\p{Cc}\p{Cs}]/gu, '\uFFFD');
  return Array.from(printable).slice(0, MAX_NAMED_ORDER_ID_LENGTH).join('');
}
