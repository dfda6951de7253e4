import { AddColumns } from './columns.js';

export class CheckoutReference1798724200000 extends AddColumns {
  protected readonly columns = { orders: { checkout_reference: 'VARCHAR(255)' } };
}
