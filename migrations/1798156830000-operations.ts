import { CreateTables } from './tables.js';

// `details` holds JSON. Times are milliseconds since 1970, and `second` is seconds.
export class Operations1798156830000 extends CreateTables {
  protected readonly tables = {
    admin_keys: `
      id BIGINT NOT NULL PRIMARY KEY,
      name VARBINARY(400) NOT NULL,
      role VARCHAR(16) NOT NULL,
      token_digest CHAR(64) NOT NULL,
      created_at BIGINT NOT NULL`,
    admin_activity: `
      id BIGINT NOT NULL PRIMARY KEY,
      created_at BIGINT NOT NULL,
      key_id BIGINT,
      name VARBINARY(400) NOT NULL,
      role VARCHAR(16) NOT NULL,
      action VARCHAR(100) NOT NULL,
      method VARCHAR(8) NOT NULL,
      path TEXT NOT NULL,
      status SMALLINT NOT NULL,
      sale_id VARBINARY(64),
      resource_id VARBINARY(512),
      count INT NOT NULL,
      details TEXT NOT NULL,
      KEY by_sale (sale_id, id),
      KEY by_key (key_id, id),
      KEY by_action (action, id)`,
    sale_refusals: `
      sale_id VARBINARY(64) NOT NULL,
      second BIGINT NOT NULL,
      code VARBINARY(32) NOT NULL,
      count BIGINT NOT NULL,
      PRIMARY KEY (sale_id, second, code)`,
  };
}
