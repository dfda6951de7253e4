import { CreateTables } from './tables.js';

// A sale's row takes these with it, also those that a process writes while the sale is being deleted.
const OF_A_SALE = 'FOREIGN KEY (sale_id) REFERENCES sales (sale_id) ON DELETE CASCADE';

export class WaitingRoom1798157000000 extends CreateTables {
  protected readonly tables = {
    room_fronts: `
      sale_id VARBINARY(64) NOT NULL,
      sale_created_at BIGINT NOT NULL,
      front TEXT NOT NULL,
      PRIMARY KEY (sale_id, sale_created_at),
      ${OF_A_SALE}`,
    room_joins: `
      sale_id VARBINARY(64) NOT NULL,
      sale_created_at BIGINT NOT NULL,
      wave BIGINT NOT NULL,
      tickets BIGINT NOT NULL,
      PRIMARY KEY (sale_id, sale_created_at, wave),
      ${OF_A_SALE}`,
    secrets: `
      name VARBINARY(64) NOT NULL PRIMARY KEY,
      secret VARBINARY(255) NOT NULL`,
  };
}
