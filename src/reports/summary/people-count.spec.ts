import fc from 'fast-check';
import { hashOfBuyer, PeopleCount } from './people-count.js';

/** Each batch is what one process stores at a time. Every buyer is in two of them. */
function countOf(buyers: number, prefix: string, batches = 6): PeopleCount {
  const parts = Array.from({ length: batches }, () => new PeopleCount());
  for (let n = 0; n < buyers; n++) for (const at of [n, n + 1]) parts[at % batches]!.add(hashOfBuyer(`${prefix}${n}`));
  return parts.reduce((stored, part) => {
    stored.merge(part);
    return PeopleCount.decode(stored.encode());
  }, PeopleCount.decode(''));
}

it.each([0, 1, 303, 1024])('counts %d people exactly', (buyers) => {
  expect(countOf(buyers, 'buyer-').size).toBe(buyers);
});

it.each([1025, 5000, 40_000, 100_000])('counts %d people within 3%%, however they are split', (buyers) => {
  const isClose = (prefix: string, batches: number) =>
    Math.abs(countOf(buyers, prefix, batches).size / buyers - 1) < 0.03;
  fc.assert(fc.property(fc.string(), fc.integer({ min: 1, max: 100 }), isClose), { seed: 1, numRuns: 3 });
});

it('keeps the hash that stored counts were made with', () => {
  expect(hashOfBuyer('alice')).toBe(-367_733_218);
});
