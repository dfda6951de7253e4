import { AddColumns } from './columns.js';

export class LossReasons1798826200000 extends AddColumns {
  protected readonly columns = { line_entries: { loss_reason: 'VARBINARY(16)' } };
}
