import { AddColumns } from './columns.js';

/** NULL is the default, which follows the payment window. */
export class PaymentGrace1798622200000 extends AddColumns {
  protected readonly columns = { sales: { payment_grace_seconds: 'INT' } };
}
