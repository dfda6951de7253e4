import { judgeDraw, openDraw, startDraw } from '../support/draws.js';
import { runK6 } from '../support/k6.js';
import { exactly, latencyRow, repliesOf, type Scenario, strayReplyRows } from '../support/scenario.js';

const STOCK = 300;
const ENTRANTS = 3000;
const LATECOMERS = 500;

export default {
  summary: '3,000 buyers enter a draw for 300 units, and 500 more try to buy directly after the start',

  async run(target) {
    const draw = await openDraw(target.admin, STOCK);
    const crowd = { script: 'entries.ts', saleId: draw.saleId };
    const entrants = target.buyers.take(ENTRANTS);
    const entering = await runK6(target, { ...crowd, buyers: entrants });
    await startDraw(target.admin, draw.saleId);
    const buying = await runK6(target, { ...crowd, buyers: target.buyers.take(LATECOMERS), env: { STEP: 'buy' } });

    const entered = entering.filter(({ status }) => status === 201);
    const refused = repliesOf(buying, 'buy', 409, 'sold_out');
    return [
      exactly('Entered', entered.length, ENTRANTS),
      exactly('Direct purchases: sold_out', refused.length, LATECOMERS),
      ...strayReplyRows([...entering, ...buying], [...entered, ...refused]),
      ...(await judgeDraw(target, draw, entrants)).rows,
      latencyRow('Entries', entered),
    ];
  },
} satisfies Scenario;
