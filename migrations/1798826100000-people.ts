import type { QueryRunner } from 'typeorm';
import { AddColumns } from './columns.js';
import { CreateTables } from './tables.js';

export class OnePer1798826100000 extends AddColumns {
  protected readonly columns = { sales: { one_per: 'TEXT', person_key: 'VARBINARY(64)' } };
}

export class People1798826110000 extends CreateTables {
  protected readonly tables = {
    people: `
      sale_id VARBINARY(64) NOT NULL,
      buyer_id VARBINARY(512) NOT NULL,
      invitation_id BIGINT,
      digests VARBINARY(1000),
      PRIMARY KEY (sale_id, buyer_id),
      KEY by_invitation (invitation_id)`,
    invitations: `
      id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
      sale_id VARBINARY(64) NOT NULL,
      lookup VARBINARY(16) NOT NULL,
      code VARBINARY(256),
      buyer_id VARBINARY(512),
      batch VARBINARY(32),
      UNIQUE KEY by_lookup (sale_id, lookup),
      KEY by_sale (sale_id, id),
      KEY by_buyer (buyer_id)`,
  };

  override async up(runner: QueryRunner): Promise<void> {
    await super.up(runner);
    await runner.query("INSERT IGNORE INTO mirrored_tables (name, version, size) VALUES ('invitations', 0, 0)");
  }
}
