import { join } from 'node:path';
import mysql from 'mysql2/promise';
import { LocalServer } from '../integrate/local-server.js';
import { type Env, until, useShop } from '../support/index.js';
import { ClusterSet } from '../topology/cluster-set.js';
import { RedisNode } from '../topology/redis-node.js';
import { RedisProxy } from '../topology/redis-proxy.js';

const shop = useShop({ ownRedis: true, ownMysql: true, instances: 0, env: { ORDER_ACK: 'redis' } });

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

  it('names every setting and key that would stop a boot, and no secret', async () => {
    const bad = {
      ADMIN_TOKEN: undefined,
      JWT_SECRET: undefined,
      JWT_PUBLIC_KEY: 'hunter2',
      WECHAT_PUBLIC_KEY: 'hunter2',
    };

    const { code, checks } = await doctor(bad);

    const details = checks.filter((check: any) => check.code === 'settings').map(({ detail }: any) => detail);
    expect([code, details]).toEqual([
      1,
      ['ADMIN_TOKEN', 'JWT_PUBLIC_KEY', 'WECHAT_'].map((name) => expect.stringContaining(name)),
    ]);
    expect(JSON.stringify(checks)).not.toContain('hunter2');
    expect((await doctor({ PORT: 'http' })).concerns).toEqual({ settings: 'danger' });
  });

  it('fails on a key set with no keys, and warns of a port that is taken', async () => {
    const { url } = await LocalServer.start((response) => response.end('{"keys":[]}'));

    const report = await doctor({
      JWT_SECRET: undefined,
      JWT_JWKS_URL: url,
      JWT_AUDIENCE: 'sale',
      PORT: new URL(url).port,
    });

    expect(report.concerns).toMatchObject({ login_keys: 'danger' });
    expect(report.checks).toContainEqual(expect.objectContaining({ code: 'listen_address', severity: 'warning' }));
  });

  it('names the rights that its users lack', async () => {
    await shop.redis.call('ACL', 'SETUSER', 'poor', 'on', '>poor', '~*', '+@all', '-@stream');
    await shop.redis.call('ACL', 'SETUSER', 'stranger', 'on', '>stranger', '~other:*', '+@all');
    await shop.sql("CREATE USER poor IDENTIFIED BY 'poor'");
    await shop.sql(`GRANT SELECT, INSERT, UPDATE ON ${shop.database}.* TO poor`);
    const as = (name: string, url?: string) => Object.assign(new URL(url!), { username: name, password: name }).href;

    const { checks } = await doctor({
      REDIS_URL: as('poor', shop.env.REDIS_URL),
      DATABASE_URL: as('poor', shop.env.DATABASE_URL),
    });

    expect(checks.filter(({ severity }: any) => severity === 'danger').map(({ detail }: any) => detail)).toEqual([
      'The user lacks the rights to XADD.',
      'The user lacks DELETE, CREATE, ALTER on the database.',
    ]);
    expect((await doctor({ REDIS_URL: as('stranger', shop.env.REDIS_URL) })).concerns).toMatchObject({
      redis_rights: 'danger',
    });
  });

  it.each([
    ['TIME', /redis\.call\('TIME'/, 'It refuses TIME in a script'],
    ['a key in a variable', /redis\.call\('\w+', (?!KEYS\[)/, 'keys are not written as KEYS[n]'],
    ['something else', /HMGET/, "It refuses the service's scripts"],
  ])('names the cause when a proxy refuses scripts with %s', async (_what, refused, cause) => {
    const proxy = new RedisProxy();
    proxy.refusalOf = (command) => (refused.test(command) ? 'ERR not in this cloud' : undefined);
    await proxy.start(shop.redisServer.port);

    const { code, checks } = await doctor({ REDIS_URL: proxy.before(shop.env.REDIS_URL!) }).finally(() =>
      proxy.close(),
    );

    const dangers = checks.filter(({ severity }: any) => severity === 'danger');
    expect([code, dangers]).toMatchObject([1, [{ code: 'redis_scripts', detail: expect.stringContaining(cause) }]]);
    expect(dangers[0].detail).toContain('not in this cloud');
  });

  it('names the commands that a server has removed', async () => {
    const removed = ['TIME', 'XADD'].flatMap((command) => ['--rename-command', command, `hidden-${command}`]);
    const node = await new RedisNode(join(shop.dir, 'renamed'), removed).start();

    const { checks } = await doctor({ REDIS_URL: node.url }).finally(() => node.kill());

    expect(checks.filter(({ severity }: any) => severity === 'danger')).toMatchObject([
      { code: 'redis_clock' },
      { code: 'redis_rights', detail: 'The user lacks the rights to TIME, XADD.' },
      { code: 'redis_scripts', detail: expect.stringContaining('It refuses TIME in a script') },
    ]);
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

    it('says in plain text what to do, and needs no persistence of Redis by default', async () => {
      const { code, stdout } = await shop.cli(['doctor'], { ORDER_ACK: undefined });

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

    it.each(['SET GLOBAL read_only = 1', 'FLUSH TABLES WITH READ LOCK'])('fails after %s', async (statement) => {
      const holder = await mysql.createConnection(shop.env.DATABASE_URL!);
      try {
        await holder.query(statement);
        expect((await doctor()).concerns).toEqual({ ...concerns, mysql_server: 'danger' });
      } finally {
        await holder.query('SET GLOBAL read_only = 0').finally(() => holder.end());
      }
    });

    it('fails on a database of a newer format', async () => {
      await shop.sql('UPDATE stored_format SET format = format + 100');
      const report = await doctor().finally(() => shop.sql('UPDATE stored_format SET format = format - 100'));

      expect(report.concerns).toEqual({ ...concerns, migrations: 'danger' });
    });

    it('names a server that refuses the login, shows no password, and still checks the other', async () => {
      const report = await doctor({ REDIS_URL: `redis://:wrong-secret@${new URL(shop.redisServer.url).host}` });

      expect([report.code, report.concerns]).toEqual([1, { redis_server: 'danger', mysql_flush: 'danger' }]);
      expect(JSON.stringify(report)).not.toContain('wrong-secret');
    });
  });
});
