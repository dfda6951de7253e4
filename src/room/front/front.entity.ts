import { Column, Entity, PrimaryColumn } from 'typeorm';
import { exactText, WHOLE_NUMBER } from '../../database/columns.js';
import type { Front } from './front.js';

/** A deleted sale's id can be used again, so the time of its creation is part of the key. */
export class OfRoom {
  @PrimaryColumn(exactText(64))
  saleId!: string;

  @PrimaryColumn(WHOLE_NUMBER)
  saleCreatedAt!: number;
}

@Entity('room_fronts')
export class StoredFront extends OfRoom {
  @Column('simple-json')
  front!: Front;
}

/** Tickets that the next step of the front will take in. */
@Entity('room_joins')
export class Joins extends OfRoom {
  @PrimaryColumn(WHOLE_NUMBER)
  wave!: number;

  @Column(WHOLE_NUMBER)
  tickets!: number;
}
