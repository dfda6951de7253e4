// A stand-in for a payment provider. It moves no money and trusts every caller, so it listens on loopback only.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { callJson, html, json, money, openDatabase, page, redirect, refuse, serve } from './plumbing.js';

const { STORE_URL } = process.env;
const RETRY_MS = 500;

const { data: charges, save } = openDatabase('provider.json', {});

function create({ body }) {
  const id = `ch_${randomUUID()}`;
  charges[id] = { ...JSON.parse(body), id, paid: false, refunded: 0, unreported: 0 };
  return json(charges[id]);
}

function pay(charge) {
  if (!charge.paid) {
    if (Date.now() > Date.parse(charge.expiresAt)) return refuse(410, 'The time to pay is over.');
    charge.paid = true;
    changed(charge);
  }
  return redirect(`${STORE_URL}/orders/${charge.orderId}`);
}

/** `total` is all that has been refunded so far, so a repeat refunds nothing more. */
function refund(charge, { body }) {
  const { total } = JSON.parse(body);
  if (!charge.paid || !(total <= charge.amount)) return refuse(400, 'That much was not paid.');
  if (total <= charge.refunded) return;
  charge.refunded = total;
  changed(charge);
}

function changed(charge) {
  if (++charge.unreported === 1) void notify(charge);
}

/** A notification holds only the charge's id. The store reads the rest from here, so none can be forged. */
async function notify(charge) {
  while (charge.unreported > 0) {
    const changes = charge.unreported;
    try {
      await callJson(`${STORE_URL}/provider-notifications`, { id: charge.id });
      charge.unreported -= changes;
    } catch {
      await sleep(RETRY_MS);
    }
  }
}

function withCharge(handle) {
  return (request) =>
    Object.hasOwn(charges, request.id) ? handle(charges[request.id], request) : refuse(404, 'There is no such charge.');
}

for (const charge of Object.values(charges)) void notify(charge);

serve('The provider', save, {
  'POST /charges': create,
  'GET /charges': () => json(Object.values(charges)),
  'GET /charges/:id': withCharge(json),
  'GET /pay/:id': withCharge(({ amount }) =>
    html(page('Stand-in provider', `<form method="post"><button>Pay ${money(amount)}</button></form>`)),
  ),
  'POST /pay/:id': withCharge(pay),
  'POST /refunds/:id': withCharge(refund),
});
