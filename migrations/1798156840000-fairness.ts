import type { QueryRunner } from 'typeorm';
import { CreateTables } from './tables.js';

// `bans` and `regions` are mirrored in every process. A removed row stays with a size of 0, so that mirrors learn of it.
// A deleted sale's id can be used again, so the inbox knows a sale by its id and the time of its creation.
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
    inbox_counter: `
      id TINYINT NOT NULL PRIMARY KEY,
      last_id BIGINT NOT NULL,
      last_event_id BIGINT NOT NULL`,
    buyer_messages: `
      id BIGINT NOT NULL PRIMARY KEY,
      buyer_id VARBINARY(512) NOT NULL,
      sale_id VARBINARY(64) NOT NULL,
      type VARBINARY(32) NOT NULL,
      created_at BIGINT NOT NULL,
      body MEDIUMTEXT NOT NULL,
      KEY by_buyer (buyer_id, id)`,
    sale_messages: `
      id BIGINT NOT NULL PRIMARY KEY,
      sale_id VARBINARY(64) NOT NULL,
      sale_created_at BIGINT NOT NULL,
      type VARBINARY(32) NOT NULL,
      created_at BIGINT NOT NULL,
      body MEDIUMTEXT NOT NULL,
      retry_key VARBINARY(255),
      KEY by_sale (sale_id, sale_created_at, type),
      UNIQUE KEY once (sale_id, sale_created_at, retry_key)`,
    follows: `
      sale_id VARBINARY(64) NOT NULL,
      sale_created_at BIGINT NOT NULL,
      buyer_id VARBINARY(512) NOT NULL,
      awaits_start BOOLEAN NOT NULL,
      PRIMARY KEY (sale_id, sale_created_at, buyer_id),
      KEY by_buyer (buyer_id)`,
  };

  override async up(runner: QueryRunner): Promise<void> {
    await super.up(runner);
    await runner.query("INSERT IGNORE INTO mirrored_tables VALUES ('bans', 0, 0), ('regions', 0, 0)");
    await runner.query('INSERT IGNORE INTO inbox_counter VALUES (1, 0, 0)');
  }
}
