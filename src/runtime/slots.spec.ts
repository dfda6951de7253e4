import { setImmediate as nextTurn } from 'node:timers/promises';
import { Slots } from './slots.js';
import { Unavailable } from './unavailable.js';

it('runs two at once and in order, lets 2,000 wait, and refuses the next', async () => {
  const slots = new Slots(2);
  const started: number[] = [];
  let release!: () => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  const numbers = Array.from({ length: 2002 }, (_, at) => at);
  const runs = numbers.map((number) =>
    slots.run(() => {
      started.push(number);
      return released;
    }),
  );

  await expect(slots.run(async () => {})).rejects.toBeInstanceOf(Unavailable);
  await nextTurn();
  expect(started).toEqual([0, 1]);
  release();
  await Promise.all(runs);
  expect(started).toEqual(numbers);
});

it('frees the slot of work that fails', async () => {
  const slots = new Slots(1);
  await expect(slots.run(() => Promise.reject(new Error('down')))).rejects.toThrow('down');
  expect(await slots.run(async () => 'next')).toBe('next');
});
