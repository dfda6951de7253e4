import { Column, Entity, PrimaryColumn } from 'typeorm';
import { exactText, ID } from '../../database/columns.js';

/** A notification that was acknowledged, and whose refund waits for an upgrade to be finished. */
@Entity('postponed_refunds')
export class PostponedRefund {
  @PrimaryColumn(ID)
  id!: string;

  @Column(exactText(16))
  provider!: string;

  @Column(exactText(800))
  reference!: string;
}
