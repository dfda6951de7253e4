import { parseRedisUrl } from './redis-target.js';

const at = (host: string, port: number) => ({ host, port });

describe('parseRedisUrl', () => {
  it.each<[string, object]>([
    ['redis://cache', { kind: 'single', node: at('cache', 6379), db: 0, tls: false }],
    ['redis://[::1]:7000/', { kind: 'single', node: at('::1', 7000), db: 0, tls: false }],
    [
      'rediss://shop:p%40ss@cache:6380/2',
      { kind: 'single', node: at('cache', 6380), db: 2, tls: true, username: 'shop', password: 'p@ss' },
    ],
    ['redis://:a@b/c+d=@cache', { kind: 'single', node: at('cache', 6379), db: 0, tls: false, password: 'a@b/c+d=' }],
    [
      'redis+sentinel://:data@a,b:26380/main/1?sentinelPassword=watch',
      {
        kind: 'sentinel',
        sentinels: [at('a', 26379), at('b', 26380)],
        masterName: 'main',
        db: 1,
        tls: false,
        password: 'data',
        sentinelPassword: 'watch',
      },
    ],
    [
      'redis+cluster://a:7000,b',
      {
        kind: 'cluster',
        nodes: [at('a', 7000), at('b', 6379)],
        tls: false,
      },
    ],
  ])('reads %s', (url, target) => {
    expect(parseRedisUrl(url)).toEqual(target);
  });

  it.each([
    'redis://',
    'http://cache',
    'redis://a,b',
    'redis://cache:port',
    'redis://cache:70000',
    'redis://cache/first',
    'redis+sentinel://a,b',
    'redis+cluster://a,/',
    'redis+cluster://a/1',
  ])('refuses %s, and shows the forms', (url) => {
    expect(() => parseRedisUrl(url)).toThrow('must look like redis://host:port');
  });
});
