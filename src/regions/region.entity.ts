import { Column, Entity, Index, PrimaryColumn } from 'typeorm';
import { exactText, ID, WHOLE_NUMBER } from '../database/columns.js';

/** Written through `TableMirror`. A deleted region keeps an empty row, so that every process learns of it. */
@Entity('regions')
@Index('changes', ['version'], { unique: true })
export class Region {
  @PrimaryColumn(exactText(64))
  id!: string;

  @Column(ID)
  version!: string;

  /** Its positions, or 0 once it is deleted. */
  @Column('int')
  size!: number;

  @Column('int', { nullable: true })
  polygonCount!: number | null;

  /** This and `geojson` may take megabytes, so they are read only where they are asked for. */
  @Column('mediumtext', { nullable: true, select: false })
  polygons!: string | null;

  @Column('mediumtext', { nullable: true, select: false })
  geojson!: string | null;

  @Column({ ...WHOLE_NUMBER, nullable: true })
  updatedAt!: number | null;
}
