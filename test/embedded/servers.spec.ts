import { spawn } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { createConnection } from 'mysql2/promise';
import { Settings } from '../../src/config/settings.js';
import {
  attachEmbedded,
  readStoredEnvironment,
  startEmbedded,
  startMysql,
  startRedis,
} from '../../src/embedded/index.js';
import { identify } from '../../src/embedded/process-identity.js';
import { useScratch } from './scratch.js';

const scratch = useScratch();
const quiet = () => {};

async function redisCall(url: string, command: string, ...args: string[]) {
  const redis = new Redis(url, { retryStrategy: () => null, enableReadyCheck: false, disconnectTimeout: 0 }).on(
    'error',
    quiet,
  );
  return redis.call(command, ...args).finally(() => redis.disconnect());
}

async function sql(uri: string, text: string) {
  const connection = await createConnection({ uri, multipleStatements: true });
  return (await connection.query(text).finally(() => connection.end()))[0];
}

describe('a private Redis', () => {
  it('wants its password, syncs every write, and has them all after kill -9', async () => {
    const dir = scratch.folder();
    const first = await scratch.running(startRedis({ dir, password: 'a "quoted" 密码 @/' }));
    await expect(redisCall(`redis://127.0.0.1:${first.port}`, 'GET', 'a')).rejects.toThrow(/NOAUTH|closed/);
    expect(await redisCall(first.url, 'EVAL', "return redis.call('INCR', 'a')", '0')).toBe(1);
    expect(readFileSync(join(dir, 'redis.conf'), 'utf8')).toMatch(/appendfsync always[^]*noeviction/);

    process.kill(first.pid, 'SIGKILL');
    expect(await first.exited).toBe('SIGKILL');
    const second = await scratch.running(startRedis({ dir }));

    expect(second.url).toBe(first.url);
    expect(await redisCall(second.url, 'GET', 'a')).toBe('1');
  });

  it('replaces a server that was left on its folder, even a frozen one', async () => {
    const dir = scratch.folder();
    const first = await scratch.running(startRedis({ dir }));
    await redisCall(first.url, 'SET', 'a', '1');
    process.kill(first.pid, 'SIGSTOP');

    const second = await scratch.running(startRedis({ dir }));

    expect(await first.exited).toBe('exit 0');
    expect(await redisCall(second.url, 'GET', 'a')).toBe('1');
  });

  it('leaves alone a stranger that has the stored pid', async () => {
    const dir = scratch.folder();
    await (await startRedis({ dir })).stop();
    const stranger = spawn('sleep', ['60']);
    scratch.defer(() => stranger.kill());
    const record = join(dir, 'server.json');
    writeFileSync(record, JSON.stringify({ ...JSON.parse(readFileSync(record, 'utf8')), pid: stranger.pid }));

    await scratch.running(startRedis({ dir }));

    expect(identify(stranger.pid!)).toBeDefined();
  });

  it('moves on when its last port is taken, and says why when a given one is', async () => {
    const dir = scratch.folder();
    const { port, stop } = await startRedis({ dir });
    await stop();
    const squatter = createServer();
    await new Promise<void>((resolve) => squatter.listen(port, '127.0.0.1', resolve));
    scratch.defer(() => squatter.close());

    await expect(startRedis({ dir, port })).rejects.toThrow(/did not start[^]*already in use/);
    expect((await scratch.running(startRedis({ dir }))).port).not.toBe(port);
  });
});

describe('a private MySQL', () => {
  it('starts over half a first start, in an awkward path, and has every commit after kill -9', async () => {
    const dir = join(scratch.folder(), `秒杀 it's ${'long'.repeat(30)}`);
    mkdirSync(join(dir, 'unfinished-abc/data'), { recursive: true });
    writeFileSync(join(dir, 'unfinished-abc/data/ibdata1'), 'half');

    const first = await scratch.running(startMysql({ dir, password: `it's \\ "odd"` }));
    await sql(first.url, 'CREATE DATABASE other; CREATE TABLE other.t (n INT); INSERT INTO other.t VALUES (7)');
    expect(await sql(first.url, "SELECT host FROM mysql.user WHERE user IN ('root', '')")).toEqual([]);
    process.kill(first.pid, 'SIGKILL');
    await first.exited;
    const second = await scratch.running(startMysql({ dir }));

    expect(second.url).toBe(first.url);
    expect(await sql(second.url, 'SELECT n, @@innodb_flush_log_at_trx_commit AS sync FROM other.t')).toEqual([
      { n: 7, sync: 1 },
    ]);
    expect(readdirSync(dir)).not.toContain('unfinished-abc');
  });
});

describe('the embedded default', () => {
  // Never connected to. Naming a MySQL keeps these tests to the server that starts at once.
  const DATABASE_URL = 'mysql://user:password@mysql.invalid/shop';
  const settingsWith = (more = {}) => new Settings({ DATA_DIR: join(scratch.folder(), 'data'), DATABASE_URL, ...more });

  it('does nothing when both servers are named', async () => {
    const settings = settingsWith({ REDIS_URL: 'redis://redis.invalid' });

    expect((await startEmbedded(settings, quiet)).environment).toEqual({});
    expect(() => statSync(settings.dataDir)).toThrow('ENOENT');
  });

  it('starts only what is missing, and keeps its secrets private and the same', async () => {
    const settings = settingsWith();
    const first = await startEmbedded(settings, quiet);
    await first.stop();
    const { environment } = await scratch.running(startEmbedded(settings, quiet));

    expect(Object.keys(environment).sort()).toEqual(['ADMIN_TOKEN', 'JWT_SECRET', 'ORDER_ACK', 'REDIS_URL']);
    expect(new Settings(environment).orderAck).toBe('redis');
    expect(environment).toEqual(first.environment);
    expect(readStoredEnvironment(settings)).toEqual({ ...environment, REDIS_URL: undefined, ORDER_ACK: undefined });
    expect(statSync(join(settings.dataDir, 'secrets.json')).mode & 0o777).toBe(0o600);
    expect(statSync(settings.dataDir).mode & 0o777).toBe(0o700);
  });

  it('adds no secret in place of one that is set, nor beside a public key', async () => {
    const settings = settingsWith({ ADMIN_TOKEN: 'a'.repeat(32), JWT_PUBLIC_KEY: 'a key' });
    const { environment } = await scratch.running(startEmbedded(settings, quiet));

    expect(Object.keys(environment)).toEqual(['ORDER_ACK', 'REDIS_URL']);
  });

  it('lets exactly one of several starts have the folder', async () => {
    const settings = settingsWith();

    const starts = await Promise.allSettled([1, 2, 3].map(() => scratch.running(startEmbedded(settings, quiet))));

    const refusals = starts.flatMap((start) => (start.status === 'rejected' ? [start.reason.message] : []));
    expect(refusals).toEqual([1, 2].map(() => expect.stringContaining(`already serving from ${settings.dataDir}`)));
  });

  it('reports a server that ends by itself', async () => {
    const { environment, failed } = await scratch.running(startEmbedded(settingsWith(), quiet));

    await redisCall(environment.REDIS_URL!, 'SHUTDOWN').catch(quiet);

    expect((await failed).message).toMatch(/The embedded Redis ended.*server\.log/);
  });

  it('lends a running server to a short command, and runs it for one otherwise', async () => {
    const settings = settingsWith();
    await expect(attachEmbedded(settings, quiet)).rejects.toThrow('holds no embedded Redis');
    const service = await scratch.running(startEmbedded(settings, quiet));

    const borrowed = await attachEmbedded(settings, quiet);
    await borrowed.stop();
    expect(borrowed.environment).toEqual(service.environment);
    await redisCall(service.environment.REDIS_URL!, 'SET', 'a', '1');
    await service.stop();

    const own = await scratch.running(attachEmbedded(settings, quiet));
    expect(await redisCall(own.environment.REDIS_URL!, 'GET', 'a')).toBe('1');
    await own.stop();
    await expect(redisCall(own.environment.REDIS_URL!, 'GET', 'a')).rejects.toThrow();
  });
});
