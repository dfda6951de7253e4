import type { Problem } from '../http/problems/problem.js';
import { WrongCodes } from './wrong-codes.js';

let nowMs: number;
let wrongCodes: WrongCodes;

beforeEach(() => {
  nowMs = 0;
  wrongCodes = new WrongCodes(() => nowMs);
});

/** The seconds for which the buyer is told to wait. */
function waitOf(buyerId: string): number {
  try {
    wrongCodes.refuseIfTooMany({ buyerId });
    return 0;
  } catch (problem) {
    return Number((problem as Problem).headers['retry-after']);
  }
}

it('gives a try back a minute after it was used', () => {
  for (; nowMs < 10_000; nowMs += 1000) wrongCodes.count({ buyerId: 'alice' }, `CODE-${nowMs}`);
  expect([waitOf('alice'), waitOf('bob')]).toEqual([50, 0]);

  nowMs = 60_000;
  expect(waitOf('alice')).toBe(0);
  wrongCodes.count({ buyerId: 'alice' }, 'ANOTHER');
  expect(waitOf('alice')).toBe(1);
});

it('remembers 20,000 buyers, and first forgets those who have stopped asking', () => {
  for (const buyerId of ['quiet', 'busy']) for (let n = 0; n < 10; n++) wrongCodes.count({ buyerId }, `CODE-${n}`);
  for (let n = 0; n < 20_000; n++) {
    wrongCodes.count({ buyerId: `buyer-${n}` }, 'CODE');
    if (n === 10_000) waitOf('busy');
  }
  expect([waitOf('quiet'), waitOf('busy')]).toEqual([0, 60]);
});
