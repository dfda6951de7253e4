import { aheadOf, lotOf, pollSecondsOf, waitSecondsOf } from '../../client/places.js';
import { advance, afterSoldOut, newFront, placeOf, waveAt } from './front.js';
import { paceOf } from './waits.js';

const TICK_MS = 100;
const STEP_MS = 500;
// The front as a buyer sees it, through the service's reading and a CDN.
const CACHE_MS = 1000;
const PASS_SECONDS = 300;
// The room is held, or sold out, until this time.
const RESUMES_AT_MS = 60_000;

interface Scene {
  seconds: number;
  admitPerSecond?: number;
  freeUnits?: number;
  /** Early tickets, and how many of their holders are still there. */
  tickets: number;
  stayers?: number;
  /** They join over the first two seconds after the room resumes, from the second half second on. */
  newcomers?: number;
  wasSoldOut?: boolean;
}

interface Buyer {
  place: number;
  looksAtMs: number;
  shown: [atMs: number, waitSeconds: number][];
  passAtMs?: number;
}

/** Buyers who look as the client does, and a door that keeps the rate, lowest place first. Gives them by place. */
function simulate(seed: string, scene: Scene): { buyers: Buyer[]; longestQueue: number } {
  const { admitPerSecond = 100, freeUnits = Infinity, tickets, stayers = 0, newcomers = 0 } = scene;
  let draws = 0;
  const random = (): number => lotOf(seed, String(draws++));
  const rate = Math.min(admitPerSecond, freeUnits);
  const door = { passes: 0, queuedMs: 0 };
  const conditions = { startsAtMs: 0, passSeconds: PASS_SECONDS, door: { ...door } };

  const buyers: Buyer[] = [];
  const joins = new Map<number, number>();
  for (let n = 0; n < stayers; n++) {
    const place = random();
    const awaySeconds = pollSecondsOf((place * tickets) / admitPerSecond, PASS_SECONDS);
    buyers.push({ place, looksAtMs: RESUMES_AT_MS + 1000 * awaySeconds * random(), shown: [] });
  }
  for (let n = 0; n < newcomers; n++) {
    const looksAtMs = RESUMES_AT_MS + 500 + 1500 * random();
    const wave = waveAt(looksAtMs, 0);
    joins.set(wave, (joins.get(wave) ?? 0) + 1);
    buyers.push({ place: wave + random(), looksAtMs, shown: [] });
  }
  buyers.sort((left, right) => left.place - right.place);

  let front = advance(newFront(RESUMES_AT_MS - 1000), {
    ...conditions,
    nowMs: RESUMES_AT_MS - STEP_MS,
    rate: 0,
    joins: [[0, tickets], ...joins],
  });
  if (scene.wasSoldOut) front = afterSoldOut(front, RESUMES_AT_MS - 1, 0);
  let [cached, tokens, longestQueue] = [front, 0, 0];
  const queue: Buyer[] = [];
  for (let nowMs = RESUMES_AT_MS; nowMs < RESUMES_AT_MS + scene.seconds * 1000; nowMs += TICK_MS) {
    if (nowMs % CACHE_MS === 0) cached = front;
    if (nowMs % STEP_MS === 0) front = advance(front, { ...conditions, nowMs, rate, door: { ...door }, joins: [] });
    const pace = paceOf({ front: cached, rules: { admitPerSecond }, rate });
    for (const buyer of buyers.filter(({ looksAtMs }) => looksAtMs <= nowMs)) {
      const estimate = waitSecondsOf(aheadOf(cached.curve, buyer.place), pace)!;
      if (pace.isWaitKnown) buyer.shown.push([nowMs, estimate]);
      const isCalled = buyer.place < placeOf(cached);
      if (isCalled) queue.push(buyer);
      buyer.looksAtMs = isCalled ? Infinity : nowMs + pollSecondsOf(estimate, PASS_SECONDS) * (700 + 600 * random());
    }
    tokens = Math.min(tokens + (0.96 * rate * TICK_MS) / 1000, 0.8 + rate / 4);
    const admitted = queue.sort((left, right) => left.place - right.place).splice(0, Math.floor(tokens));
    for (const buyer of admitted) buyer.passAtMs = nowMs;
    tokens -= admitted.length;
    door.passes += admitted.length;
    door.queuedMs += queue.length * TICK_MS;
    longestQueue = Math.max(longestQueue, queue.length);
  }
  return { buyers, longestQueue };
}

const secondsToPass = ({ passAtMs = Infinity }: Buyer): number => (passAtMs - RESUMES_AT_MS) / 1000;

/** By how many seconds a buyer was let in after one who stood behind them, at worst. */
function worstOvertaking(buyers: Buyer[]): number {
  let [latest, worst] = [0, 0];
  for (const seconds of buyers.map(secondsToPass).filter(Number.isFinite)) {
    latest = Math.max(latest, seconds);
    worst = Math.max(worst, latest - seconds);
  }
  return worst;
}

/** The waits that were shown and were off by more than a factor of two, and by more than the way to the door. */
function wrongWaits(buyers: Buyer[]): string[] {
  return buyers.flatMap(({ shown, passAtMs = Infinity }) =>
    shown
      .map(([atMs, seconds]) => [seconds, (passAtMs - atMs) / 1000] as const)
      .filter(([said, was]) => Math.max(said, was) > Math.max(2 * Math.min(said, was), Math.min(said, was) + 5))
      .map(([said, was]) => `said ${said} s, was ${was} s`),
  );
}

describe.each(['a', 'b', 'c'])('with the seed %s', (seed) => {
  it.each([
    [10_000, 5],
    [1_000_000, 5],
    [1_000_000, 1],
    [10_000_000, 5000],
  ])('lets a new buyer in within 12 s, behind %d who left on `sold_out`, with %d units', (tickets, freeUnits) => {
    const { buyers } = simulate(seed, { seconds: 15, tickets, freeUnits, newcomers: 1, wasSoldOut: true });

    expect(secondsToPass(buyers[0]!)).toBeLessThan(12);
    expect(wrongWaits(buyers)).toEqual([]);
  });

  it('calls a crowd that joined behind that million in order, and not all at once', () => {
    const scene = { seconds: 40, admitPerSecond: 20, tickets: 1_000_000, newcomers: 400, wasSoldOut: true };
    const { buyers, longestQueue } = simulate(seed, scene);

    expect(secondsToPass(buyers.at(-1)!)).toBeLessThan(12 + 400 / (0.8 * 20));
    expect(worstOvertaking(buyers)).toBeLessThan(4);
    expect(longestQueue).toBeLessThan(3 * 20);
    expect(wrongWaits(buyers)).toEqual([]);
  });

  it('keeps the rate and the order if the crowd has stayed through `sold_out` after all', () => {
    const scene = { seconds: 30, admitPerSecond: 20, tickets: 2000, stayers: 2000, wasSoldOut: true };
    const { buyers, longestQueue } = simulate(seed, scene);

    expect(buyers.filter(({ passAtMs }) => passAtMs).length).toBeGreaterThan(0.8 * 20 * 30);
    expect(worstOvertaking(buyers)).toBeLessThan(4);
    expect(longestQueue).toBeLessThan(5 * 20);
  });

  it('gets past a million who left without a word, in minutes and not in hours', () => {
    const { buyers } = simulate(seed, { seconds: 150, tickets: 1_000_000, freeUnits: 5, newcomers: 1 });

    expect(secondsToPass(buyers[0]!)).toBeLessThan(150);
    expect(wrongWaits(buyers)).toEqual([]);
  });

  it.each([1000, 2000, 10_000])('shows waits within a factor of two, when 1,000 of %d come', (tickets) => {
    const { buyers } = simulate(seed, { seconds: 80, admitPerSecond: 20, tickets, stayers: 1000 });

    expect(buyers.filter(({ shown }) => shown.length > 0).length).toBeGreaterThan(250);
    expect(wrongWaits(buyers)).toEqual([]);
  });

  it('shows no wrong wait to 90 who wait for 3 units', () => {
    const { buyers } = simulate(seed, { seconds: 45, tickets: 90, stayers: 90, freeUnits: 3 });

    expect(secondsToPass(buyers.at(-1)!)).toBeLessThan(45);
    expect(wrongWaits(buyers)).toEqual([]);
  });
});

it('does not hurry through the first wave for a `sold_out` before the start', () => {
  const front = newFront(0);
  expect(afterSoldOut(front, 999, 1000)).toBe(front);
});
