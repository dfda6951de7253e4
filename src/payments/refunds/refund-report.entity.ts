import { Column, Entity, Index, PrimaryColumn } from 'typeorm';
import { exactText, WHOLE_NUMBER } from '../../database/columns.js';

/** In the order in which they count within one second. */
export const REPORT_KINDS = ['failure', 'total', 'shop'] as const;

/** A word on the refunds of a payment. At Stripe and WeChat Pay those can fail, so each word needs its time. */
@Entity('refund_reports')
@Index('oldest', ['createdAt'])
export class RefundReport {
  @PrimaryColumn(exactText(16))
  provider!: string;

  @PrimaryColumn(exactText(800))
  reference!: string;

  /** A refund that failed, Stripe's total, or the shop's. */
  @PrimaryColumn({ type: 'enum', enum: REPORT_KINDS })
  kind!: (typeof REPORT_KINDS)[number];

  /** Of a failure, the refund's id. Of a total, its amount, which for the shop's follows the payment's id. */
  @PrimaryColumn(exactText(800))
  id!: string;

  @Column(WHOLE_NUMBER)
  amount!: number;

  /** In whole seconds, as Stripe gives it. */
  @Column(WHOLE_NUMBER)
  madeAt!: number;

  @Column(WHOLE_NUMBER)
  createdAt!: number;
}

/** The most that a provider has reported for one refund, or without `refundId` for all refunds of a payment. */
@Entity('provider_refunds')
@Index('oldest', ['createdAt'])
export class ProviderRefund {
  @PrimaryColumn(exactText(16))
  provider!: string;

  @PrimaryColumn(exactText(800))
  reference!: string;

  @PrimaryColumn(exactText(800))
  refundId!: string;

  @Column(WHOLE_NUMBER)
  amount!: number;

  @Column(WHOLE_NUMBER)
  total!: number;

  @Column(WHOLE_NUMBER)
  createdAt!: number;
}
