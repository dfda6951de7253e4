import { Column, Entity, Index, PrimaryColumn } from 'typeorm';
import { exactText, ID, WHOLE_NUMBER } from '../database/columns.js';

/** Written through `TableMirror`. A lifted ban keeps its row, so that every process learns of it. */
@Entity('bans')
@Index('changes', ['version'], { unique: true })
export class Ban {
  /** The buyer's. */
  @PrimaryColumn(exactText(512))
  id!: string;

  @Column(ID)
  version!: string;

  /** 1, or 0 once it is lifted. */
  @Column('int')
  size!: number;

  @Column('text', { nullable: true })
  reason!: string | null;

  @Column({ ...WHOLE_NUMBER, nullable: true })
  createdAt!: number | null;
}
