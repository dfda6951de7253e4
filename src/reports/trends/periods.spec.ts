import { type Interval, periodStarts } from './periods.js';

async function lengthsInHours(interval: Interval, zone: string, from: string, to: string) {
  const starts = (await periodStarts(interval, zone, Date.parse(from) / 1000, Date.parse(to) / 1000, 100))!;
  return starts.slice(1).map((start, at) => (start - starts[at]!) / 3600);
}

it.each([
  ['day', 'Europe/Berlin', '2027-10-30T12:00Z', '2027-11-02T12:00Z', [24, 25, 24]],
  // This day has no midnight.
  ['day', 'America/Santiago', '2022-09-10T12:00Z', '2022-09-13T12:00Z', [24, 23, 24]],
  // And this one two.
  ['day', 'America/Havana', '2022-11-05T12:00Z', '2022-11-08T12:00Z', [24, 25, 24]],
  ['hour', 'America/New_York', '2027-11-07T04:00Z', '2027-11-07T08:30Z', [1, 1, 1, 1]],
  ['hour', 'Australia/Lord_Howe', '2022-04-02T13:00Z', '2022-04-02T17:00Z', [1, 1.5, 1]],
] as const)('cuts each %s in %s where its clocks do', async (interval, zone, from, to, lengths) => {
  expect(await lengthsInHours(interval, zone, from, to)).toEqual(lengths);
});

it.each(['UTC', 'Asia/Kolkata'])('allows just so many periods in %s', async (zone) => {
  const [first] = (await periodStarts('hour', zone, 1e9, 1e9 + 1, 1))!;
  expect(await periodStarts('hour', zone, first!, first! + 3 * 3600, 3)).toHaveLength(3);
  expect(await periodStarts('hour', zone, first!, first! + 3 * 3600 + 1, 3)).toBeUndefined();
});
