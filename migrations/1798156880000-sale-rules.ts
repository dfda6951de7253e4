import { AddColumns } from './columns.js';

// `groups`, `access` and `cart_mate_ids` hold JSON.
export class SaleRules1798156880000 extends AddColumns {
  protected readonly columns = {
    sales: { carts: 'BOOLEAN', line_per_second: 'INT', groups: 'MEDIUMTEXT', access: 'MEDIUMTEXT' },
    stock: { stock_of: 'VARBINARY(256)', group: 'VARBINARY(256)', slot_starts_at: 'BIGINT', slot_ends_at: 'BIGINT' },
    line_entries: { line_sku: 'VARBINARY(256)' },
    orders: {
      cart_id: 'BIGINT',
      cart_amount: 'BIGINT',
      cart_mate_ids: 'TEXT',
      checkout_adjustment: 'BIGINT',
      back_on_sale: 'BOOLEAN',
    },
  };
}
