import { AddColumns } from './columns.js';

export class RequestIds1798157100000 extends AddColumns {
  protected readonly columns = { admin_activity: { request_id: 'VARBINARY(128)' } };
}
