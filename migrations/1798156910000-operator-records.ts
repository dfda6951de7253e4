import { AddColumns } from './columns.js';

export class OperatorRecords1798156910000 extends AddColumns {
  protected readonly columns = {
    webhooks: { retry_key: 'VARBINARY(255)' },
    admin_keys: { retry_digest: 'CHAR(64)', token_salt: 'CHAR(64)' },
  };
}
