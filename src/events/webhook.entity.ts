import { Column, Entity, PrimaryColumn } from 'typeorm';
import { exactText, ID, WHOLE_NUMBER } from '../database/columns.js';
import type { EventType } from '../ledger/records/changes.js';
import { DEFAULT_CONCURRENCY } from './webhook.dto.js';

/** An endpoint of the shop. */
@Entity('webhooks')
export class Webhook {
  @PrimaryColumn(ID)
  id!: string;

  @Column('text')
  url!: string;

  /** Null for `DEFAULT_TYPES`. */
  @Column('simple-json', { nullable: true })
  types!: EventType[] | null;

  @Column('varchar', { length: 64 })
  secret!: string;

  @Column('boolean')
  active!: boolean;

  @Column('smallint', { default: DEFAULT_CONCURRENCY })
  concurrency!: number;

  /** It gets the events of test sales, and no others. */
  @Column('boolean', { default: false })
  test!: boolean;

  /** How far the feed has been turned into its deliveries. */
  @Column(WHOLE_NUMBER)
  queuedEventId!: number;

  /** The same for the events that are not about money, while those are behind. */
  @Column({ ...WHOLE_NUMBER, nullable: true })
  trailingEventId!: number | null;

  @Column(WHOLE_NUMBER)
  createdAt!: number;

  @Column({ ...exactText(255), nullable: true })
  retryKey!: string | null;
}
