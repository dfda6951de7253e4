import { CreateTables } from './tables.js';

export class PaymentRemnants1798157200000 extends CreateTables {
  protected readonly tables = {
    payment_remnants: `
      reference VARBINARY(800) NOT NULL,
      provider VARBINARY(16) NOT NULL,
      created_at BIGINT NOT NULL,
      PRIMARY KEY (reference, provider),
      KEY oldest (created_at)`,
  };
}
