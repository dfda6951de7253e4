import { formatNumber } from '../support/figures.js';
import { type Reply, runK6 } from '../support/k6.js';
import {
  atLeast,
  exactly,
  latencyRow,
  repliesOf,
  type Row,
  type Scenario,
  strayReplyRows,
} from '../support/scenario.js';

const BUYERS = 9000;
const SCRIPTS = 100;
const TRIES = 100;
const RATE = 100;
const WINDOW_SECONDS = 5;
const SETTLING_SECONDS = 10;
// The mean of 100 random places has a deviation of 2.9%. A fair room stays within four of those.
const FAIR_PERCENT = 38;

export default {
  summary: '9,000 buyers join a waiting room and half leave, while 100 scripts join 100 times each',
  settings: { RATE_LIMIT_BUYER: '0' },

  async run(target) {
    const startsAt = new Date(Date.now() + 3_600_000);
    const saleId = await target.admin.openSale({ stock: 2 * BUYERS, startsAt, room: { admitPerSecond: RATE } });
    const crowd = { script: 'room.ts', saleId };
    const env = { SCRIPTS: String(SCRIPTS), TRIES: String(TRIES) };
    const buyers = target.buyers.take(SCRIPTS + BUYERS);
    const joining = await runK6(target, { ...crowd, buyers, env: { ...env, STEP: 'join' } });
    const joined = joining.filter(({ status }) => status === 201);
    const tickets = new Map(joined.map(({ buyerId, ticket }) => [buyerId, ticket]));
    const staying = buyers.slice(0, SCRIPTS + BUYERS / 2).map((buyer) => ({ ...buyer, ticket: tickets.get(buyer.id) }));
    const waiting = await runK6(target, { ...crowd, buyers: staying, env });

    const passes = waiting.filter(({ step, status }) => step === 'pass' && status === 201);
    const bought = repliesOf(waiting, 'buy', 201, 'pending_payment');
    const toldToWait = repliesOf(waiting, 'pass', 409, 'waiting');
    const meanPlaceOf = (from: number): number => meanPercent(passes, staying.slice(from, from + SCRIPTS));
    return [
      exactly('Tickets', joined.length, BUYERS + SCRIPTS * TRIES),
      exactly('Passes', passes.length, staying.length),
      exactly('Orders', bought.length, staying.length),
      exactly('Units reserved', (await target.admin.stock(saleId)).reserved, staying.length),
      ...rateRows(passes),
      atLeast('Mean place of 100 scripts, % of the line', meanPlaceOf(0), FAIR_PERCENT),
      { label: 'Mean place of 100 people, % of the line', seen: formatNumber(meanPlaceOf(SCRIPTS)) },
      ...strayReplyRows([...joining, ...waiting], [...joined, ...passes, ...bought, ...toldToWait]),
      latencyRow('Tickets', joined),
    ];
  },
} satisfies Scenario;

/** A pass's end tells the second of its issue, on the service's own clock. */
function secondOf({ expiresAt }: Reply): number {
  return Date.parse(expiresAt ?? '') / 1000;
}

function rateRows(passes: Reply[]): Row[] {
  const seconds = passes.map(secondOf);
  const [first, last] = [Math.min(...seconds), Math.max(...seconds)];
  const windows = Array.from({ length: last - first + 1 }, (_, at) => first + at).map(
    (from) => seconds.filter((second) => second >= from && second < from + WINDOW_SECONDS).length,
  );
  // In the last windows the line has run out.
  const settled = windows.slice(SETTLING_SECONDS, -2 * WINDOW_SECONDS);
  const [most, allowed] = [Math.max(...windows), Math.round(1.1 * RATE * WINDOW_SECONDS)];
  return [
    {
      label: 'Most passes in five seconds',
      seen: formatNumber(most),
      check: { wanted: `≤ ${allowed}`, holds: most <= allowed },
    },
    atLeast('Fewest, once settled', settled.length > 0 ? Math.min(...settled) : 0, 0.8 * RATE * WINDOW_SECONDS),
  ];
}

function meanPercent(passes: Reply[], group: { id: string }[]): number {
  const order = passes.toSorted((left, right) => secondOf(left) - secondOf(right)).map(({ buyerId }) => buyerId);
  return (100 * group.reduce((sum, { id }) => sum + order.indexOf(id), 0)) / group.length / order.length;
}
