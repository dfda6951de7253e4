import type { Checkout } from '../../client/resources.js';
import { Problem } from '../../http/problems/problem.js';
import * as schema from '../../http/schemas.js';
import type { OrderRecord } from '../../ledger/records/records.js';
import { isoTime } from '../../runtime/iso-time.js';

/** An order to charge for, with its item's title. */
export interface CheckoutLine {
  order: OrderRecord;
  title: string;
}

export type CheckoutOutcome = { checkout: Checkout; isChanged: boolean } | Problem;

export const CHECKOUT_SCHEMA = schema.named(
  'Checkout',
  schema.object({
    id: { ...schema.text, description: "The order's id, or its cart's. Report the payment under it." },
    saleId: schema.text,
    buyerId: schema.text,
    reference: schema.text,
    currency: schema.text,
    amount: schema.money,
    expiresAt: schema.time,
    lines: schema.listOf(
      schema.object({
        orderId: schema.text,
        sku: schema.text,
        title: schema.text,
        quantity: schema.integer,
        unitPrice: schema.money,
      }),
    ),
  }),
);

export function checkoutView(saleId: string, lines: CheckoutLine[]): Checkout {
  const { id, cartId, buyerId, checkoutReference, currency, expiresAt } = lines[0]!.order;
  return {
    id: cartId ?? id,
    saleId,
    buyerId,
    reference: checkoutReference!,
    currency,
    amount: lines.reduce((sum, { order }) => sum + order.unitPrice * order.quantity, 0),
    expiresAt: isoTime(expiresAt),
    lines: lines.map(({ order: { id: orderId, sku, quantity, unitPrice }, title }) => ({
      orderId,
      sku,
      title,
      quantity,
      unitPrice,
    })),
  };
}

export const TOO_LATE = new Problem('invalid_state', 'The time to pay for the order is over.').coded(
  'checkout_too_late',
);

export function notUnpaid(status: string): Problem {
  return new Problem('invalid_state', `The order is ${status}, and cannot be checked out.`).coded('order_not_unpaid');
}

export function inCheckout(reference: string): Problem {
  return new Problem('in_checkout', 'The order is in another checkout of the store.', { reference });
}
