import { Column, Entity, Index, PrimaryColumn } from 'typeorm';
import { ID, WHOLE_NUMBER } from '../database/columns.js';
import type { EventType } from '../ledger/records/changes.js';
import { DELIVERY_STATUSES, type DeliveryStatus } from './webhook.dto.js';

/** One event on its way to one endpoint. */
@Entity('webhook_deliveries')
@Index('due', ['webhookId', 'nextAttemptAt', 'eventId'])
@Index('by_status', ['webhookId', 'status', 'eventId'])
export class Delivery {
  @PrimaryColumn(ID)
  webhookId!: string;

  @PrimaryColumn(ID)
  eventId!: string;

  @Column('varchar', { length: 32 })
  type!: EventType;

  @Column('enum', { enum: DELIVERY_STATUSES })
  status!: DeliveryStatus;

  @Column('int', { default: 0 })
  attempts!: number;

  @Column('smallint', { nullable: true })
  responseStatus!: number | null;

  @Column('varchar', { length: 200, nullable: true })
  error!: string | null;

  @Column(WHOLE_NUMBER)
  createdAt!: number;

  @Column({ ...WHOLE_NUMBER, nullable: true })
  lastAttemptAt!: number | null;

  @Column({ ...WHOLE_NUMBER, nullable: true })
  nextAttemptAt!: number | null;

  /** Large, so it is read only where it is asked for. */
  @Column('mediumtext', { select: false })
  body!: string;
}
