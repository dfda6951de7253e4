import fc from 'fast-check';
import { TimingWheel, type TimingWheelOptions } from './timing-wheel.js';

const START_MS = Date.UTC(2027, 10, 11);

function wheelAt(startMs: number, options: Omit<TimingWheelOptions, 'clock'>) {
  const time = { nowMs: startMs };
  const wheel = new TimingWheel<number>({ clock: () => time.nowMs, ...options });
  const advanceTo = (nowMs: number) => {
    time.nowMs = nowMs;
    return wheel.advance().sort((a, b) => a - b);
  };
  return { wheel, time, advanceTo };
}

describe('TimingWheel', () => {
  it('fires a mid-tick deadline at its millisecond, and once', () => {
    const { wheel, advanceTo } = wheelAt(START_MS, { tickMs: 100 });
    wheel.set(1, START_MS + 250);

    expect(advanceTo(START_MS + 249)).toEqual([]);
    expect(advanceTo(START_MS + 250)).toEqual([1]);
    expect(advanceTo(START_MS + 251)).toEqual([]);
  });

  it('keeps a deadline beyond its span through many turns', () => {
    const { wheel, advanceTo } = wheelAt(START_MS, { tickMs: 10, slotsPerLevel: 4, levels: 2 });
    wheel.set(1, START_MS + 5000);

    for (let ms = 0; ms < 5000; ms += 7) expect(advanceTo(START_MS + ms)).toEqual([]);
    expect(advanceTo(START_MS + 5000)).toEqual([1]);
  });

  it('catches up after a stall of more ticks than could ever be walked', () => {
    const { wheel, advanceTo } = wheelAt(START_MS, { tickMs: 1 });
    [5, 5e3, 5e6, 5e12, 5e14].forEach((ms, value) => wheel.set(value, START_MS + ms));

    expect(advanceTo(START_MS + 1e14)).toEqual([0, 1, 2, 3]);
    expect(wheel.size).toBe(1);
  });

  it('fires a past deadline at the next advance', () => {
    const { wheel, advanceTo } = wheelAt(START_MS, { tickMs: 100 });
    wheel.set(1, 0);

    expect(advanceTo(START_MS)).toEqual([1]);
  });

  it.each([{ tickMs: 0 }, { tickMs: 1.5 }, { slotsPerLevel: 1 }, { levels: 0 }])('refuses %j', (options) => {
    expect(() => wheelAt(0, { tickMs: 10, ...options })).toThrow(Object.keys(options)[0]);
  });

  it('refuses a deadline that is not a number', () => {
    expect(() => wheelAt(0, { tickMs: 10 }).wheel.set(1, NaN)).toThrow('dueMs');
  });

  it('agrees with a sorted list under any sets, deletes, stalls and clock steps', () => {
    const shape = fc.record({
      tickMs: fc.integer({ min: 1, max: 20 }),
      slotsPerLevel: fc.integer({ min: 2, max: 8 }),
      levels: fc.integer({ min: 1, max: 4 }),
    });
    const offsetMs = fc.oneof(...[10, 100, 1000, 100_000].map((max) => fc.integer({ min: -max / 5, max })));
    const step = fc.record({
      kind: fc.constantFrom('set', 'set', 'delete', 'drift', 'advance', 'advance to next deadline'),
      offsetMs,
      pick: fc.nat(),
    });
    const steps = fc.array(step, { maxLength: 150, size: 'max' });

    const agrees = fc.property(shape, fc.constantFrom(0, START_MS + 3), steps, (options, startMs, script) => {
      const { wheel, time, advanceTo } = wheelAt(startMs, options);
      let sorted: { dueMs: number; value: number }[] = [];
      const compareAt = (nowMs: number) => {
        const due = sorted.splice(0, sorted.findLastIndex((timer) => timer.dueMs <= nowMs) + 1);
        expect(advanceTo(nowMs)).toEqual(due.map((timer) => timer.value).sort((a, b) => a - b));
      };

      for (const { kind, offsetMs, pick } of script) {
        const atMs = time.nowMs + offsetMs;
        const value = pick % 30;
        const others = sorted.filter((timer) => timer.value !== value);
        if (kind === 'set') {
          sorted = [...others, { dueMs: atMs, value }].sort((a, b) => a.dueMs - b.dueMs);
          wheel.set(value, atMs);
        } else if (kind === 'delete') {
          wheel.delete(value);
          sorted = others;
        } else if (kind === 'drift') {
          time.nowMs = atMs;
        } else if (kind === 'advance to next deadline' && sorted[0]) {
          const { dueMs } = sorted[0];
          compareAt(dueMs - 1);
          compareAt(dueMs);
        } else {
          compareAt(atMs);
        }
        if (wheel.size !== sorted.length) return false;
      }
      compareAt(startMs + 1e9);
      return wheel.size === 0;
    });

    fc.assert(agrees, { seed: 20271111, numRuns: 300 });
  });
});
