import { Column, Entity, PrimaryColumn } from 'typeorm';
import { exactText, ID, WHOLE_NUMBER } from '../../database/columns.js';
import type { KeyRole } from './key.dto.js';

/** A key to the admin routes. Of its token, only the digest is kept. */
@Entity('admin_keys')
export class AdminKey {
  @PrimaryColumn(ID)
  id!: string;

  @Column(exactText(400))
  name!: string;

  @Column('varchar', { length: 16 })
  role!: KeyRole;

  @Column('char', { length: 64 })
  tokenDigest!: string;

  @Column(WHOLE_NUMBER)
  createdAt!: number;

  /** Of the `Idempotency-Key` that it was made with, if any. */
  @Column('char', { length: 64, nullable: true, select: false })
  retryDigest!: string | null;

  @Column('char', { length: 64, nullable: true, select: false })
  tokenSalt!: string | null;
}
