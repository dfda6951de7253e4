import { CreateTables } from './tables.js';

// The new name of a buyer whose erasure has begun. The row goes when it is done.
export class Erasures1798157400000 extends CreateTables {
  protected readonly tables = {
    erasures: `
      buyer_id VARBINARY(512) NOT NULL PRIMARY KEY,
      name VARBINARY(64) NOT NULL`,
  };
}
