import { CreateTables } from './tables.js';

// What the first notification of each reference said. Earlier payments need no row: they are found in `payments`.
export class ProviderPayments1798156850000 extends CreateTables {
  protected readonly tables = {
    provider_payments: `
      provider VARBINARY(16) NOT NULL,
      reference VARBINARY(800) NOT NULL,
      order_id VARBINARY(2000) NOT NULL,
      amount BIGINT NOT NULL,
      adjustment BIGINT NOT NULL,
      currency VARBINARY(3) NOT NULL,
      PRIMARY KEY (provider, reference)`,
  };
}
