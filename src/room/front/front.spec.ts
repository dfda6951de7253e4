import { type Curve, lotOf } from '../../client/places.js';
import { advance, type Front, newFront, placeOf, waveAt } from './front.js';

const RATE = 100;
const TICK_MS = 100;
const STEP_MS = 500;
const CROWD = 40_000;

const CONDITIONS = { startsAtMs: 0, passSeconds: 300, rate: RATE, door: { passes: 0, queuedMs: 0 }, joins: [] };

/** A minute of a room in which `counted` early tickets were reported. Gives the passes of each second. */
function simulate(turnout: number, counted: number): { passes: number[]; longestQueue: number } {
  const places = Array.from({ length: CROWD * turnout }, (_, n) => lotOf('seed', String(n))).sort((a, b) => a - b);
  const passes: number[] = Array(60).fill(0);
  const door = { passes: 0, queuedMs: 0 };
  let front = advance(newFront(-1000), { ...CONDITIONS, nowMs: -500, rate: 0, joins: [[0, counted]] });
  let [arrivalsMs, called, queue, longestQueue] = [[] as number[], 0, 0, 0];
  for (let nowMs = 0; nowMs < 60_000; nowMs += TICK_MS) {
    if (nowMs % STEP_MS === 0) front = advance(front, { ...CONDITIONS, nowMs, door: { ...door } });
    // Caches and the pause between polls put up to three seconds between a turn and its request.
    while (places[called]! < placeOf(front)) arrivalsMs.push(nowMs + 3000 * lotOf('way', String(called++)));
    queue += arrivalsMs.filter((atMs) => atMs <= nowMs).length;
    arrivalsMs = arrivalsMs.filter((atMs) => atMs > nowMs);
    const given = Math.min(queue, (0.96 * RATE * TICK_MS) / 1000);
    queue -= given;
    door.passes += given;
    door.queuedMs += queue * TICK_MS;
    passes[Math.floor(nowMs / 1000)]! += given;
    longestQueue = Math.max(longestQueue, queue);
  }
  return { passes, longestQueue };
}

function slowestSettled(passes: number[]): number {
  const windows = passes.map((_, at) => passes.slice(at, at + 5).reduce((sum, count) => sum + count) / 5);
  return Math.min(...windows.slice(20, -5));
}

describe('the front', () => {
  it.each([
    ['all come', 1, CROWD],
    ['half come', 0.5, CROWD],
    ['a fifth come', 0.2, CROWD],
    ['half come, and repeats have doubled the count', 0.5, 2 * CROWD],
  ])('keeps the door busy, with a short queue, when %s', (_name, turnout, counted) => {
    const { passes, longestQueue } = simulate(turnout, counted);
    expect(slowestSettled(passes)).toBeGreaterThanOrEqual(0.8 * RATE);
    expect(longestQueue).toBeLessThan(3 * RATE);
  });

  it.each([0, CROWD / 4])('keeps the door busy when only %d tickets were counted', (counted) => {
    expect(slowestSettled(simulate(0.5, counted).passes)).toBeGreaterThanOrEqual(0.8 * RATE);
  });

  it('stays small and never moves back, whatever the crowd, the rate and the clock do', () => {
    let front: Front = newFront(0);
    for (let step = 1; step < 1000; step++) {
      const random = (name: string): number => lotOf(name, String(step));
      const nowMs = step * STEP_MS - (random('clock') < 0.05 ? 5000 : 0);
      const joins: Curve = [[waveAt(nowMs - 3000 * random('delay'), 0), Math.floor(5000 * random('joins') ** 4)]];
      const next = advance(front, { ...CONDITIONS, nowMs, joins, rate: random('held') < 0.2 ? 0 : RATE });
      expect(placeOf(next)).toBeGreaterThanOrEqual(placeOf(front));
      expect(next.lapsed).toBeGreaterThanOrEqual(front.lapsed);
      front = next;
    }
    expect(front.lapsed).toBeGreaterThan(0);
    expect(JSON.stringify(front).length).toBeLessThan(8000);
  });
});
