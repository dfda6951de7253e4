import { WinnerFilter } from './winner-filter.js';

describe('the filter of winners', () => {
  const filter = new WinnerFilter();
  const ids = (prefix: string) => Array.from({ length: 50_000 }, (_, n) => `${prefix}${100_000_000 + n}`);
  for (const buyerId of ids('')) filter.add(buyerId);

  it('forgets nobody as it grows', () => {
    expect(ids('').filter((buyerId) => !filter.mayHave(buyerId))).toEqual([]);
  });

  it('takes hardly any loser for a winner', () => {
    expect(ids('买家').filter((buyerId) => filter.mayHave(buyerId)).length).toBeLessThan(10);
  });
});
