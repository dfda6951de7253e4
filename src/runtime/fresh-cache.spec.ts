import { FreshCache } from './fresh-cache.js';

let nowMs = 0;
beforeAll(() => jest.spyOn(performance, 'now').mockImplementation(() => nowMs));
afterAll(() => jest.restoreAllMocks());

it('shares one load, and then answers without a promise', async () => {
  const cache = new FreshCache<string>(200, 10);
  const load = jest.fn(async () => 'first');
  expect(await Promise.all([cache.get('a', load), cache.get('a', load)])).toEqual(['first', 'first']);
  expect(cache.get('a', load)).toBe('first');
  expect(load).toHaveBeenCalledTimes(1);
});

it('counts the age from the start of a load, and gives no caller a stale value', async () => {
  const cache = new FreshCache<string>(200, 10);
  await cache.get('a', async () => {
    nowMs += 150;
    return 'first';
  });
  nowMs += 50;
  const load = jest.fn(async (stale?: string) => `after ${stale}`);
  expect(await Promise.all([cache.get('a', load), cache.get('a', load)])).toEqual(['after first', 'after first']);
  expect(load).toHaveBeenCalledTimes(1);
});

it('tells every caller of a failed load, and keeps the stale value for the next load', async () => {
  const cache = new FreshCache<string>(200, 10);
  await cache.get('a', async () => 'first');
  nowMs += 200;
  const fail = () => Promise.reject(new Error('down'));
  await Promise.all([1, 2].map(() => expect(cache.get('a', fail)).rejects.toThrow('down')));
  expect(await cache.get('a', async (stale) => `after ${stale}`)).toBe('after first');
});

it('answers more keys at once than it holds', async () => {
  const cache = new FreshCache<string>(200, 1);
  const keys = ['a', 'b', 'c'];
  expect(await Promise.all(keys.map(async (key) => cache.get(key, async () => key)))).toEqual(keys);
});
