import type { QueryRunner } from 'typeorm';
import { CreateTables } from './tables.js';

// One row, by which Redis can tell this database from any other.
export class DeploymentId1798601000000 extends CreateTables {
  protected readonly tables = { deployment: 'id TINYINT NOT NULL PRIMARY KEY, name VARBINARY(36) NOT NULL' };

  override async up(runner: QueryRunner): Promise<void> {
    await super.up(runner);
    await runner.query('INSERT IGNORE INTO deployment (id, name) VALUES (1, UUID())');
  }
}
