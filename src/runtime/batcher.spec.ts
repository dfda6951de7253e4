import { setImmediate as endOfTurn } from 'node:timers/promises';
import { Batcher } from './batcher.js';
import { Unavailable } from './unavailable.js';

describe('Batcher', () => {
  it('fills a batch by the size of its inputs', async () => {
    const batchOf = new Batcher(4, async (sizes: number[]) => sizes.map(() => sizes.join()), {
      sizeOf: (size) => size,
    });

    expect(await Promise.all([1, 3, 9, 2].map((size) => batchOf.add(size)))).toEqual(['1,3', '1,3', '9', '2']);
  });

  it('goes on to later batches while the outputs of earlier ones are pending', async () => {
    let commit!: () => void;
    const committed = new Promise<void>((resolve) => (commit = resolve));
    const batcher = new Batcher<number, number>(1, async ([n]) => [n === 5 ? n : committed.then(() => n!)]);

    const outputs = [1, 2, 3, 4, 5].map((n) => batcher.add(n));
    await outputs[4];
    commit();

    expect(await Promise.all(outputs)).toEqual([1, 2, 3, 4, 5]);
  });

  it('counts pending outputs against its bound, by their size', async () => {
    let commit!: () => void;
    const committed = new Promise<void>((resolve) => (commit = resolve));
    const batcher = new Batcher<number, number>(16_384, async (all) => all.map((n) => committed.then(() => n)), {
      sizeOf: () => 1024,
    });
    const outputs = Array.from({ length: 16 }, (_, n) => batcher.add(n));
    await endOfTurn();

    await expect(batcher.add(1)).rejects.toThrow('too many requests are waiting');

    commit();
    await Promise.all(outputs);
    await endOfTurn();
    expect(await batcher.add(1)).toBe(1);
  });

  it.each([
    ['a fault fails only its batch', new Error('bug'), 'fulfilled'],
    ['an outage also fails those who wait', new Unavailable('down'), 'rejected'],
  ])('%s', async (_, error, last) => {
    const batcher = new Batcher(1, async (inputs: number[]) => (inputs[0] === 1 ? Promise.reject(error) : inputs));

    const results = await Promise.allSettled([1, 2, 3].map((n) => batcher.add(n)));

    expect(results.map(({ status }) => status)).toEqual(['rejected', 'fulfilled', last]);
  });
});
