import { isScriptFault } from '../../src/redis/script-fault.js';
import { outcomeOf, signToken, useShop } from '../support/index.js';

const shop = useShop({ ownRedis: true, hasFaultyScripts: true });

const errorOf = (script: string) =>
  shop.redis.eval(script, 1, 'key').then(undefined, (error) => error) as Promise<Error>;

it('answers 500 when a script fails, and logs an error that names it', async () => {
  const sale = await shop.openSale();
  await shop.redis.set(`${shop.prefix}:{${sale.id}}:buyers`, 'not a hash');

  // The test's own client fails on any 500.
  const reply = await fetch(`${shop.url}/v1/sales/${sale.id}/orders`, {
    method: 'POST',
    headers: { authorization: `Bearer ${signToken({ sub: 'alice' })}`, 'content-type': 'application/json' },
    body: JSON.stringify({ sku: sale.items[0].sku }),
  });

  expect([reply.status, await reply.json()]).toMatchObject([500, { code: 'internal' }]);
  expect(outcomeOf(await shop.tryBuy(await shop.openSale()))).toBe(201);
  expect(shop.instance(0).logs).toContainEqual(
    expect.objectContaining({
      level: 'error',
      msg: 'a script failed',
      cause: expect.stringMatching(/\.lua: WRONGTYPE/),
    }),
  );
});

it.each([
  ['does not compile', 'return ('],
  ['indexes nil', 'local order; return order.id'],
  ['reads a name that is not there', 'return noSuchName'],
  ['fails an assertion', "assert(false, 'OOM is only a word here')"],
  ['calls a command wrongly', "redis.call('HSET', KEYS[1])"],
])('takes it for a bug when a script %s', async (_name, script) => {
  expect(isScriptFault(await errorOf(script))).toBe(true);
});

it.each([
  ['is full', ['CONFIG', 'SET', 'maxmemory', '1'], ['CONFIG', 'SET', 'maxmemory', '0']],
  ['lacks replicas', ['CONFIG', 'SET', 'min-replicas-to-write', '1'], ['CONFIG', 'SET', 'min-replicas-to-write', '0']],
])(
  'takes it for an outage when a script cannot write because Redis %s',
  async (_name, [start, ...args], [end, ...rest]) => {
    await shop.redis.call(start!, args);
    const error = await errorOf("redis.call('SET', KEYS[1], 1)").finally(() => shop.redis.call(end!, rest));

    expect(error.message).toContain('user_script');
    expect(isScriptFault(error)).toBe(false);
  },
);
