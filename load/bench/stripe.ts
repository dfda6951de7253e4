import { createHmac } from 'node:crypto';
import { CURRENCY, PRICE } from '../support/admin.js';
import { type PreparedRequest, request } from './requests.js';
import type { Winner } from './winners.js';

export const STRIPE_WEBHOOK_SECRET = 'whsec_benchmark';

// Stripe's objects have many more fields than the service reads. These stand for them, and bring the event to 2 KB.
const UNREAD_FIELDS = Object.fromEntries(Array.from({ length: 50 }, (_, at) => [`unread_field_${at}`, null]));

/** A signed `checkout.session.completed` that pays for the order. */
export function stripeNotification({ orderId }: Winner): PreparedRequest {
  return signed('checkout.session.completed', orderId, {
    id: `cs_${orderId}`,
    object: 'checkout.session',
    mode: 'payment',
    payment_status: 'paid',
    payment_intent: `pi_${orderId}`,
    amount_subtotal: PRICE,
    amount_total: PRICE,
    currency: CURRENCY.toLowerCase(),
    metadata: { flashsale_order_id: orderId },
  });
}

/** A `charge.refunded` for all of that payment. */
export function stripeRefund({ orderId }: Winner): PreparedRequest {
  const refund = { amount_captured: PRICE, amount_refunded: PRICE, refunded: true };
  return signed('charge.refunded', orderId, { id: `ch_${orderId}`, ...moneyOf(orderId), ...refund });
}

export function stripeDispute({ orderId }: Winner): PreparedRequest {
  return signed('charge.dispute.created', orderId, {
    id: `dp_${orderId}`,
    ...moneyOf(orderId),
    status: 'needs_response',
  });
}

function moneyOf(orderId: string): object {
  return { payment_intent: `pi_${orderId}`, amount: PRICE, currency: CURRENCY.toLowerCase() };
}

function signed(type: string, orderId: string, fields: object): PreparedRequest {
  const created = Math.floor(Date.now() / 1000);
  const event = { id: `evt_${orderId}`, object: 'event', type, livemode: true, created };
  const body = JSON.stringify({ ...event, data: { object: { ...fields, ...UNREAD_FIELDS } } }, null, 2);
  const signature = createHmac('sha256', STRIPE_WEBHOOK_SECRET).update(`${created}.${body}`).digest('hex');
  const headers = { 'Stripe-Signature': `t=${created},v1=${signature}` };
  return request('POST', '/v1/payment-notifications/stripe', { headers, body });
}
