// A small store with its own sessions, cart, stock count and payment handler. `npm run example` starts it.
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import * as flashsale from './flashsale.js';
import * as pages from './pages.js';
import { callJson, html, openDatabase, redirect, refuse, serve } from './plumbing.js';

const { PROVIDER_URL } = process.env;
const PRICES = { RUNNER: 24000, SOCKS: 4000, LACES: 600 };
const SHIPPING = 500;

const { data, save } = openDatabase('store.json', {
  stock: { RUNNER: 400, SOCKS: 400, LACES: 400 },
  sessions: {},
  orders: {},
  parcels: [],
  seenEvents: {},
  lastOrderNumber: 1000,
});

const sum = (values) => values.reduce((total, value) => total + value, 0);
const totalOf = ({ lines, won }) => sum(lines.map((line) => line.unitPrice)) + (won?.amount ?? 0) + SHIPPING;
const parcelOf = (order) => data.parcels.find(({ orderId }) => orderId === order.id);
const sessionOf = ({ headers }) => data.sessions[/\bsession=([\da-f-]{36})/.exec(headers.cookie)?.[1]];

/** A real store asks for a password too. */
function signIn({ form }) {
  if (!form.name) return refuse(400, 'Give your name.');
  const id = randomUUID();
  data.sessions[id] = { customer: form.name, cart: [] };
  return redirect('/', { 'set-cookie': `session=${id}; Path=/; HttpOnly; SameSite=Lax` });
}

function addToCart({ form: { sku } }, session) {
  if (!(data.stock[sku] > 0)) return refuse(409, 'That is out of stock.');
  session.cart.push({ sku, quantity: 1, unitPrice: PRICES[sku] });
  return redirect('/');
}

/** Makes an order of the cart, and of what the customer won in the sale. */
async function startOrder({ form: { flashsaleId } }, session) {
  if (!flashsaleId && session.cart.length === 0) return refuse(400, 'Your cart is empty.');
  let order = { id: `W-${++data.lastOrderNumber}`, customer: session.customer, lines: [...session.cart], flashsaleId };
  data.orders[order.id] = order;
  // Before flashsale hears of the order, so that a crash cannot leave it tied to one that the store has forgotten.
  save();
  let refusal = flashsaleId && (await flashsale.checkOut(order));
  if (refusal?.code === 'in_checkout') {
    delete data.orders[order.id];
    order = data.orders[refusal.reference];
    refusal = await flashsale.checkOut(order);
  }
  if (refusal) return explain(refusal);
  session.cart.splice(0, order.lines.length);
  return redirect(`/orders/${order.id}`);
}

async function startPayment({ form: { address } }, order) {
  if (!address) return refuse(400, 'Give your address.');
  if (order.firstChargeId) return redirect(`/orders/${order.id}`);
  order.address = address;
  const refusal = order.flashsaleId && (await flashsale.checkOut(order));
  if (refusal) return explain(refusal);
  // What is free has no deadline to pay by.
  const expiresAt = order.won?.amount > 0 ? order.won.expiresAt : undefined;
  const wanted = { orderId: order.id, amount: totalOf(order), currency: 'USD', expiresAt };
  const charge = await callJson(`${PROVIDER_URL}/charges`, wanted);
  return redirect(`${PROVIDER_URL}/pay/${charge.id}`);
}

function explain({ code }) {
  if (code === 'unavailable') return refuse(503, 'The sale is busy. Please try again.');
  return refuse(409, 'This offer is no longer yours.');
}

/** The payment handler. The provider calls it after each payment and refund, until it succeeds. */
async function onCharge({ body }) {
  const charge = await callJson(`${PROVIDER_URL}/charges/${encodeURIComponent(JSON.parse(body).id)}`);
  if (!charge.paid) return;
  const order = data.orders[charge.orderId];
  order.firstChargeId ??= charge.id;
  if (order.won?.amount > 0) {
    const parcel = parcelOf(order);
    const returned = parcel?.chargeId === charge.id ? parcel.lines.filter((line) => line.orderId && line.returned) : [];
    await flashsale.report(order, charge, returned);
  } else if (charge.id !== order.firstChargeId) {
    await refund(charge.id, charge.amount);
  }
  await fulfil(order);
}

/** The only place that ships. Anything may call it, any number of times. */
async function fulfil(order) {
  const won = order.won ? await flashsale.paidLines(order) : [];
  // flashsale knows which charge bought its units. It hears of none for an order in which it has nothing to be paid for.
  const chargeId = order.won?.amount > 0 ? won[0]?.chargeId : order.firstChargeId;
  if (!chargeId || !order.address || parcelOf(order)) return;
  const lines = structuredClone([...order.lines, ...won]);
  data.parcels.push({ orderId: order.id, address: order.address, chargeId, lines });
  // Won units left the count when they went into the sale.
  for (const { sku, quantity } of order.lines) data.stock[sku] -= quantity;
}

/** `returned` is the line's total so far, so a form that is sent twice counts once. A real store waits for the goods. */
async function takeBack({ form }, order) {
  const parcel = parcelOf(order);
  const line = parcel?.lines[Number(form.line)];
  const returned = Number(form.returned);
  const isPossible = Number.isInteger(returned) && returned >= (line?.returned ?? 1) && returned <= line?.quantity;
  if (!isPossible || line.unitPrice === 0) return refuse(400, 'That cannot be returned.');
  // Won units come back through flashsale.
  if (!line.orderId) data.stock[line.sku] += returned - (line.returned ?? 0);
  line.returned = returned;
  save();
  await refund(parcel.chargeId, sum(parcel.lines.map(({ returned = 0, unitPrice }) => returned * unitPrice)));
  return redirect(`/orders/${order.id}`);
}

function refund(chargeId, total) {
  return callJson(`${PROVIDER_URL}/refunds/${chargeId}`, { total });
}

function signedIn(handle) {
  return (request) => (sessionOf(request) ? handle(request, sessionOf(request)) : refuse(401, 'Please sign in.'));
}

function ownOrder(handle) {
  return signedIn((request, { customer }) => {
    const order = data.orders[request.id];
    return order?.customer === customer ? handle(request, order) : refuse(404, 'There is no such order.');
  });
}

const script = readFileSync(new URL('browser.js', import.meta.url));

serve('The store', save, {
  'GET /': (request) => html(pages.home(sessionOf(request), PRICES, data.stock)),
  'GET /browser.js': () => ({ headers: { 'content-type': 'text/javascript' }, body: script }),
  'GET /sign-in': () => html(pages.signIn()),
  'POST /sign-in': signIn,
  'GET /flashsale-token': signedIn((_, { customer }) => ({ body: flashsale.tokenFor(customer) })),
  'POST /cart': signedIn(addToCart),
  'POST /orders': signedIn(startOrder),
  'GET /orders/:id': ownOrder((_, order) => html(pages.order(order, totalOf(order), parcelOf(order)))),
  'POST /payments/:id': ownOrder(startPayment),
  'POST /returns/:id': ownOrder(takeBack),
  'POST /provider-notifications': onCharge,
  'POST /flashsale-events': (request) => flashsale.onEvent(request, data, fulfil),
});
