import { Column, Entity, PrimaryColumn } from 'typeorm';
import { exactText } from '../database/columns.js';

/** What the service has generated in place of a setting. */
@Entity('secrets')
export class Secret {
  @PrimaryColumn(exactText(64))
  name!: string;

  @Column(exactText(255))
  secret!: string;
}
