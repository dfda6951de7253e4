import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { Cluster, type Redis } from 'ioredis';
import mysql from 'mysql2/promise';
import { parseRedisUrl } from '../../src/config/redis-target.js';
import { startRedis } from '../../src/embedded/index.js';
import { createRedis } from '../../src/redis/connect.js';
import { Command, type CommandResult, type Env, Instance, type InstanceOptions } from './instance.js';
import { makeDataFolder, startLightMysql } from './light-servers.js';
import { OwnServer } from './own-server.js';
import { type BuildChoice, isRelease } from './release.js';
import { copySchemaTo, giveBackDatabase, type MigratedDatabase, takeDatabase } from './spare-databases.js';
import { ADMIN_TOKEN, JWT_SECRET, unique } from './tokens.js';
import { until } from './until.js';

export interface DeploymentOptions {
  /** How many to start, or the options of each. Default 1. */
  instances?: number | InstanceOptions[];
  /** Settings of every instance and command. `undefined` unsets one. `redis` follows a `REDIS_URL` given here. */
  env?: Env;
  /** A Redis of its own in place of the shared one: `true`, or the server's further arguments. */
  ownRedis?: boolean | string[];
  /** The same for MySQL, which takes a second to start. */
  ownMysql?: boolean | string[];
  /** Any other MySQL on which to make the fresh database. */
  mysqlUrl?: string;
  /** Leaves the migrations to the first instance, as with `instances: 0`, a release, or a `mysqlUrl`. */
  emptyDatabase?: boolean;
  /** Otherwise `close` fails if a script has hit a bug, also one that no request saw. */
  hasFaultyScripts?: boolean;
}

const LOG_LINES_SHOWN = 15;

/** Set by environment.js, which shows the logs of these when a test fails and closes those left open. */
export const openDeployments = (globalThis as { openDeployments?: Set<Deployment> }).openDeployments;

/** Real processes of the built service over a fresh database and a fresh Redis prefix. */
export class Deployment {
  readonly instances: Instance[] = [];
  readonly prefix = unique('test');
  database = this.prefix.replace('-', '_');
  /** The working folder of its processes. */
  dir!: string;
  /** The settings of its processes. A change counts from the next start. */
  env!: Env;
  redis!: Redis | Cluster;
  /** Present with `ownRedis`. */
  redisServer!: OwnServer;
  /** Present with `ownMysql`. */
  mysqlServer!: OwnServer;
  private borrowed?: MigratedDatabase;
  private pool?: mysql.Pool;
  private readonly commands: Command[] = [];

  constructor(private readonly options: DeploymentOptions = {}) {}

  async open(): Promise<this> {
    const { instances = 1, env, ownRedis, ownMysql, mysqlUrl, emptyDatabase } = this.options;
    openDeployments?.add(this);
    this.dir = makeDataFolder();
    const argsOf = (own: true | string[]) => (own === true ? [] : own);
    if (ownRedis) this.redisServer = await new OwnServer(startRedis, join(this.dir, 'redis'), argsOf(ownRedis)).start();
    if (ownMysql)
      this.mysqlServer = await new OwnServer(startLightMysql, join(this.dir, 'mysql'), argsOf(ownMysql)).start();

    const redisUrl = env?.REDIS_URL ?? this.redisServer?.url ?? process.env.TEST_REDIS_URL!;
    const each = typeof instances === 'number' ? Array.from({ length: instances }, () => ({})) : instances;
    const isMigrated = !emptyDatabase && !mysqlUrl && each.length > 0 && !each.some(isRelease);
    if (isMigrated && !ownMysql) this.borrowed = await takeDatabase();
    const databaseUrl = await this.useDatabase(mysqlUrl ?? this.mysqlServer?.url ?? process.env.TEST_DATABASE_URL!);
    if (isMigrated && ownMysql) await copySchemaTo(databaseUrl);
    await this.connect(redisUrl, databaseUrl);

    this.env = {
      PORT: '0',
      REDIS_URL: redisUrl,
      REDIS_PREFIX: this.prefix,
      DATABASE_URL: databaseUrl,
      ADMIN_TOKEN,
      JWT_SECRET,
      RATE_LIMIT_BUYER: '0',
      // A busy machine can stall a process, which must not keep a test's orders for minutes.
      EXPIRY_GRACE_SECONDS: '1',
      ...env,
    };
    await Promise.all(each.map((options) => this.addInstance(options)));
    return this;
  }

  async close(): Promise<void> {
    openDeployments?.delete(this);
    await Promise.all(this.commands.map((command) => command.stop('SIGKILL')));
    const { env, ownRedis, ownMysql, mysqlUrl } = this.options;
    try {
      // Only the shared servers are tidied: any other may be down by now.
      if (this.pool && !this.borrowed && !ownMysql && !mysqlUrl) await this.sql(`DROP DATABASE ${this.database}`);
      if (this.redis && !ownRedis && !env?.REDIS_URL) await this.deleteKeys(await this.keys());
    } finally {
      await Promise.all([this.redisServer?.kill(), this.mysqlServer?.kill()]);
      await this.disconnect();
      rmSync(this.dir, { recursive: true, force: true });
    }
    if (this.borrowed) giveBackDatabase(this.borrowed);
    this.borrowed = undefined;
    const [failure] = this.commands.flatMap(({ stderr }) => /.*"msg":"a script failed".*/.exec(stderr) ?? []);
    if (failure && !this.options.hasFaultyScripts) throw new Error(`A script failed: ${failure}`);
  }

  /** The address of the first instance that is running and serves the API. */
  get url(): string {
    const instance = this.instances.find(({ running, url, options }) => running && url && options.role !== 'worker');
    if (!instance) throw new Error('No instance serves the API');
    return instance.url;
  }

  /** More than one on a Cluster. */
  private get redisPrimaries(): Redis[] {
    return this.redis instanceof Cluster ? this.redis.nodes('master') : [this.redis];
  }

  /** The instance at this index, wrapping round, so that a loop can spread requests over all of them. */
  instance(index: number): Instance {
    return this.instances[index % this.instances.length]!;
  }

  addInstance(options: InstanceOptions = {}, waitFor?: { ready: boolean }): Promise<Instance> {
    const instance = new Instance((args, env) => this.spawn(args, env, options), options);
    this.instances.push(instance);
    return instance.start(waitFor);
  }

  /** Runs `flashsale <args>` with these settings, to its end. */
  cli(args: string[], env?: Env, build?: BuildChoice): Promise<CommandResult> {
    return this.spawn(args, env, build).exited;
  }

  /** Ids and binary columns come as text. */
  async sql(query: string, values?: unknown[]): Promise<any> {
    const [result] = await this.pool!.query(query, values);
    return result;
  }

  /** The Redis keys of one sale, or all of this deployment's. */
  async keys(sale?: { id: string }): Promise<string[]> {
    const pattern = sale ? `${this.prefix}:{${sale.id}}:*` : `*${this.prefix}*`;
    return (await Promise.all(this.redisPrimaries.map((server) => server.keys(pattern)))).flat();
  }

  /** Every command that Redis gets while `work` runs, from any client. */
  async redisCommandsDuring(work: () => Promise<void>): Promise<string[]> {
    const servers = this.redisPrimaries;
    const monitors = await Promise.all(servers.map((server) => server.monitor()));
    const seen: string[] = [];
    for (const monitor of monitors) monitor.on('monitor', (_time, args: string[]) => seen.push(args.join(' ')));
    try {
      await work();
      const end = unique('end');
      await Promise.all(servers.map((server) => server.echo(end)));
      await until(() => seen.filter((command) => command === `echo ${end}`).length === servers.length);
      return seen;
    } finally {
      for (const monitor of monitors) monitor.disconnect();
    }
  }

  /** The keys of each hash tag vanish in one step. */
  async deleteKeys(keys: string[]): Promise<void> {
    const groups = new Map<string, string[]>();
    for (const key of keys) {
      const tag = /\{.+?\}/.exec(key)?.[0] ?? key;
      groups.set(tag, [...(groups.get(tag) ?? []), key]);
    }
    await Promise.all([...groups.values()].map((group) => this.redis.unlink(group)));
  }

  recentLogs(): string | Promise<string> {
    const tails = this.commands.map(({ args, child, stderr }) => {
      const lines = stderr.trimEnd().split('\n').slice(-LOG_LINES_SHOWN);
      return [`--- flashsale ${args.join(' ')} (pid ${child.pid})`, ...lines].join('\n');
    });
    return tails.slice(-4).join('\n');
  }

  protected async connect(redisUrl: string, databaseUrl: string): Promise<void> {
    this.pool = mysql.createPool({
      uri: databaseUrl,
      connectionLimit: 4,
      timezone: 'Z',
      supportBigNumbers: true,
      typeCast: (field, next) => {
        if (field.type === 'LONGLONG' && field.name.endsWith('id')) return field.string();
        const value = next();
        return Buffer.isBuffer(value) ? value.toString() : value;
      },
    });
    this.redis = createRedis(parseRedisUrl(redisUrl));
    // Tests kill servers on purpose, and a command that fails still throws.
    this.redis.on('error', () => {});
    await this.redis.connect();
  }

  protected async disconnect(): Promise<void> {
    this.redis?.disconnect();
    await this.pool?.end().catch(() => {});
  }

  private spawn(args: string[], env?: Env, build?: BuildChoice): Command {
    const command = new Command(args, { ...this.env, ...env }, this.dir, build);
    this.commands.push(command);
    return command;
  }

  private async useDatabase(serverUrl: string): Promise<string> {
    if (this.borrowed) {
      this.database = this.borrowed.name;
    } else {
      const connection = await mysql.createConnection(serverUrl);
      await connection.query(`CREATE DATABASE ${this.database}`).finally(() => connection.end());
    }
    const url = new URL(serverUrl);
    url.pathname = this.database;
    return url.href;
  }
}
