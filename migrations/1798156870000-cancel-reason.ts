import { AddColumns } from './columns.js';

export class CancelReason1798156870000 extends AddColumns {
  protected readonly columns = { orders: { cancel_reason: 'TEXT' } };
}
