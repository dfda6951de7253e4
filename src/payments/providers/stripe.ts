import type { Stripe } from 'stripe';
import type { Environment } from '../../config/environment.js';
import { matching } from '../../config/parsers.js';
import {
  checkedAmount,
  checkedCurrency,
  checkedId,
  FORGED,
  isFresh,
  MAX_CLOCK_GAP_SECONDS,
  type Notice,
  type NoticeReader,
  OTHER,
  parseJson,
  readTogether,
} from './provider.js';

// Where Stripe does not count in ISO 4217's minor unit: it keeps two decimals for ISK and UGX, and none for MGA.
const TO_MINOR_UNITS: Record<string, (amount: number) => number> = {
  ISK: (amount) => amount / 100,
  UGX: (amount) => amount / 100,
  MGA: (amount) => amount * 100,
};

export async function stripeReader(environment: Environment): Promise<NoticeReader | undefined> {
  const settings = readTogether(environment, {
    STRIPE_WEBHOOK_SECRET: matching(/^whsec_\S+$/, "must be the endpoint's signing secret, which starts with whsec_"),
  });
  if (!settings) return undefined;
  const { signature } = (await import('stripe')).Stripe.webhooks;

  return (body, headers) => {
    const header = String(headers['stripe-signature']);
    try {
      signature!.verifyHeader(body, header, settings.STRIPE_WEBHOOK_SECRET, MAX_CLOCK_GAP_SECONDS);
    } catch {
      throw FORGED;
    }
    // The SDK lets any time in the future pass.
    if (!isFresh(/(?:^|,)t=(\d+)/.exec(header)?.[1])) throw FORGED;
    return noticeOf(parseJson(body));
  };
}

function noticeOf(event: Stripe.Event): Notice {
  // A connected account is another merchant, who can put any metadata on a payment to itself.
  if (event.account || !event.data?.object) return OTHER;
  switch (event.type) {
    case 'checkout.session.completed':
    case 'checkout.session.async_payment_succeeded':
      return sessionNotice(event.data.object);
    case 'payment_intent.succeeded': {
      const { id, metadata, currency, amount, amount_received: received } = event.data.object;
      return paid(metadata, id, currency, received ?? amount, received ?? amount);
    }
    case 'charge.refunded':
      return chargeNotice(event.data.object);
    default:
      return OTHER;
  }
}

function sessionNotice(session: Stripe.Checkout.Session): Notice {
  // A coupon for the whole price leaves nothing to pay, and no PaymentIntent.
  const isFree = session.mode === 'payment' && session.amount_total === 0;
  if (session.payment_status !== 'paid' && !(isFree && session.payment_status === 'no_payment_required')) return OTHER;
  // Under Adaptive Pricing, API versions before 2025-03-31 give the session in the buyer's own currency.
  const converted = session.currency_conversion;
  const { amount_total: total, amount_subtotal: subtotal } = converted ?? session;
  const currency = converted?.source_currency ?? session.currency;
  return paid(session.metadata, session.payment_intent ?? session.id, currency, total, subtotal ?? total);
}

/** Only `metadata` marks a payment. A buyer can set `client_reference_id` in the address of a Payment Link. */
function paid(metadata: Stripe.Metadata | null, id: unknown, code: unknown, total: unknown, subtotal: unknown): Notice {
  const orderId = metadata?.flashsale_order_id;
  if (!orderId || typeof orderId !== 'string') return OTHER;
  const currency = checkedCurrency(code, 'currency');
  const inMinorUnits = (value: unknown): number => {
    const amount = checkedAmount(value, 'amount');
    return checkedAmount(TO_MINOR_UNITS[currency]?.(amount) ?? amount, 'amount');
  };
  const amount = inMinorUnits(total);
  const reference = checkedId(id, 'payment_intent');
  return { kind: 'paid', money: { orderId, reference, amount, adjustment: amount - inMinorUnits(subtotal), currency } };
}

/** A charge does not carry its session's metadata, so only its PaymentIntent can tell whether it is ours. */
function chargeNotice({ payment_intent: intent, refunded, amount, amount_refunded: returned }: Stripe.Charge): Notice {
  if (!intent || !(refunded || returned >= amount)) return OTHER;
  const total = checkedAmount(amount ?? returned, 'amount');
  return {
    kind: 'refunded',
    refund: { reference: checkedId(intent, 'payment_intent'), refundId: '', amount: total, total },
  };
}
