import { CreateTables } from './tables.js';

// `types` holds JSON. `queued_event_id` is how far the feed has been turned into an endpoint's deliveries.
export class Integrations1798156820000 extends CreateTables {
  protected readonly tables = {
    provider_refunds: `
      provider VARBINARY(16) NOT NULL,
      reference VARBINARY(800) NOT NULL,
      refund_id VARBINARY(800) NOT NULL,
      amount BIGINT NOT NULL,
      total BIGINT NOT NULL,
      created_at BIGINT NOT NULL,
      PRIMARY KEY (provider, reference, refund_id),
      KEY oldest (created_at)`,
    webhooks: `
      id BIGINT NOT NULL PRIMARY KEY,
      url TEXT NOT NULL,
      types TEXT,
      secret VARCHAR(64) NOT NULL,
      active BOOLEAN NOT NULL,
      queued_event_id BIGINT NOT NULL,
      created_at BIGINT NOT NULL`,
    webhook_deliveries: `
      webhook_id BIGINT NOT NULL,
      event_id BIGINT NOT NULL,
      type VARCHAR(32) NOT NULL,
      status ENUM('pending', 'delivered', 'failed') NOT NULL,
      attempts INT NOT NULL DEFAULT 0,
      response_status SMALLINT,
      error VARCHAR(200),
      created_at BIGINT NOT NULL,
      last_attempt_at BIGINT,
      next_attempt_at BIGINT,
      body MEDIUMTEXT NOT NULL,
      PRIMARY KEY (webhook_id, event_id),
      KEY due (webhook_id, next_attempt_at, event_id),
      KEY by_status (webhook_id, status, event_id)`,
  };
}
