import { join } from 'node:path';
import { type Env, until, useShop } from '../support/index.js';
import { ClusterSet } from '../topology/cluster-set.js';

const shop = useShop({ ownRedis: true, ownMysql: true, instances: 0 });

/** The exit code, and the servers' checks that are not in order. This machine's limits are not the test's to set. */
async function doctor(env?: Env) {
  const { code, stdout } = await shop.cli(['doctor', '--json'], env);
  const { ok, checks } = JSON.parse(stdout);
  expect(ok).toBe(code === 0);
  const concerns = checks.filter(({ severity, subject }: any) => severity !== 'ok' && subject !== 'This machine');
  for (const { remedy } of concerns) expect(remedy).toEqual(expect.any(String));
  return { code, concerns: Object.fromEntries(concerns.map((check: any) => [check.code, check.severity])), checks };
}

describe('flashsale doctor', () => {
  it("passes the embedded servers' settings, names pending migrations, and runs none", async () => {
    const { code, concerns } = await doctor();

    expect({ code, concerns }).toEqual({ code: 0, concerns: { migrations: 'warning' } });
    expect(await shop.sql('SHOW TABLES')).toEqual([]);
    expect(await shop.redis.dbsize()).toBe(0);
  });

  it('looks at every primary of a Cluster', async () => {
    const cluster = new ClusterSet(join(shop.dir, 'cluster'), 15_000);
    try {
      const shards = await (await cluster.start()).untilSettled();
      await shards[2]!.primary.call('CONFIG', 'SET', 'maxmemory-policy', 'volatile-lru');

      const { code, checks } = await doctor({ REDIS_URL: cluster.url });

      const evictions = checks.filter((check: any) => check.code === 'redis_eviction');
      expect(code).toBe(1);
      expect(Object.fromEntries(evictions.map(({ subject, severity }: any) => [subject, severity]))).toEqual(
        Object.fromEntries(shards.map(({ primary }, n) => [`Redis ${primary.address}`, n === 2 ? 'danger' : 'ok'])),
      );
    } finally {
      await cluster.kill();
    }
  }, 120_000);

  describe('on servers that are set up badly', () => {
    beforeAll(async () => {
      await shop.redis.call('CONFIG', 'SET', 'maxmemory-policy', 'allkeys-lru', 'maxmemory', '32mb');
      await shop.redis.call('CONFIG', 'SET', 'appendfsync', 'everysec');
      await shop.sql('SET GLOBAL innodb_flush_log_at_trx_commit = 2');
    });

    const concerns = {
      redis_eviction: 'danger',
      redis_persistence: 'danger',
      redis_memory: 'warning',
      mysql_flush: 'danger',
    };

    it('exits with 1, and so does serve warn, once for all its processes', async () => {
      const instance = await shop.addInstance({ args: ['--processes', '2'] });
      const warned = () => instance.logs.map(({ check }) => check).filter((code) => code in concerns);
      await until(() => warned().includes('mysql_flush'));
      await instance.stop();

      expect(warned()).toEqual(Object.keys(concerns));
      const report = await doctor();
      expect([report.code, report.concerns]).toEqual([1, concerns]);
    });

    it('says in plain text what to do, and needs no persistence of Redis with ORDER_ACK=mysql', async () => {
      const { code, stdout } = await shop.cli(['doctor'], { ORDER_ACK: 'mysql' });

      expect(code).toBe(1);
      expect(stdout).toMatch(/danger +maxmemory-policy is allkeys-lru.*\n +Set maxmemory-policy noeviction\./);
      expect(stdout).toMatch(/ok +appendfsync is everysec/);
    });

    it.each([
      [['-config'], { redis_config_hidden: 'warning', redis_eviction: 'danger' }],
      [['-config', '-info'], { redis_config_hidden: 'warning', redis_info_hidden: 'warning' }],
    ])('says what it could not check under the ACL %j', async (rules, expected) => {
      await shop.redis.call('ACL', 'SETUSER', 'hosted', 'on', '>hosted', '~*', '+@all', ...rules);

      const report = await doctor({ REDIS_URL: `redis://hosted:hosted@${new URL(shop.redisServer.url).host}` });

      expect(report.concerns).toMatchObject(expected);
    });

    it('names a server that refuses the login, shows no password, and still checks the other', async () => {
      const report = await doctor({ REDIS_URL: `redis://:wrong-secret@${new URL(shop.redisServer.url).host}` });

      expect([report.code, report.concerns]).toEqual([1, { redis_server: 'danger', mysql_flush: 'danger' }]);
      expect(JSON.stringify(report)).not.toContain('wrong-secret');
    });
  });
});
