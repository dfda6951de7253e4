import type { Bench, Contender, Measure, Trial } from '../bench.js';
import type { Load } from '../crowd.js';
import { request } from '../requests.js';
import { STRIPE_WEBHOOK_SECRET, stripeNotification } from '../stripe.js';
import {
  adminPayment,
  failuresOf,
  makeWinners,
  PAID,
  PAYMENTS_PER_SECOND,
  steadyPayments,
  untilStored,
  type Winner,
} from '../winners.js';

// A faster service ends its run early, and its rate still holds.
const ORDERS_PER_SECOND = 5000;
const POLLERS = 5000;
const OF_ORDERS = '× orders with ORDER_ACK=redis';

type Requests = (winners: Winner[]) => Pick<Load, 'requests' | 'status' | 'text'>;

export default {
  summary: 'payments, checkouts and polls of orders a second, against orders, and payments beside 5,000 pollers',

  async run(bench) {
    const { report, session } = bench;
    const product = await bench.startProduct({ STRIPE_WEBHOOK_SECRET });
    const polledSale = await bench.openAmpleSale(product);
    const pollers = await makeWinners(bench, product, polledSale, POLLERS);
    const polls = {
      requests: pollers.map(({ orderId, token }) =>
        request('GET', `/v1/orders/${orderId}`, { token, mark: `"id":"${orderId}"` }),
      ),
      status: 200,
      text: '"status":',
    };
    const medians = await bench.interleave({
      'orders with ORDER_ACK=redis': bench.selling(await bench.startProduct({ ORDER_ACK: 'redis' })),
      'Stripe notifications': payingAtStripe(bench, product),
      'admin route': payingAsShop(bench, product),
      checkouts: checkingOut(bench, product),
      'GET /v1/orders/{id}': (seconds) => bench.drive(product, { ...polls, seconds }),
    });
    const overOrders = (name: keyof typeof medians): number =>
      medians[name].perSecond / medians['orders with ORDER_ACK=redis'].perSecond;
    report.figure('Stripe notifications, each committed', overOrders('Stripe notifications'), OF_ORDERS);
    report.figure('Payments on the admin route', overOrders('admin route'), OF_ORDERS);
    const overPayments = medians.checkouts.perSecond / medians['admin route'].perSecond;
    report.figure('Checkouts, each committed', overPayments, '× admin payments');
    report.figure('GET /v1/orders/{id}', overOrders('GET /v1/orders/{id}'), OF_ORDERS);

    const { seconds } = session;
    let failures = 0;
    const crowded = await bench.repeat(async () => {
      const winners = await makeWinners(bench, product, polledSale, seconds * PAYMENTS_PER_SECOND);
      const payers = await steadyPayments(bench, product, winners);
      const polling = await session.crowd.connect({ url: product.url, ...polls, seconds, connections: POLLERS });
      const [polled, paid] = await Promise.all([polling.start(), payers.start()]);
      failures += failuresOf(paid);
      if (polled.wrong > 0) throw new Error(`${polled.wrong} polls got a wrong reply: ${polled.firstWrongReply}`);
      return {
        pollsPerSecond: polled.good / polled.seconds,
        failedPolls: failuresOf(polled),
        paymentMs: paid.slowestMs,
      };
    });
    report.figure('5,000 pollers: polls answered', crowded.pollsPerSecond, 'a second');
    report.figure('5,000 pollers: polls that failed', crowded.failedPolls);
    report.mustBeZero('5,000 pollers: payments that failed', failures);
    report.figure('5,000 pollers: the slowest payment', crowded.paymentMs, 'ms');
  },
} satisfies Measure;

export function payingAtStripe(bench: Bench, product: Contender): Trial {
  return paying(bench, product, (winners) => ({
    requests: winners.map(stripeNotification),
    status: 200,
    text: '"received":true',
  }));
}

export function payingAsShop(bench: Bench, product: Contender): Trial {
  return paying(bench, product, (winners) => ({
    requests: winners.map((winner) => adminPayment(product, winner)),
    status: 201,
    text: PAID,
  }));
}

/** A trial that binds new orders. A checkout counts only if MySQL has it by its reply. */
function checkingOut(bench: Bench, product: Contender): Trial {
  const sql = `SELECT COUNT(checkout_reference) AS count FROM ${product.database}.orders WHERE sale_id = ?`;
  return committing(bench, product, sql, (winners) => ({
    requests: winners.map(({ orderId, buyerId }) =>
      request('POST', `/v1/admin/orders/${orderId}/checkout`, {
        token: product.admin.token,
        body: { buyerId, reference: `ref-${orderId}` },
        mark: `"orderId":"${orderId}"`,
      }),
    ),
    status: 200,
    text: '"lines":',
  }));
}

/** A trial that pays for new orders. A payment counts only if MySQL has it by its reply, and its order as paid. */
function paying(bench: Bench, product: Contender, requestsOf: Requests): Trial {
  const sql = `SELECT COUNT(*) AS count FROM ${product.database}.payments AS payment
    JOIN ${product.database}.orders AS paid ON paid.id = CAST(payment.order_id AS UNSIGNED) AND paid.status = 'paid'
    WHERE payment.sale_id = ?`;
  return committing(bench, product, sql, requestsOf);
}

/** One request for each of a new sale's winners. `sql` counts what they have stored in that sale. */
function committing(bench: Bench, product: Contender, sql: string, requestsOf: Requests): Trial {
  return async (seconds) => {
    const saleId = await bench.openAmpleSale(product);
    const winners = await makeWinners(bench, product, saleId, seconds * ORDERS_PER_SECOND);
    const sample = await bench.drive(product, {
      ...requestsOf(winners),
      seconds,
      count: winners.length,
      check: async ({ good, shed }) => {
        const stored = Number((await bench.stores.query<{ count: string }>(sql, [saleId]))[0]?.count);
        if (stored < good || stored > good + shed)
          throw new Error(`${good} requests were taken, but MySQL has ${stored}`);
      },
    });
    await untilStored(product, saleId);
    return sample;
  };
}
