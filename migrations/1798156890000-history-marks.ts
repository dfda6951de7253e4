import { AddColumns } from './columns.js';

export class HistoryMarks1798156890000 extends AddColumns {
  protected readonly columns = {};
}
