import { setTimeout as sleep } from 'node:timers/promises';
import type { Admin } from '../../support/admin.js';
import { formatNumber } from '../../support/figures.js';
import { until, within } from '../../support/until.js';
import type { Bench, Measure } from '../bench.js';
import { failuresOf, makeWinners, PAYMENTS_PER_SECOND, steadyPayments, untilStored } from '../winners.js';

const ORDERS = 100_000;
// The deadline is set before the selling starts, so it must leave room for a slow run.
const SELLING_MARGIN = 1.4;
const SPARE_MS = 3000;
const PAYING_SECONDS = 8;
const CLOSE_TIMEOUT_MS = 60_000;

export default {
  summary: '100,000 orders expire in the same second while others are paid, and their closed sale leaves Redis',

  async run(bench) {
    const { report } = bench;
    const product = await bench.startProduct();
    const { admin, database } = product;
    const expectedMs = (ORDERS / (await bench.peakRate(product))) * 1000;
    const payerCount = PAYING_SECONDS * PAYMENTS_PER_SECOND;
    const saleId = await admin.openSale({ stock: ORDERS + payerCount, paymentGraceSeconds: 0, latePaymentSeconds: 0 });
    const winners = await makeWinners(bench, product, saleId, payerCount);

    const deadlineMs = Date.now() + expectedMs * SELLING_MARGIN + SPARE_MS;
    const stopAiming = await aimDeadlinesAt(deadlineMs, admin, saleId);
    const selling = await bench.sample(product, saleId, 201, { count: ORDERS }).finally(stopAiming);
    report.addSeries('expiry: selling', [selling]);
    if (Date.now() > deadlineMs) throw new Error('Selling took until after the deadline');
    const sql = `SELECT MIN(expires_at) AS first, MAX(expires_at) AS last FROM ${database}.orders WHERE sale_id = ? AND id > CAST(? AS UNSIGNED)`;
    const lastWinnerId = winners.map(({ orderId }) => BigInt(orderId)).reduce((a, b) => (a > b ? a : b));
    const [deadlines] = await bench.stores.query<{ first: Date; last: Date }>(sql, [saleId, String(lastWinnerId)]);
    const [firstMs, lastMs] = [Number(deadlines?.first), Number(deadlines?.last)];

    const payers = await steadyPayments(bench, product, winners);
    await sleep(firstMs - Date.now());
    const paying = payers.start();
    await until('every unit is back', async () => (await admin.stock(saleId)).available >= ORDERS);
    const [expirySeconds, sellingSeconds] = [(Date.now() - firstMs) / 1000, ORDERS / selling.perSecond];
    await untilStored(product, saleId);
    const storedSeconds = (Date.now() - firstMs) / 1000;
    const paid = await paying;
    report.figure('100,000 expiries at once: back on sale', expirySeconds / sellingSeconds, '× the time to sell');
    report.figure('100,000 expiries at once: all in MySQL', storedSeconds, 's');
    report.mustBeZero('100,000 expiries at once: payments that failed', failuresOf(paid));
    report.figure('100,000 expiries at once: the slowest payment', paid.slowestMs, 'ms');
    report.note(`expiry: the deadlines lay ${formatNumber(lastMs - firstMs)} ms from first to last.`);
    // An unpaid order would keep the sale open.
    if (failuresOf(paid) > 0) return;

    if ((await countKeys(bench, saleId)) === 0) throw new Error('Found no key of the open sale to watch');
    await admin.call('POST', `/sales/${saleId}/end`);
    await within(CLOSE_TIMEOUT_MS, async () => (await countKeys(bench, saleId)) === 0, 250);
    report.mustBeZero('Redis keys left of a closed sale', await countKeys(bench, saleId));
  },
} satisfies Measure;

/** Shortens the payment window by a second each second, so that orders made meanwhile all fall due together. */
async function aimDeadlinesAt(deadlineMs: number, admin: Admin, saleId: string): Promise<() => void> {
  const setWindow = (paymentWindowSeconds: number): Promise<unknown> =>
    admin.call('PATCH', `/sales/${saleId}`, { paymentWindowSeconds });
  const first = Math.ceil((deadlineMs - Date.now()) / 1000);
  await setWindow(first);

  // A change that fails shows as a wider spread of deadlines, which counts against the product.
  const timers = Array.from({ length: first - 1 }, (_, index) => index + 1).map((seconds) =>
    setTimeout(() => void setWindow(seconds).catch(() => {}), deadlineMs - seconds * 1000 - Date.now()),
  );
  return () => timers.forEach((timer) => clearTimeout(timer));
}

async function countKeys({ stores }: Bench, saleId: string): Promise<number> {
  return (await Promise.all(stores.redisMasters.map((master) => master.keys(`*{${saleId}}*`)))).flat().length;
}
