import { AddColumns } from './columns.js';

export class WebhookOptions1798157300000 extends AddColumns {
  protected readonly columns = {
    webhooks: {
      concurrency: 'SMALLINT NOT NULL DEFAULT 32',
      test: 'BOOLEAN NOT NULL DEFAULT FALSE',
      trailing_event_id: 'BIGINT',
    },
  };
}
