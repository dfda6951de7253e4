import { CreateTables } from './tables.js';

export class UnpaidCancellations1798927000000 extends CreateTables {
  protected readonly tables = {
    unpaid_cancellations: `
      sale_id VARBINARY(64) NOT NULL,
      retry_key VARBINARY(255) NOT NULL,
      request_digest VARBINARY(64) NOT NULL,
      asked_at BIGINT NOT NULL,
      cancelled BIGINT,
      PRIMARY KEY (sale_id, retry_key)`,
  };
}
