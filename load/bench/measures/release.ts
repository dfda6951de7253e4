import type { Bench, Contender, Measure, Trial } from '../bench.js';
import { compareInPairs, keeping } from '../pairs.js';
import type { Sample } from '../report.js';
import { STRIPE_WEBHOOK_SECRET } from '../stripe.js';
import { payingAsShop, payingAtStripe } from './payments.js';
import { openSoldOut } from './refusals.js';

// A sample is a count, which `--seconds` scales, so that both builds' sales grow alike.
const REQUESTS_PER_SECOND = 3000;
const PAIRS_PER_ROUND = 4;
const WARM_UP_PAIRS = 2;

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
    await compare(bench, builds, 'Stripe notifications', (build) => briefly(payingAtStripe(bench, build)));
    await compare(bench, builds, 'Payments on the admin route', (build) => briefly(payingAsShop(bench, build)));
  },
} satisfies Measure;

/** Each sample of payments must first make its orders, so a third of the time is enough. */
function briefly(trial: Trial): Trial {
  return (seconds) => trial(Math.ceil(seconds / 3));
}

async function compare(
  bench: Bench,
  builds: Builds,
  name: string,
  trialOf: (build: Contender) => Trial | Promise<Trial>,
): Promise<void> {
  const { report, session } = bench;
  const samples = { release: [] as Sample[], current: [] as Sample[] };
  const runOf = async (build: keyof Builds) => {
    const trial = await trialOf(builds[build]);
    return keeping(samples[build], () => trial(session.seconds));
  };

  const pairs = session.rounds * PAIRS_PER_ROUND;
  const { ratio, method } = await compareInPairs(pairs, await runOf('release'), await runOf('current'), WARM_UP_PAIRS);

  report.addSeries(`release: ${name}, the release`, samples.release);
  report.addSeries(`release: ${name}, this build`, samples.current);
  report.figure(name, ratio, '× release');
  report.note(`release: ${name}, ${method}.`);
}
