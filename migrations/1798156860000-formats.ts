import type { QueryRunner } from 'typeorm';
import { AddColumns } from './columns.js';

// The defaults are what format 1 leaves. A lease is marked while `marked_until` equals `leased_until`.
export class Formats1798156860000 extends AddColumns {
  protected readonly columns = {
    ledgers: { format: 'SMALLINT NOT NULL DEFAULT 1' },
    mirrors: { format: 'SMALLINT NOT NULL DEFAULT 1' },
    id_nodes: { format: 'SMALLINT NOT NULL DEFAULT 1', marked_until: 'BIGINT NOT NULL DEFAULT 0' },
  };

  override async up(runner: QueryRunner): Promise<void> {
    await super.up(runner);
    await runner.query(
      'CREATE TABLE IF NOT EXISTS stored_format (id TINYINT NOT NULL PRIMARY KEY, format SMALLINT NOT NULL) ENGINE = InnoDB',
    );
    await runner.query('INSERT IGNORE INTO stored_format VALUES (1, 1)');
  }

  override async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE IF EXISTS stored_format');
    await super.down(runner);
  }
}
