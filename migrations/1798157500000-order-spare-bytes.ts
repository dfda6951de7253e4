import { AddColumns } from './columns.js';

/**
 * Paying or expiring an order fills up to nine bytes of its row, and frees these. A row that does not grow takes its old
 * place, so InnoDB need not rewrite the page. Nothing reads the column.
 */
export class OrderSpareBytes1798157500000 extends AddColumns {
  protected readonly columns = { orders: { spare_bytes: "BINARY(9) DEFAULT ''" } };
}
