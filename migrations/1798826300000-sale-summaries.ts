import { CreateTables } from './tables.js';

export class SaleSummaries1798826300000 extends CreateTables {
  protected readonly tables = {
    sale_demand: `
      sale_id VARBINARY(64) NOT NULL,
      kind VARBINARY(16) NOT NULL,
      name VARBINARY(256) NOT NULL,
      requests BIGINT NOT NULL,
      people BIGINT NOT NULL,
      data MEDIUMTEXT NOT NULL,
      PRIMARY KEY (sale_id, kind, name)`,
    sale_sellouts: `
      sale_id VARBINARY(64) NOT NULL,
      sku VARBINARY(256) NOT NULL,
      sold_out_at BIGINT NOT NULL,
      PRIMARY KEY (sale_id, sku)`,
    recent_erasures: `
      buyer_hash INT NOT NULL PRIMARY KEY,
      new_hash INT NOT NULL,
      erased_at DATETIME(3) NOT NULL`,
  };
}
