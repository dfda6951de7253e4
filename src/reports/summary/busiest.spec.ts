import { type BusyBuyer, withRequests } from './busiest.js';

it('finds an early burst and a late, slow script in a crowd, in a list of bounded length', () => {
  let list: BusyBuyer[] = [];
  for (let round = 0; round < 120; round++) {
    const crowd = Array.from({ length: 600 }, (_, n) => [`buyer-${round}-${n}`, round === 0 ? 10 : 2] as const);
    const added = new Map<string, number>(crowd);
    if (round === 0) added.set('early', 50);
    if (round >= 100) added.set('late', 3);
    list = withRequests(list, added);
  }

  expect(list).toHaveLength(500);
  expect(list.slice(0, 2).map(([buyerId, requests]) => [buyerId, requests])).toEqual([
    ['late', 60],
    ['early', 50],
  ]);
});
