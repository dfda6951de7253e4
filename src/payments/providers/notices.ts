import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { Repository } from 'typeorm';
import { within } from '../../runtime/within.js';
import { ANSWER_WITHIN_MS, Payments } from '../payments.js';
import { RefundReports } from '../refunds/refund-reports.js';
import { ReportedRefunds } from '../refunds/reported-refunds.js';
import { MAX_NAMED_ORDER_ID_LENGTH, type Money } from '../settlement.js';
import { ProviderPayment } from './provider-payment.entity.js';
import type { Notice } from './provider.js';

/**
 * Acts on what providers report, in whatever order it comes. A payment and its refund are each stored before the
 * other is looked for, so even when they arrive together, one of them finds both.
 */
@Injectable()
export class Notices {
  constructor(
    private readonly payments: Payments,
    @InjectRepository(ProviderPayment) private readonly reported: Repository<ProviderPayment>,
    private readonly reports: RefundReports,
    private readonly refunds: ReportedRefunds,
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
    if (refund) await this.reports.keepRefund(provider, refund);
    if (failure) await this.reports.keepFailure(failure);
    // Money that is known pays for nothing more, whichever order the notice names.
    if (paid && (await this.payments.withReference(provider, reference)).length === 0) {
      await this.record({ ...paid, provider });
    }
    if (refund || failure || (await this.reports.hasRefund(provider, reference))) {
      await this.refunds.apply(provider, reference);
    }
  }

  private async record(money: Money): Promise<void> {
    // Whatever was named, the money is listed, under as much of the name as can be stored.
    const printable = money.orderId.replace(/[\p{Cc}\p{Cs}]/gu, '\uFFFD');
    const orderId = Array.from(printable).slice(0, MAX_NAMED_ORDER_ID_LENGTH).join('');
    await this.payments.recordEvenIfUnknown(await this.firstReported({ ...money, orderId }));
  }

  /**
   * Recording is safe to repeat only for one order, and notices that arrive together may name several. So each of
   * them records what the first one said, which also finishes the work of a first one that was cut short.
   */
  private async firstReported(money: Money): Promise<Money> {
    const { provider, reference } = money;
    // Updating a part of the key changes nothing. `orIgnore` would also let a value be cut short.
    await this.reported.createQueryBuilder().insert().values(money).orUpdate(['provider']).execute();
    return this.reported.findOneByOrFail({ provider, reference });
  }
}
