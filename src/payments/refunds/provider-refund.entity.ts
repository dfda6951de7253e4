import { Column, Entity, Index, PrimaryColumn } from 'typeorm';
import { exactText, WHOLE_NUMBER } from '../../database/columns.js';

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
