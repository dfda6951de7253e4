import { SingleFlight } from './single-flight.js';

describe('SingleFlight.runNext', () => {
  it.each([0, 1])('shares one run that starts after the calls, when it gathers for %d ms', async (gatherMs) => {
    const flights = new SingleFlight<number>();
    let runs = 0;
    const work = async () => ++runs;
    let fail!: (error: Error) => void;
    const earlier = flights.run('a', () => new Promise((_, reject) => (fail = reject)));

    const later = [1, 2, 3].map(() => flights.runNext('a', work, gatherMs));
    fail(new Error('not theirs'));

    await expect(earlier).rejects.toThrow('not theirs');
    expect(await Promise.all(later)).toEqual([1, 1, 1]);
    expect(await flights.runNext('a', work, gatherMs)).toBe(2);
  });
});
