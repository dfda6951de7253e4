import type { QueryRunner } from 'typeorm';
import { AddColumns } from './columns.js';

export class Returns1798740000000 extends AddColumns {
  protected readonly columns = {
    orders: { returned_part: 'INT', restocked_part: 'INT', payments_moved_to: 'MEDIUMTEXT' },
    payments: { reported_order_id: 'BIGINT', reported_adjustment: 'BIGINT', refund_calls: 'TEXT', dispute: 'TEXT' },
  };

  override async up(runner: QueryRunner): Promise<void> {
    await super.up(runner);
    // Earlier releases marked the restock of a single order on its payment alone. upgrade.lua does the same in Redis.
    await runner.query(
      `UPDATE orders JOIN (SELECT DISTINCT order_id FROM payments WHERE restocked) AS marked
       ON orders.id = CAST(marked.order_id AS SIGNED) SET orders.back_on_sale = TRUE`,
    );
  }
}
