import { Column, Entity, PrimaryColumn } from 'typeorm';
import { exactText, WHOLE_NUMBER } from '../../database/columns.js';

/** What the first notification of a reference said. */
@Entity('provider_payments')
export class ProviderPayment {
  @PrimaryColumn(exactText(16))
  provider!: string;

  @PrimaryColumn(exactText(800))
  reference!: string;

  @Column(exactText(2000))
  orderId!: string;

  @Column(WHOLE_NUMBER)
  amount!: number;

  @Column(WHOLE_NUMBER)
  adjustment!: number;

  @Column(exactText(3))
  currency!: string;

  @Column({ type: 'boolean', default: false })
  isOneTotal!: boolean;
}
