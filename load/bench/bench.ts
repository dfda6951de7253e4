import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Server, startMysql, startRedis } from '../../src/embedded/index.js';
import { Admin } from '../support/admin.js';
import type { Buyers } from '../support/buyers.js';
import { formatNumber, median } from '../support/figures.js';
import { type HttpServer, PROJECT_DIR, startBaseline, startService, type Variables } from '../support/processes.js';
import { Stores } from '../support/stores.js';
import { say } from '../support/target.js';
import { until } from '../support/until.js';
import type { Workspace } from '../support/workspace.js';
import type { Crowd, CrowdResult, Load } from './crowd.js';
import { startNginx } from './nginx.js';
import { cpuSeconds } from './process-usage.js';
import { brief, type Report, type Sample } from './report.js';
import { purchases } from './requests.js';
import { behindSlowLink } from './slow-link.js';

/** The default export of each file in load/bench/measures. */
export interface Measure {
  summary: string;
  /** Left out of the default run, which takes a quarter of an hour as it is. */
  onRequest?: boolean;
  run: (bench: Bench) => Promise<void>;
}

export interface Session {
  rounds: number;
  seconds: number;
  /** Where the product's CPU profiles go, if they are wanted. */
  profileDir?: string;
  secrets: { ADMIN_TOKEN: string; JWT_SECRET: string };
  buyers: Buyers;
  crowd: Crowd;
  /** An empty data folder for MySQL, which is quicker to copy than to make. */
  mysqlTemplate: string;
  report: Report;
}

export interface Contender extends HttpServer {
  admin: Admin;
  database: string;
  /** The orders that it keeps of a sale. Missing if it keeps none. */
  countOrders?: (saleId: string) => Promise<number>;
  /** Whether MySQL has caught up with a sale that has taken this many orders. Missing if it does not use MySQL. */
  hasStored?: (saleId: string, orders: number) => Promise<boolean>;
}

export interface Drive extends Omit<Load, 'url'> {
  /** Starts at the same moment as the load. */
  beside?: () => Promise<unknown>;
  /** Waits until MySQL has what the good replies told of. The work until then is part of their cost. */
  stored?: (good: number) => Promise<void>;
  /** Throws unless the stores agree with the replies. */
  check?: (result: CrowdResult) => Promise<void>;
}

export type Limits = Partial<Drive>;

export type CpuPerRequest = Pick<Sample, 'serverCpuUs' | 'redisCpuUs' | 'mysqlCpuUs'>;

/** A run of a given length, which `interleave` repeats. */
export type Trial = (seconds: number) => Promise<Sample>;

const AMPLE_STOCK = 10_000_000;
const WARM_UP_SECONDS = 1.5;
const UNPAID = '"status":"pending_payment"';
const BASELINE_POLL_MS = 100;

/** What a measure works with. Each gets a new Redis and MySQL, so that none pays for another's data. */
export class Bench {
  private started = 0;
  private readonly settingsByDatabase = new Map<string, Variables>();

  private constructor(
    readonly session: Session,
    readonly stores: Stores,
    readonly name: string,
    readonly workspace: Workspace,
    private readonly redis: Server,
    private readonly mysql: Server,
  ) {}

  static async open(session: Session, name: string, workspace: Workspace): Promise<Bench> {
    const redis = await startRedis({ dir: join(workspace.dir, 'redis') });
    workspace.defer(redis.stop);
    cpSync(session.mysqlTemplate, join(workspace.dir, 'mysql/data'), { recursive: true });
    const mysql = await startMysql({ dir: join(workspace.dir, 'mysql') });
    workspace.defer(mysql.stop);
    return new Bench(session, await Stores.connect(workspace, redis.url, mysql.url), name, workspace, redis, mysql);
  }

  get report(): Report {
    return this.session.report;
  }

  /** The built product, on its defaults but for the settings given. Its Redis prefix is the name of its database. */
  async startProduct(settings: Variables = {}, { isMysqlFar = false } = {}): Promise<Contender> {
    const { database, env } = await this.newDatabase();
    if (isMysqlFar) env.DATABASE_URL = await behindSlowLink(this.workspace, env.DATABASE_URL!);
    const { profileDir } = this.session;
    const profileName = `${this.name}-${database}`;
    const nodeArgs = profileDir
      ? ['--cpu-prof', `--cpu-prof-dir=${profileDir}`, `--cpu-prof-name=${profileName}.cpuprofile`]
      : [];
    this.settingsByDatabase.set(database, { ...env, REDIS_PREFIX: database, ...settings });
    return this.startInstance(database, nodeArgs);
  }

  /** What a command needs to work on the product's stores. */
  settingsOf({ database }: Contender): Variables {
    return this.settingsByDatabase.get(database) ?? {};
  }

  /** The last release. */
  async startRelease(settings: Variables = {}): Promise<Contender> {
    const releaseDir = execFileSync(process.execPath, [join(PROJECT_DIR, 'scripts/release.js')], { encoding: 'utf8' });
    const { database, env } = await this.newDatabase();
    this.settingsByDatabase.set(database, { ...env, REDIS_PREFIX: database, ...settings });
    return this.startInstance(database, [], releaseDir.trim());
  }

  /** An instance of the product that `startProduct` set up on this database. */
  async startInstance(database: string, nodeArgs: string[] = [], projectDir?: string): Promise<Contender> {
    const server = await startService(
      this.workspace,
      this.settingsByDatabase.get(database) ?? {},
      nodeArgs,
      projectDir,
    );
    const admin = new Admin(server.url, this.session.secrets.ADMIN_TOKEN);
    return {
      ...server,
      admin,
      database,
      countOrders: (saleId) => this.countRows(database, saleId),
      hasStored: async (saleId) => (await admin.stock(saleId)).unpersisted === 0,
    };
  }

  async startBaseline(name: 'fastify' | 'textbook' | 'row-lock'): Promise<Contender> {
    const { database, env } = await this.newDatabase();
    const server = await startBaseline(this.workspace, name, env);
    const countOrders = (saleId: string): Promise<number> => this.countRows(database, saleId);
    const hasStored = async (saleId: string, orders: number): Promise<boolean> => {
      if ((await countOrders(saleId)) >= orders) return true;
      // Counting is costly, and must not slow what it times.
      await sleep(BASELINE_POLL_MS);
      return false;
    };
    const admin = new Admin(server.url, this.session.secrets.ADMIN_TOKEN);
    return { ...server, admin, database, ...(name !== 'fastify' && { countOrders, hasStored }) };
  }

  async startNginx(): Promise<Contender> {
    const server = await startNginx(this.workspace, { ...this.session.secrets, REDIS_URL: this.redis.url });
    const countOrders = (saleId: string): Promise<number> =>
      this.stores.redisMasters[0]!.xlen(`nginx:outbox:${saleId}`);
    return { ...server, admin: new Admin(server.url, ''), database: '', countOrders };
  }

  /** Warms each trial up, runs them in turn for every round, reports them under their names and gives the medians. */
  async interleave<Name extends string>(trials: Record<Name, Trial>): Promise<Record<Name, Sample>> {
    const runs = (Object.entries(trials) as [Name, Trial][]).map(([name, trial]) => ({
      name,
      trial,
      samples: [] as Sample[],
    }));
    for (const { trial } of runs) await trial(WARM_UP_SECONDS);
    for (let round = 1; round <= this.session.rounds; round++) {
      for (const { name, trial, samples } of runs) {
        const sample = await trial(this.session.seconds);
        samples.push(sample);
        say(`  round ${round}, ${name}: ${formatNumber(sample.perSecond)} a second`);
      }
    }
    const medians = runs.map(({ name, samples }) => [name, this.report.addSeries(`${this.name}: ${name}`, samples)]);
    return Object.fromEntries(medians) as Record<Name, Sample>;
  }

  /** Runs a trial once for every round, and gives the median of each of its figures. */
  async repeat<Name extends string>(trial: () => Promise<Record<Name, number>>): Promise<Record<Name, number>> {
    const runs: Record<Name, number>[] = [];
    for (let round = 1; round <= this.session.rounds; round++) {
      const run = await trial();
      runs.push(run);
      const figures = Object.entries<number>(run).map(([name, value]) => `${name} ${brief(value)}`);
      say(`  round ${round}: ${figures.join(', ')}`);
    }
    const names = Object.keys(runs[0]!) as Name[];
    const medians = names.map((name) => [name, median(runs.map((run) => run[name]))]);
    return Object.fromEntries(medians) as Record<Name, number>;
  }

  openAmpleSale({ admin }: Contender, fields: object = {}): Promise<string> {
    return admin.openSale({ stock: AMPLE_STOCK, ...fields });
  }

  /** A run in which every buyer wins, in a new sale. */
  async sell(contender: Contender, limits: Limits): Promise<Sample> {
    return this.sample(contender, await this.openAmpleSale(contender), 201, limits);
  }

  selling(contender: Contender, limits: Limits = {}): Trial {
    return (seconds) => this.sell(contender, { seconds, ...limits });
  }

  /** Orders a second, from one run after a warm-up. */
  async peakRate(contender: Contender): Promise<number> {
    const trial = this.selling(contender);
    await trial(WARM_UP_SECONDS);
    return (await trial(this.session.seconds)).perSecond;
  }

  /** Purchases that are all to become orders. */
  buying({ url }: Contender, saleId: string): Load {
    return { url, requests: purchases(saleId), status: 201, text: UNPAID };
  }

  /** One run of purchases. Orders are followed until MySQL has them, and then counted where they are kept. */
  async sample(contender: Contender, saleId: string, status: number, limits: Limits): Promise<Sample> {
    const load = { requests: purchases(saleId), status, text: status === 201 ? UNPAID : '"code":', ...limits };
    const { countOrders, hasStored } = contender;
    if (status !== 201 || !countOrders) return this.drive(contender, load);

    const before = await countOrders(saleId);
    return this.drive(contender, {
      ...load,
      stored: hasStored && ((good) => until('MySQL has every order', () => hasStored(saleId, before + good))),
      check: async ({ good, shed }) => {
        const kept = (await countOrders(saleId)) - before;
        if (kept < good || kept > good + shed) throw new Error(`${good} orders were accepted, but ${kept} are kept`);
      },
    });
  }

  /** One run of any requests, whose rate counts only the good replies. A 503 is the one other reply allowed. */
  async drive(contender: Contender, { beside, stored, check, ...load }: Drive): Promise<Sample> {
    const crowd = await this.session.crowd.connect({ url: contender.url, ...load });
    const cpuSpentOn = this.meterCpu(contender);
    const [result] = await Promise.all([crowd.start(), beside?.()]);
    const { good } = this.countReplies(result);
    await stored?.(good);
    const backlogSeconds = stored ? (performance.now() - result.endedAtMs) / 1000 : NaN;
    const cpu = cpuSpentOn(good);
    await check?.(result);
    return {
      perSecond: good / result.seconds,
      p50Ms: result.p50Ms,
      p99Ms: result.p99Ms,
      storedPerSecond: good / (result.seconds + backlogSeconds),
      backlogSeconds,
      ...cpu,
      generatorCpuUs: (result.cpuSeconds * 1e6) / result.sent,
    };
  }

  /** Call the result with the number of requests served since. */
  meterCpu({ pid }: Contender): (requests: number) => CpuPerRequest {
    const meter = (each: number): ((requests: number) => number) => {
      const before = cpuSeconds(each);
      return (requests) => ((cpuSeconds(each) - before) * 1e6) / requests;
    };
    const [server, redis, mysql] = [meter(pid), meter(this.redis.pid), meter(this.mysql.pid)];
    return (requests) => ({ serverCpuUs: server(requests), redisCpuUs: redis(requests), mysqlCpuUs: mysql(requests) });
  }

  /** Throws unless each request got a good reply or a 503, and some got the first. */
  countReplies(result: CrowdResult): { good: number; shed: number } {
    const { sent, good, shed, wrong, dropped, abandoned } = result;
    if (good === 0 || good + shed !== sent) {
      const counts = `${good} good replies, ${shed} of 503, ${dropped + abandoned} missing and ${wrong} wrong`;
      throw new Error(`${sent} requests got ${counts}. ${result.firstWrongReply}`);
    }
    if (shed > 0) this.report.note(`${this.name}: ${shed} of ${sent} requests got 503 and are not counted.`);
    return { good, shed };
  }

  private async countRows(database: string, saleId: string): Promise<number> {
    const sql = `SELECT COUNT(*) AS count FROM ${database}.orders WHERE sale_id = ?`;
    return Number((await this.stores.query<{ count: string }>(sql, [saleId]))[0]?.count);
  }

  private async newDatabase(): Promise<{ database: string; env: Variables }> {
    const database = `bench${++this.started}`;
    await this.stores.query(`CREATE DATABASE ${database}`);
    const url = new URL(this.mysql.url);
    url.pathname = database;
    const { PATH, NODE_OPTIONS } = process.env;
    return {
      database,
      env: { PATH, NODE_OPTIONS, ...this.session.secrets, REDIS_URL: this.redis.url, DATABASE_URL: url.href },
    };
  }
}
