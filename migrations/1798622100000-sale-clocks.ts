import { AddColumns } from './columns.js';

/** By how much a test has moved a sale's clock. The service only reads it, so it is 0 for every real sale. */
export class SaleClocks1798622100000 extends AddColumns {
  protected readonly columns = { ledgers: { clock_offset_ms: 'BIGINT NOT NULL DEFAULT 0' } };
}
