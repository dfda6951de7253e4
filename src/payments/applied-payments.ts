import { Injectable } from '@nestjs/common';
import { Database } from '../database/database.js';
import { Problem } from '../http/problems/problem.js';
import { Ledger } from '../ledger/ledger.js';
import { PAYMENT } from '../ledger/records/payment-record.js';
import { ORDER } from '../ledger/records/records.js';
import { selectRecords } from '../ledger/records/stored-records.js';
import { saleScript } from '../ledger/sale-script.js';
import { Unavailable } from '../runtime/unavailable.js';
import { cartsOf } from './closed-payments.js';
import { Commits, REJECTED } from './commits.js';
import type { Settlement } from './settlement.js';

const APPLY = saleScript(import.meta.url, 'apply');

const refusal = (detail: string): Problem => new Problem('invalid_state', detail);

const NO_OPEN_SALE = refusal('The payment belongs to no open sale.').coded('payment_without_open_sale');

/** By the verdict of apply.lua. */
const REFUSALS: Record<string, Problem> = {
  not_due: refusal('The payment is not a refund due.').coded('payment_not_due'),
  disputed: refusal('The payment is disputed.').coded('payment_disputed'),
  refund_begun: refusal('A refund of the payment has been made or tried.').coded('payment_refund_begun'),
  test_sale: refusal('Money in a test sale cannot be applied.').coded('payment_in_test_sale'),
  other_sale: refusal("The payment's sale has no such order.").coded('order_not_in_sale'),
  other_currency: refusal('The payment is in another currency than the order.').coded('payment_in_other_currency'),
  order_settled: refusal('The order is already paid, cancelled or refunded.').coded('order_settled'),
  not_revivable: refusal("The order has expired, and the stock, the line or its buyer's limits keep it so.").coded(
    'order_not_revivable',
  ),
  reference_taken: refusal('The order already has a payment with this reference.').coded('order_has_reference'),
};

type Outcome = Settlement & { isReplay: boolean };

/** Lets a refund due buy an order after all. Whatever is answered, MySQL has committed. */
@Injectable()
export class AppliedPayments {
  constructor(
    private readonly ledger: Ledger,
    private readonly database: Database,
    private readonly commits: Commits,
  ) {}

  async apply(paymentId: string, orderId?: string): Promise<Outcome> {
    const { saleId, payment: stored } = await this.stored(paymentId);
    const answer =
      saleId !== null && (await this.ledger.run(saleId, APPLY, [stored.orderId, paymentId, orderId ?? ''], 'caller'));
    if (!answer) return this.repeatAfterClose(paymentId, orderId);

    const [verdict, record, order, changes] = answer.values;
    if (verdict === 'no_payment') throw new Unavailable('the payment is in MySQL, but not in Redis');
    const payment = PAYMENT.decode(record!);
    if ((await this.commits.waitFor(answer, [payment], changes)).length > 0) throw REJECTED;
    const problem = REFUSALS[verdict!];
    if (problem) throw problem;
    return { saleId, payment, order: ORDER.decode(order!), isReplay: verdict === 'replayed' };
  }

  private async repeatAfterClose(paymentId: string, orderId?: string): Promise<Outcome> {
    const { saleId, payment } = await this.stored(paymentId);
    if (payment.status !== 'applied' && payment.reportedOrderId === null) throw NO_OPEN_SALE;
    const [cart = []] = await cartsOf(this.database.reserved, saleId, [payment.orderId]);
    if (orderId !== undefined && !cart.some(({ id }) => id === orderId)) throw NO_OPEN_SALE;
    return { saleId, payment, order: cart[0] ?? null, isReplay: true };
  }

  private async stored(paymentId: string): Promise<Omit<Settlement, 'order'>> {
    const [row] = await selectRecords(this.database.reserved, PAYMENT, 'id = ?', [BigInt(paymentId)]);
    if (!row) throw Problem.notFound('payment');
    return { saleId: row.saleId, payment: row.record };
  }
}
