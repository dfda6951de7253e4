import { bookRows, untilFlushed } from '../support/books.js';
import { runK6 } from '../support/k6.js';
import { exactly, latencyRow, meterWork, repliesOf, type Scenario, strayReplyRows } from '../support/scenario.js';

const STOCK = 1000;
const BUYERS = 9000;

export default {
  summary: '9,000 buyers in three waves rush for 1,000 units',

  async run(target) {
    const saleId = await target.admin.openSale({ stock: STOCK });
    const readWork = await meterWork(target);
    const replies = await runK6(target, { script: 'oversell.ts', saleId, buyers: target.buyers.take(BUYERS) });
    await untilFlushed(target, saleId);
    const work = await readWork();

    const won = repliesOf(replies, 'buy', 201, 'pending_payment');
    const lost = repliesOf(replies, 'buy', 409, 'sold_out');
    const told = won.map(({ id = '', buyerId, outcome }) => ({ id, buyerId, status: outcome }));
    return [
      exactly('Orders', new Set(won.map(({ id }) => id)).size, STOCK),
      exactly('Different buyers with an order', new Set(won.map(({ buyerId }) => buyerId)).size, STOCK),
      exactly('sold_out', lost.length, BUYERS - STOCK),
      ...strayReplyRows(replies, [...won, ...lost]),
      ...(await bookRows(target, saleId, told, { available: 0, reserved: STOCK, sold: 0 })),
      latencyRow('Latency', replies),
      ...work,
    ];
  },
} satisfies Scenario;
