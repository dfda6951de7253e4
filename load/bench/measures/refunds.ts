import { until } from '../../support/until.js';
import type { Bench, Contender, Measure } from '../bench.js';
import { reportPairs } from '../pairs.js';
import type { Sample } from '../report.js';
import type { PreparedRequest } from '../requests.js';
import { STRIPE_WEBHOOK_SECRET, stripeDispute, stripeNotification, stripeRefund } from '../stripe.js';
import { failuresOf, makeWinners, PAYMENTS_PER_SECOND, steadyPayments, type Winner } from '../winners.js';

const PER_SAMPLE = 3000;
const PAIRS = { pairsPerRound: 2, warmUpPairs: 1 };

/** What each kind of notification is, and what it leaves in a row of `payments`. */
const PAYING = { requestOf: stripeNotification, leaves: "status = 'applied'" };
const REFUNDING = { requestOf: stripeRefund, leaves: "status = 'refunded'" };
const DISPUTING = { requestOf: stripeDispute, leaves: 'dispute IS NOT NULL' };

interface Kind {
  requestOf: (winner: Winner) => PreparedRequest;
  leaves: string;
}

interface Sale {
  saleId: string;
  winners: Winner[];
}

export default {
  summary: "Stripe's refunds a second, against its payments, and another sale's payments during a flood of them",

  async run(bench) {
    const { report } = bench;
    const product = await bench.startProduct({ STRIPE_WEBHOOK_SECRET });
    const paid: Sale[] = [];
    const pay = async (): Promise<Sample> => {
      const saleId = await bench.openAmpleSale(product, { latePaymentSeconds: 0 });
      paid.push({ saleId, winners: await makeWinners(bench, product, saleId, PER_SAMPLE) });
      return notify(bench, product, paid.at(-1)!, PAYING);
    };
    // So that refunds can go first.
    await pay();
    await reportPairs(
      bench,
      { ...PAIRS, figure: 'Stripe refunds, each committed', unit: '× Stripe payments' },
      ['Stripe payments', pay],
      ['Stripe refunds', () => notify(bench, product, paid.shift()!, REFUNDING)],
    );

    const [sale, otherSaleId] = [paid[0]!, await bench.openAmpleSale(product)];
    const flood = async (what: string, kind: Kind): Promise<void> => {
      const payers = await makeWinners(bench, product, otherSaleId, 2 * PAYMENTS_PER_SECOND);
      const paying = await steadyPayments(bench, product, payers);
      const [sample, payments] = await Promise.all([notify(bench, product, sale, kind), paying.start()]);
      report.addSeries(`refunds: ${what}`, [sample]);
      report.mustBeZero(`Beside ${what}: payments that failed`, failuresOf(payments));
      report.figure(`Beside ${what}: the slowest payment`, payments.slowestMs, 'ms');
    };
    await flood('disputes', DISPUTING);
    await close(product, sale);
    await flood('refunds in a closed sale', REFUNDING);
  },
} satisfies Measure;

/** One notification for each winner. Each must be taken, and be in MySQL by its reply. */
function notify(bench: Bench, product: Contender, { saleId, winners }: Sale, kind: Kind): Promise<Sample> {
  const sql = `SELECT COUNT(*) AS count FROM ${product.database}.payments WHERE sale_id = ? AND ${kind.leaves}`;
  return bench.drive(product, {
    requests: winners.map(kind.requestOf),
    status: 200,
    text: '"received":true',
    count: winners.length,
    check: async ({ good, sent }) => {
      const stored = Number((await bench.stores.query<{ count: string }>(sql, [saleId]))[0]?.count);
      if (good < sent || stored < sent)
        throw new Error(`Of ${sent} notifications, ${good} were taken and ${stored} stored`);
    },
  });
}

async function close({ admin }: Contender, { saleId }: Sale): Promise<void> {
  await admin.call('POST', `/sales/${saleId}/end`);
  const isClosed = async (): Promise<boolean> =>
    (await admin.call<{ status: string }>('GET', `/sales/${saleId}`)).status === 'closed';
  await until('the sale has closed', isClosed);
}
