import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import fc from 'fast-check';
import { Snowflake, type SnowflakeOptions } from './snowflake.js';

const EPOCH_MS = Date.parse('2025-01-01T00:00:00Z');
const NOW_MS = Date.parse('2027-11-11T00:00:00Z');

function granted(options: Partial<SnowflakeOptions> = {}, untilMs = NOW_MS + 60_000) {
  const time = { nowMs: NOW_MS };
  const ids = new Snowflake({ clock: () => time.nowMs, ...options });
  ids.grant({ node: 5, fromMs: NOW_MS, untilMs });
  return { ids, time };
}

function partsOf(id: string | undefined) {
  const bits = BigInt(id!);
  return { ms: Number(bits >> 22n) + EPOCH_MS, node: Number((bits >> 12n) & 1023n), sequence: Number(bits & 4095n) };
}

describe('Snowflake', () => {
  it('lays out 41 bits of time since 2025, 10 of node and 12 of sequence', () => {
    const { ids } = granted();

    expect(ids.next()).toBe((BigInt(NOW_MS - EPOCH_MS) * 4194304n + 5n * 4096n).toString());
    expect(partsOf(ids.next())).toEqual({ ms: NOW_MS, node: 5, sequence: 1 });
    expect(ids.lastUsedMs).toBe(NOW_MS);
  });

  it('takes another split and epoch, and stops when its time bits run out', () => {
    const { ids, time } = granted({ epochMs: NOW_MS - 2, timeBits: 2, nodeBits: 3, sequenceBits: 1 });

    expect([ids.next(), ids.next(), ids.next()]).toEqual([0b10_101_0, 0b10_101_1, 0b11_101_0].map(String));
    time.nowMs += 2;
    expect(ids.next()).toBeUndefined();
  });

  it('gives nothing without a grant', () => {
    const ids = new Snowflake({ clock: Date.now });

    expect([ids.usable, ids.next()]).toEqual([false, undefined]);
  });

  it('stops after the last millisecond of its grant, and goes on with a new one', () => {
    const { ids, time } = granted({}, NOW_MS + 10);

    time.nowMs += 10;
    expect(partsOf(ids.next()).ms).toBe(NOW_MS + 10);
    time.nowMs += 1;
    expect([ids.usable, ids.next()]).toEqual([false, undefined]);
    ids.grant({ node: 6, fromMs: NOW_MS + 500, untilMs: NOW_MS + 600 });
    expect(partsOf(ids.next())).toEqual({ ms: NOW_MS + 500, node: 6, sequence: 0 });
  });

  it('keeps counting when the clock steps back', () => {
    const { ids, time } = granted();
    time.nowMs += 1000;
    ids.next();

    time.nowMs -= 500;
    expect(partsOf(ids.next())).toEqual({ ms: NOW_MS + 1000, node: 5, sequence: 1 });
  });

  it('borrows the next millisecond for the 4,097th id, but none past its grant', () => {
    const { ids } = granted({}, NOW_MS + 1);
    const made = Array.from({ length: 8192 }, () => ids.next());

    expect(new Set(made).size).toBe(8192);
    expect(partsOf(made[4096])).toEqual({ ms: NOW_MS + 1, node: 5, sequence: 0 });
    expect([ids.usable, ids.next()]).toEqual([false, undefined]);
  });

  it('refuses a split or a node that does not fit', () => {
    expect(() => granted({ timeBits: 42 })).toThrow('from 1 to 63');
    expect(() => granted({ nodeBits: 2 })).toThrow('node must be a whole number from 0 to 3');
  });

  it('never repeats or leaves its grant under any clock and any grants', () => {
    const step = fc.record({
      clockStepMs: fc.integer({ min: -3, max: 3 }),
      grant: fc.option(fc.record({ node: fc.nat(3), startMs: fc.integer({ min: -9, max: 3 }), lengthMs: fc.nat(20) }), {
        freq: 2,
      }),
      count: fc.nat(9),
    });
    const holds = fc.property(fc.array(step, { maxLength: 50, size: 'max' }), (steps) => {
      let nowMs = 1000;
      let grant = { node: 0, fromMs: 1000, untilMs: 1010 };
      const ids = new Snowflake({ clock: () => nowMs, epochMs: 0, nodeBits: 2, sequenceBits: 2 });
      const seen = new Set<number>();
      for (const { clockStepMs, grant: next, count } of steps) {
        nowMs += clockStepMs;
        if (next) grant = { node: next.node, fromMs: nowMs + next.startMs, untilMs: nowMs + next.lengthMs };
        ids.grant(grant);
        for (let n = 0; n < count; n++) {
          const { usable } = ids;
          const id = Number(ids.next());
          if (usable === Number.isNaN(id)) return false;
          if (!usable) continue;
          const inGrant = id >> 4 >= grant.fromMs && id >> 4 <= grant.untilMs && ((id >> 2) & 3) === grant.node;
          if (seen.has(id) || !inGrant) return false;
          seen.add(id);
        }
      }
      return true;
    });

    fc.assert(holds, { seed: 20271111, numRuns: 300 });
  });

  it('gives 10,000 different ids to 100 concurrent callers', async () => {
    const ids = new Snowflake({ clock: Date.now });
    ids.grant({ node: 1, fromMs: 0, untilMs: Date.now() + 600_000 });
    const made = new Set<string>();

    await Promise.all(
      Array.from({ length: 100 }, async () => {
        for (let n = 0; n < 100; n++) made.add(await setImmediate(ids.next()!));
      }),
    );

    expect(made.size).toBe(10_000);
  });

  it('gives three million different ids to three processes', async () => {
    const program = (node: number) => `
      import { Snowflake } from '${pathToFileURL(join(import.meta.dirname, 'snowflake.ts')).href}';
      const ids = new Snowflake({ clock: Date.now });
      ids.grant({ node: ${node}, fromMs: 0, untilMs: Date.now() + 600000 });
      process.stdout.write(Buffer.from(new BigUint64Array(1e6).map(() => BigInt(ids.next())).buffer));`;
    const outputs = await Promise.all(
      [0, 1, 1023].map((node) =>
        promisify(execFile)(process.execPath, ['--import=tsx', '--input-type=module', '--eval', program(node)], {
          encoding: 'buffer',
          maxBuffer: 9e6,
        }),
      ),
    );

    const made = new BigUint64Array(new Uint8Array(Buffer.concat(outputs.map(({ stdout }) => stdout))).buffer).sort();
    expect(made.length).toBe(3e6);
    expect(made.findIndex((id, index) => id === made[index + 1])).toBe(-1);
  });
});
