import { AddColumns } from './columns.js';

export class PartialRefunds1798156900000 extends AddColumns {
  protected readonly columns = {};
}
