// All that the store adds for flashsale. docs/integrate.md explains each part.
import { createSigner } from 'fast-jwt';
import { AdminClient } from 'flashsale/client';
import { Webhook } from 'standardwebhooks';

const { FLASHSALE_URL, FLASHSALE_KEY, FLASHSALE_WEBHOOK_SECRET, JWT_SECRET } = process.env;
const admin = new AdminClient({ baseUrl: FLASHSALE_URL, token: FLASHSALE_KEY });
const sign = createSigner({ key: JWT_SECRET, expiresIn: '15m' });

export const tokenFor = (customer) => sign({ sub: customer });

/** Ties what the customer won to this order, and takes its lines and prices from flashsale. Returns a refusal, if any. */
export async function checkOut(order) {
  const result = await admin.startCheckout(order.flashsaleId, { buyerId: order.customer, reference: order.id });
  if (!result.ok) return result.problem;
  order.won = result.data;
}

/** Reports a charge as it stands now, with what has been refunded and returned. A repeat changes nothing. */
export async function report(order, charge, returnedLines) {
  const { id: reference, amount, currency, refunded } = charge;
  const money = { provider: 'stand-in', reference, amount, currency, adjustment: amount - order.won.amount };
  const payment = dataOf(await admin.recordPayment(order.won.id, money));
  if (refunded === 0) return;
  const returns = returnedLines.map(({ orderId, returned }) => ({ orderId, quantity: returned, restocked: returned }));
  dataOf(await admin.recordRefund(payment.id, { refundedAmount: refunded, ...(returns.length > 0 && { returns }) }));
}

/** The won lines that flashsale says are paid at this moment, each with the charge that bought it. */
export async function paidLines(order) {
  const paid = [];
  for (const line of order.won.lines) {
    const { status, quantity, returnedQuantity, payments } = dataOf(await admin.getOrder(line.orderId));
    // A cart is paid as a whole, so a payment that lands between two reads must not ship half of it.
    if (status !== 'paid' && status !== 'refunded') return [];
    const chargeId = payments.find((payment) => payment.status === 'applied')?.reference;
    if (status === 'paid') paid.push({ ...line, quantity: quantity - returnedQuantity, chargeId });
  }
  return paid;
}

/** Throws unless flashsale signed the request. Events come at least once, and in any order. */
export async function onEvent({ body, headers }, data, fulfil) {
  const event = new Webhook(FLASHSALE_WEBHOOK_SECRET).verify(body, headers);
  if (event.type === 'order.paid') {
    const order = data.orders[event.data.checkoutReference];
    if (order?.won) await fulfil(order);
  }
  if (event.type === 'stock.moved' && Object.hasOwn(data.stock, event.data.sku) && !data.seenEvents[event.id]) {
    data.stock[event.data.sku] -= event.data.delta;
    data.seenEvents[event.id] = true;
  }
}

/** A refusal fails the request that led here, so the provider or flashsale sends it again. */
function dataOf(result) {
  if (!result.ok) throw new Error(`flashsale answered ${result.problem.code}: ${result.problem.detail}`);
  return result.data;
}
