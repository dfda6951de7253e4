import { judgeDraw, openDraw, startDraw } from '../support/draws.js';
import { formatNumber } from '../support/figures.js';
import { runK6 } from '../support/k6.js';
import { exactly, repliesOf, type Scenario, strayReplyRows } from '../support/scenario.js';

const STOCK = 300;
const SCRIPTS = 100;
const TRIES = 100;
const PEOPLE = 900;
// The scripts' fair share is 30 units, with a standard deviation of 4.35. Chance leaves this range once in 17,000 runs.
const [FEWEST_WINS, MOST_WINS] = [13, 47];

export default {
  summary: '100 scripts try 100 times each against 900 people who try once, and win about a tenth of a draw',
  // The draw must be fair without help from the rate limit.
  settings: { RATE_LIMIT_BUYER: '0' },

  async run(target) {
    const draw = await openDraw(target.admin, STOCK);
    const buyers = target.buyers.take(SCRIPTS + PEOPLE);
    const env = { SCRIPTS: String(SCRIPTS), TRIES: String(TRIES) };
    const replies = await runK6(target, { script: 'entries.ts', saleId: draw.saleId, buyers, env });
    await startDraw(target.admin, draw.saleId);
    const { winnerIds, rows } = await judgeDraw(target, draw, buyers);

    const scriptIds = new Set(buyers.slice(0, SCRIPTS).map(({ id }) => id));
    const wins = [...scriptIds].filter((id) => winnerIds.has(id)).length;
    const share = (part: number, whole: number): string =>
      `${formatNumber(part)} (${formatNumber((100 * part) / whole, 1)}%)`;
    return [
      exactly('Requests', replies.length, SCRIPTS * TRIES + PEOPLE),
      {
        label: '  from scripts',
        seen: share(replies.filter(({ buyerId }) => scriptIds.has(buyerId)).length, replies.length),
      },
      {
        label: 'Units won by scripts',
        seen: share(wins, STOCK),
        check: { wanted: `${FEWEST_WINS} to ${MOST_WINS}`, holds: wins >= FEWEST_WINS && wins <= MOST_WINS },
      },
      ...strayReplyRows(replies, [
        ...replies.filter(({ status }) => status === 201),
        // A service given with --url keeps its own limit.
        ...repliesOf(replies, 'enter', 429, 'rate_limited'),
      ]),
      ...rows,
    ];
  },
} satisfies Scenario;
