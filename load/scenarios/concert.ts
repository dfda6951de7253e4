import { bookRows, storedOrders, untilFlushed } from '../support/books.js';
import { runK6 } from '../support/k6.js';
import { exactly, latencyRow, meterWork, repliesOf, type Scenario, strayReplyRows } from '../support/scenario.js';

const SEATS = 2000;
const BUYERS = 9000;
const CODE = 'FANCLUB27';
const ONE_GUESSES_IN = 9;

type Cart = { sku: string; quantity: number }[];

const adults = (quantity: number): Cart[number] => ({ sku: 'ADULT', quantity });
const children = (quantity: number): Cart[number] => ({ sku: 'CHILD', quantity });
// Buyers take these in turn. So many want a single seat that the last one is sure to go.
const CARTS: Cart[] = [[adults(1)], [adults(2)], [adults(1), children(1)], [children(2), adults(2)], [children(1)]];

export default {
  summary: '9,000 buyers with mixed carts rush for 2,000 seats that adults and children share, behind a presale code',

  async run(target) {
    const saleId = await target.admin.openSale({
      stock: SEATS,
      items: [
        { sku: 'ADULT', price: 9000, stock: SEATS },
        { sku: 'CHILD', price: 4500, stockOf: 'ADULT' },
      ],
      limitPerBuyer: 4,
      carts: true,
      access: [{ code: CODE }],
    });
    const buyers = target.buyers.take(BUYERS);
    const env = { CODE, CARTS: JSON.stringify(CARTS), ONE_GUESSES_IN: String(ONE_GUESSES_IN) };
    const readWork = await meterWork(target);
    const replies = await runK6(target, { script: 'concert.ts', saleId, buyers, env });
    await untilFlushed(target, saleId);
    const work = await readWork();

    const won = repliesOf(replies, 'buy', 201, 'pending_payment');
    const lost = ['sold_out', 'insufficient_stock'].flatMap((code) => repliesOf(replies, 'buy', 409, code));
    const keptOut = repliesOf(replies, 'guess', 403, 'not_eligible');
    const told = won.flatMap(({ orderIds = [], buyerId, outcome }) =>
      orderIds.map((id) => ({ id, buyerId, status: outcome })),
    );
    const stored = await storedOrders(target, saleId);
    const partCarts = buyers.filter(({ id }, at) => {
      const held = stored.filter(({ buyerId }) => buyerId === id);
      return held.length > 0 && contentsOf(held) !== contentsOf(CARTS[at % CARTS.length] ?? []);
    });
    return [
      exactly(
        'Seats in orders',
        stored.reduce((sum, { quantity }) => sum + quantity, 0),
        SEATS,
      ),
      exactly('Buyers with only a part of their cart', partCarts.length, 0),
      exactly('not_eligible, for a wrong code', keptOut.length, BUYERS / ONE_GUESSES_IN),
      exactly('Carts made, or refused for stock', won.length + lost.length, BUYERS - BUYERS / ONE_GUESSES_IN),
      ...strayReplyRows(replies, [...won, ...lost, ...keptOut]),
      ...(await bookRows(target, saleId, told, { available: 0, reserved: SEATS, sold: 0 })),
      latencyRow('Latency', replies),
      ...work,
    ];
  },
} satisfies Scenario;

function contentsOf(cart: Cart): string {
  return cart
    .map(({ sku, quantity }) => `${quantity} ${sku}`)
    .sort()
    .join();
}
