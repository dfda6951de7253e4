import type { QueryRunner } from 'typeorm';
import { AddColumns } from './columns.js';

const ENTRY_LOST_BIT = 1 << 30;
const TEST_BIT = 1 << 29;

/** Sales that are there already keep NULL, since their store has counted their stock in its own way. */
export class StockMoves1798724300000 extends AddColumns {
  protected readonly columns = { sales: { reports_stock: 'BOOLEAN' } };

  override async up(runner: QueryRunner): Promise<void> {
    await super.up(runner);
    // Lost entries were stored for the inbox alone, with no mark for a test. The feed must not show those as real.
    await runner.query(
      `UPDATE sales STRAIGHT_JOIN event_batches b ON b.sale_id = sales.sale_id
       SET b.types = ${ENTRY_LOST_BIT | TEST_BIT}, b.changes = CONCAT(REPLACE(b.changes, '\\n', '\\t1\\n'), '\\t1')
       WHERE sales.test AND b.types = ${ENTRY_LOST_BIT}`,
    );
  }
}
