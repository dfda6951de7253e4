import { Column, Entity, Index, PrimaryColumn } from 'typeorm';
import { exactText, ID, WHOLE_NUMBER } from '../../database/columns.js';
import type { AdminRole } from '../../http/caller.js';

/** An entry of the activity log. */
@Entity('admin_activity')
@Index('by_sale', ['saleId', 'id'])
@Index('by_key', ['keyId', 'id'])
@Index('by_action', ['action', 'id'])
export class Activity {
  @PrimaryColumn(ID)
  id!: string;

  @Column(WHOLE_NUMBER)
  createdAt!: number;

  @Column({ ...ID, nullable: true })
  keyId!: string | null;

  @Column(exactText(400))
  name!: string;

  @Column('varchar', { length: 16 })
  role!: AdminRole;

  @Column('varchar', { length: 100 })
  action!: string;

  @Column('varchar', { length: 8 })
  method!: string;

  @Column('text')
  path!: string;

  @Column('smallint')
  status!: number;

  @Column({ ...exactText(64), nullable: true })
  saleId!: string | null;

  @Column({ ...exactText(512), nullable: true })
  resourceId!: string | null;

  @Column('int')
  count!: number;

  @Column('simple-json')
  details!: object;

  @Column({ ...exactText(128), nullable: true })
  requestId!: string | null;
}
