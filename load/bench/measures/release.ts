import type { Bench, Contender, Measure, Trial } from '../bench.js';
import { reportPairs, type Side } from '../pairs.js';
import type { Sample } from '../report.js';
import { purchasesBy } from '../requests.js';
import { STRIPE_WEBHOOK_SECRET } from '../stripe.js';
import { payingAsShop, payingAtStripe } from './payments.js';
import { openSoldOut } from './refusals.js';

// A sample is a count, which `--seconds` scales, so that both builds' sales grow alike.
const REQUESTS_PER_SECOND = 3000;
const PAIRS = { pairsPerRound: 4, warmUpPairs: 2 };

type Builds = Record<'release' | 'current', Contender>;

export default {
  summary: 'refusals, orders and payments a second, against the last release, with ORDER_ACK=redis',
  onRequest: true,

  async run(bench) {
    const settings = { ORDER_ACK: 'redis', STRIPE_WEBHOOK_SECRET };
    const builds = { release: await bench.startRelease(settings), current: await bench.startProduct(settings) };
    const buying = (build: Contender, saleId: string, status: number): Trial => {
      return (seconds) => bench.sample(build, saleId, status, { count: seconds * REQUESTS_PER_SECOND });
    };
    await compare(bench, builds, 'Refusals', async (build) => buying(build, await openSoldOut(bench, build), 409));
    await compare(bench, builds, 'Orders', async (build) => buying(build, await bench.openAmpleSale(build), 201));
    await compare(bench, builds, 'Refusals with a known token', async (build) =>
      comingAgain(bench, build, await openSoldOut(bench, build), 409),
    );
    await compare(bench, builds, 'Orders with a known token', async (build) =>
      comingAgain(bench, build, await bench.openAmpleSale(build), 201),
    );
    await compare(bench, builds, 'Stripe notifications', (build) => briefly(payingAtStripe(bench, build)));
    await compare(bench, builds, 'Payments on the admin route', (build) => briefly(payingAsShop(bench, build)));
  },
} satisfies Measure;

/** Each sample of payments must first make its orders, so a third of the time is enough. */
function briefly(trial: Trial): Trial {
  return (seconds) => trial(Math.ceil(seconds / 3));
}

/** The buyers of each sample were refused in another sale just before, so the process has seen their tokens. */
async function comingAgain(bench: Bench, build: Contender, saleId: string, status: number): Promise<Trial> {
  const soldOutId = await openSoldOut(bench, build);
  return async (seconds) => {
    const buyers = bench.session.buyers.take(seconds * REQUESTS_PER_SECOND);
    const ask = (id: string, expected: number): Promise<Sample> =>
      bench.sample(build, id, expected, { requests: purchasesBy(buyers, id), count: buyers.length });
    await ask(soldOutId, 409);
    return ask(saleId, status);
  };
}

async function compare(
  bench: Bench,
  builds: Builds,
  figure: string,
  trialOf: (build: Contender) => Trial | Promise<Trial>,
): Promise<void> {
  const sideOf = async (name: string, build: Contender): Promise<Side> => {
    const trial = await trialOf(build);
    return [`${figure}, ${name}`, () => trial(bench.session.seconds)];
  };
  await reportPairs(
    bench,
    { ...PAIRS, figure, unit: '× release' },
    await sideOf('the release', builds.release),
    await sideOf('this build', builds.current),
  );
}
