import { AddColumns } from './columns.js';

export class OperatorRecords1798156910000 extends AddColumns {
  protected readonly columns = {};
}
