import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { Repository } from 'typeorm';
import { Database } from '../../database/database.js';
import type { PaymentRecord } from '../../ledger/records/payment-record.js';
import { Payments } from '../payments.js';
import { MAX_NAMED_ORDER_ID_LENGTH, type Money } from '../settlement.js';
import { ProviderPayment } from './provider-payment.entity.js';
import { ProviderRefund } from './provider-refund.entity.js';
import type { Notice, ReportedRefund } from './provider.js';

// WeChat Pay takes refunds for a year, and reports each part on its own.
const KEEP_REFUNDS_MS = 400 * 86_400_000;

/**
 * Acts on what providers report, in whatever order it comes. A payment and its refund are each stored before the
 * other is looked for, so even when they arrive together, one of them finds both.
 */
@Injectable()
export class Notices {
  constructor(
    private readonly payments: Payments,
    @InjectRepository(ProviderPayment) private readonly reported: Repository<ProviderPayment>,
    @InjectRepository(ProviderRefund) private readonly refunds: Repository<ProviderRefund>,
    private readonly database: Database,
  ) {}

  /** Resolves once MySQL has all that follows from the notice. */
  async take(provider: string, notice: Notice): Promise<void> {
    if (notice.kind === 'other') return;
    if (notice.kind === 'refunded') await this.keepRefund(provider, notice.refund);
    const { reference } = notice.kind === 'paid' ? notice.money : notice.refund;
    const known = await this.payments.withReference(provider, reference);
    // Money that is known pays for nothing more, whichever order the notice names.
    if (notice.kind === 'paid' && known.length === 0) known.push(await this.record({ ...notice.money, provider }));

    const unrefunded = known.filter(({ status }) => status !== 'refunded');
    if (unrefunded.length === 0 || !(await this.isFullyRefunded(provider, reference))) return;
    for (const { id } of unrefunded) await this.payments.refund(id, false);
  }

  private async record(money: Money): Promise<PaymentRecord> {
    // Whatever was named, the money is listed, under as much of the name as can be stored.
    const printable = money.orderId.replace(/[\p{Cc}\p{Cs}]/gu, '\uFFFD');
    const orderId = Array.from(printable).slice(0, MAX_NAMED_ORDER_ID_LENGTH).join('');
    return (await this.payments.recordEvenIfUnknown(await this.firstReported({ ...money, orderId }))).payment;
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

  private async keepRefund(provider: string, { reference, refundId, amount, total }: ReportedRefund): Promise<void> {
    const nowMs = Date.now();
    await this.database.execute(
      `INSERT INTO provider_refunds (provider, reference, refund_id, amount, total, created_at) VALUES (?)
       ON DUPLICATE KEY UPDATE amount = GREATEST(amount, VALUES(amount))`,
      [[provider, reference, refundId, amount, total, nowMs]],
    );
    await this.database.transaction((sql) =>
      sql.execute('DELETE FROM provider_refunds WHERE created_at < ? LIMIT 100', [nowMs - KEEP_REFUNDS_MS]),
    );
  }

  private async isFullyRefunded(provider: string, reference: string): Promise<boolean> {
    const row = await this.refunds
      .createQueryBuilder()
      .select('SUM(amount) >= MAX(total)', 'isFull')
      .where({ provider, reference })
      .getRawOne<{ isFull: unknown }>();
    return Number(row?.isFull) === 1;
  }
}
