import type { Stripe } from 'stripe';
import type { Dispute } from '../../client/resources.js';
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
  storable,
  unsupported,
  withSecondary,
} from './provider.js';

const SIGNING_SECRET = matching(/^whsec_\S+$/, "must be the endpoint's signing secret, which starts with whsec_");

// Where Stripe does not count in ISO 4217's minor unit: it keeps two decimals for ISK and UGX, and none for MGA.
const TO_MINOR_UNITS: Record<string, (amount: number) => number> = {
  ISK: (amount) => amount / 100,
  UGX: (amount) => amount / 100,
  MGA: (amount) => amount * 100,
};

// The others take no money: `warning_…` is an inquiry, and `prevented` never became a chargeback.
const DISPUTE_STATUSES = new Map<string, Dispute['status']>([
  ['needs_response', 'open'],
  ['under_review', 'open'],
  ['won', 'won'],
  ['lost', 'lost'],
]);

const TYPE_ABOUT_MONEY = /^(v\d+\.)?(checkout\.session|payment_intent|charge|refund)\./;
// Before this API version, the part of an authorisation that was not captured counts as refunded.
const CAPTURE_WITHOUT_REFUND_SINCE = '2025-03-31';

export async function stripeReader(environment: Environment): Promise<NoticeReader | undefined> {
  const secrets = withSecondary(environment, 'STRIPE_WEBHOOK_SECRET', SIGNING_SECRET);
  if (secrets.length === 0) return undefined;
  const { signature } = (await import('stripe')).Stripe.webhooks;

  return (body, headers) => {
    const header = String(headers['stripe-signature']);
    const isSignedWith = (secret: string): boolean => {
      try {
        return signature!.verifyHeader(body, header, secret, MAX_CLOCK_GAP_SECONDS);
      } catch {
        return false;
      }
    };
    if (!secrets.some(isSignedWith)) throw FORGED;
    // The SDK lets any time in the future pass.
    if (!isFresh(/(?:^|,)t=(\d+)/.exec(header)?.[1])) throw FORGED;
    const event = parseJson<Stripe.Event>(body);
    const notice = noticeOf(event);
    return notice === OTHER || (event.livemode ?? true) ? notice : { ...notice, isTest: true };
  };
}

function noticeOf(event: Stripe.Event): Notice {
  // A connected account is another merchant, who can put any metadata on a payment to itself.
  if (event.account) return OTHER;
  if (!event.data?.object) {
    if (!TYPE_ABOUT_MONEY.test(event.type)) return OTHER;
    throw unsupported('a thin event', 'give the endpoint the payload style Snapshot');
  }
  switch (event.type) {
    case 'checkout.session.completed':
    case 'checkout.session.async_payment_succeeded':
      return sessionNotice(event.data.object);
    case 'payment_intent.succeeded': {
      const { id, metadata, currency, amount, amount_received: received } = event.data.object;
      return paid(metadata, id, currency, received ?? amount);
    }
    case 'charge.refunded':
      return chargeNotice(event.data.object, event);
    case 'refund.failed':
    case 'refund.updated':
    case 'charge.refund.updated':
      return failureNotice(event.data.object, madeAtOf(event));
    case 'charge.dispute.created':
    case 'charge.dispute.updated':
    case 'charge.dispute.closed':
    case 'charge.dispute.funds_withdrawn':
    case 'charge.dispute.funds_reinstated':
      return disputeNotice(event.data.object);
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
function paid(
  metadata: Stripe.Metadata | null,
  id: unknown,
  code: unknown,
  total: unknown,
  subtotal?: unknown,
): Notice {
  const named = metadata?.flashsale_order_id;
  if (!named || typeof named !== 'string') return OTHER;
  const orderId = storable(named);
  const currency = checkedCurrency(code, 'currency');
  const amount = inMinorUnits(total, currency);
  const isOneTotal = subtotal === undefined;
  const adjustment = isOneTotal ? 0 : amount - inMinorUnits(subtotal, currency);
  return { paid: { orderId, reference: checkedId(id, 'payment_intent'), amount, adjustment, currency, isOneTotal } };
}

/** A charge does not carry its session's metadata, so only its PaymentIntent can tell whether it is ours. */
function chargeNotice(charge: Stripe.Charge, event: Stripe.Event): Notice {
  const { payment_intent: intent, refunded, amount_refunded: returned, currency } = charge;
  if (!intent) return OTHER;
  // Of a charge that was captured in part, only that part was paid.
  const total = inMinorUnits(charge.amount_captured || (charge.amount ?? returned), currency);
  const uncaptured = inMinorUnits(charge.amount ?? returned, currency) - total;
  const reported = inMinorUnits(refunded ? 0 : returned, currency);
  const countsUncaptured = (event.api_version ?? '') < CAPTURE_WITHOUT_REFUND_SINCE && reported >= uncaptured;
  const amount = refunded ? total : reported - (countsUncaptured ? uncaptured : 0);
  if (amount === 0 && !refunded) return OTHER;
  const reference = checkedId(intent, 'payment_intent');
  return { refund: { reference, refundId: '', amount, total, madeAt: madeAtOf(event) } };
}

/** A refund that was cancelled has not reached the buyer either. */
function failureNotice(
  { id, payment_intent: intent, status, amount, currency }: Stripe.Refund,
  madeAt: number,
): Notice {
  if (!intent || (status !== 'failed' && status !== 'canceled')) return OTHER;
  const reference = checkedId(intent, 'payment_intent');
  return { failure: { reference, refundId: checkedId(id, 'id'), amount: inMinorUnits(amount, currency), madeAt } };
}

function disputeNotice({ id, payment_intent: intent, status: stage, amount, currency: code }: Stripe.Dispute): Notice {
  const status = DISPUTE_STATUSES.get(stage);
  if (!intent || !status) return OTHER;
  const [reference, disputeId] = [checkedId(intent, 'payment_intent'), checkedId(id, 'id')];
  const currency = checkedCurrency(code, 'currency');
  return { dispute: { reference, disputeId, status, amount: inMinorUnits(amount, currency), currency } };
}

function madeAtOf({ created }: Stripe.Event): number {
  return Number.isSafeInteger(created) ? created : Math.floor(Date.now() / 1000);
}

function inMinorUnits(value: unknown, currency: unknown): number {
  const amount = checkedAmount(value, 'amount');
  return checkedAmount(TO_MINOR_UNITS[String(currency).toUpperCase()]?.(amount) ?? amount, 'amount');
}
