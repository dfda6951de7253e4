import { setTimeout as sleep } from 'node:timers/promises';
import { bookRows, untilFlushed } from '../support/books.js';
import { type Reply, runK6 } from '../support/k6.js';
import {
  atLeast,
  exactly,
  latencyRow,
  meterWork,
  repliesOf,
  type Scenario,
  strayReplyRows,
} from '../support/scenario.js';
import { within } from '../support/until.js';

const STOCK = 300;
const BUYERS_PER_CROWD = 900;
const PAYMENT_WINDOW_SECONDS = 7;
const PAYMENT_GRACE_SECONDS = 1;
// The service's promise for a unit that comes back.
const BACK_ON_SALE_MS = 250;

export default {
  summary: 'winners pay, cancel or walk away, and a second crowd buys the units that come back',

  async run(target) {
    const { admin, buyers } = target;
    const saleId = await admin.openSale({
      stock: STOCK,
      paymentWindowSeconds: PAYMENT_WINDOW_SECONDS,
      paymentGraceSeconds: PAYMENT_GRACE_SECONDS,
    });
    const sendCrowd = (habits: string): Promise<Reply[]> =>
      runK6(target, { script: 'lifecycle.ts', saleId, buyers: buyers.take(BUYERS_PER_CROWD), env: { HABITS: habits } });
    const readWork = await meterWork(target);

    const first = await sendCrowd('pay,cancel,walk');
    await within(
      (PAYMENT_WINDOW_SECONDS + PAYMENT_GRACE_SECONDS + 5) * 1000,
      async () => (await admin.stock(saleId)).reserved === 0,
      200,
    );
    await sleep(BACK_ON_SALE_MS);
    const second = await sendCrowd('pay');
    await untilFlushed(target, saleId);
    const work = await readWork();

    const replies = [...first, ...second];
    const won = repliesOf(replies, 'buy', 201, 'pending_payment');
    const lost = repliesOf(replies, 'buy', 409, 'sold_out');
    const paid = repliesOf(replies, 'pay', 201, 'applied');
    const cancelled = repliesOf(replies, 'cancel', 200, 'cancelled');
    const fates = new Map([
      ...paid.map(({ buyerId }) => [buyerId, 'paid'] as const),
      ...cancelled.map(({ buyerId }) => [buyerId, 'cancelled'] as const),
    ]);
    const told = won.map(({ id = '', buyerId }) => ({ id, buyerId, status: fates.get(buyerId) ?? 'expired' }));
    const paidFirst = repliesOf(first, 'pay', 201, 'applied').length;
    return [
      atLeast('First crowd: paid', paidFirst, 1),
      atLeast('First crowd: cancelled', cancelled.length, 1),
      atLeast('First crowd: walked away', won.length - fates.size, 1),
      exactly('Second crowd: orders', repliesOf(second, 'buy', 201, 'pending_payment').length, STOCK - paidFirst),
      exactly('Paid in all', paid.length, STOCK),
      exactly('sold_out', lost.length, 2 * BUYERS_PER_CROWD - won.length),
      ...strayReplyRows(replies, [...won, ...lost, ...paid, ...cancelled]),
      ...(await bookRows(target, saleId, told, { available: 0, reserved: 0, sold: STOCK })),
      latencyRow('Purchases', [...won, ...lost]),
      latencyRow('Payments', paid),
      ...work,
    ];
  },
} satisfies Scenario;
