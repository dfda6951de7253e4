import { Column, Entity, Index, PrimaryColumn } from 'typeorm';
import { exactText, WHOLE_NUMBER } from '../database/columns.js';

/** A buyer follows a sale. A deleted sale's id can be used again, so the time of its creation is part of the key. */
@Entity('follows')
@Index('by_buyer', ['buyerId'])
export class Follow {
  @PrimaryColumn(exactText(64))
  saleId!: string;

  @PrimaryColumn(WHOLE_NUMBER)
  saleCreatedAt!: number;

  @PrimaryColumn(exactText(512))
  buyerId!: string;

  @Column('boolean')
  awaitsStart!: boolean;
}
