import { createHmac } from 'node:crypto';

export const STRIPE_WEBHOOK_SECRET = 'whsec_of_the_chaos_runs';

export const STRIPE_PATH = '/v1/payment-notifications/stripe';

/** The event of a paid Checkout Session. */
export function sessionCompleted({ orderId, reference, amount, adjustment, currency }: Record<string, any>) {
  const session = {
    id: `cs_${reference}`,
    object: 'checkout.session',
    mode: 'payment',
    payment_status: 'paid',
    payment_intent: reference,
    amount_subtotal: amount - adjustment,
    amount_total: amount,
    currency: currency.toLowerCase(),
    metadata: { flashsale_order_id: orderId },
  };
  const [type, created] = ['checkout.session.completed', Math.floor(Date.now() / 1000)];
  return { id: `evt_${reference}`, object: 'event', type, created, livemode: true, data: { object: session } };
}

/** Stripe signs each delivery anew. */
export function stripeSignature(body: string): string {
  const time = Math.floor(Date.now() / 1000);
  return `t=${time},v1=${createHmac('sha256', STRIPE_WEBHOOK_SECRET).update(`${time}.${body}`).digest('hex')}`;
}
