import type { QueryRunner } from 'typeorm';
import { CreateTables } from './tables.js';

// `bans` and `regions` are mirrored in every process. A removed row stays with a size of 0, so that mirrors learn of it.
export class Fairness1798156840000 extends CreateTables {
  protected readonly tables = {
    mirrored_tables: `
      name VARCHAR(16) NOT NULL PRIMARY KEY,
      version BIGINT NOT NULL,
      size BIGINT NOT NULL`,
    mirrors: `
      id CHAR(36) NOT NULL PRIMARY KEY,
      name VARCHAR(16) NOT NULL,
      version BIGINT NOT NULL,
      seen_at DATETIME(3) NOT NULL`,
    bans: `
      id VARBINARY(512) NOT NULL PRIMARY KEY,
      version BIGINT NOT NULL,
      size INT NOT NULL,
      reason TEXT,
      created_at BIGINT,
      UNIQUE KEY changes (version)`,
    regions: `
      id VARBINARY(64) NOT NULL PRIMARY KEY,
      version BIGINT NOT NULL,
      size INT NOT NULL,
      polygon_count INT,
      polygons MEDIUMTEXT,
      geojson MEDIUMTEXT,
      updated_at BIGINT,
      UNIQUE KEY changes (version)`,
  };

  override async up(runner: QueryRunner): Promise<void> {
    await super.up(runner);
    await runner.query("INSERT IGNORE INTO mirrored_tables VALUES ('bans', 0, 0), ('regions', 0, 0)");
  }
}
