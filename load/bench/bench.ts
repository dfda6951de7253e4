import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Server, startMysql, startRedis } from '../../src/embedded/index.js';
import { Admin } from '../support/admin.js';
import type { Buyers } from '../support/buyers.js';
import { formatNumber } from '../support/figures.js';
import { type HttpServer, PROJECT_DIR, startBaseline, startService, type Variables } from '../support/processes.js';
import { Stores } from '../support/stores.js';
import { say } from '../support/target.js';
import { until } from '../support/until.js';
import type { Workspace } from '../support/workspace.js';
import { cpuSeconds } from './process-usage.js';
import type { Report, Sample } from './report.js';
import type { Load, Wrk, WrkResult } from './wrk.js';

/** The default export of each file in load/bench/measures. */
export interface Measure {
  summary: string;
  /** Runs only when `--only` names it. */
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
  wrk: Wrk;
  report: Report;
}

export interface Contender extends HttpServer {
  admin: Admin;
  database: string;
  /** Whether MySQL has caught up with a sale that has taken this many orders. Missing if nothing is stored. */
  hasStored?: (saleId: string, orders: number) => Promise<boolean>;
}

export type Limits = Omit<Load, 'url' | 'saleId'>;

/** A run of a given length, which `interleave` repeats. */
export type Trial = (seconds: number) => Promise<Sample>;

const AMPLE_STOCK = 10_000_000;
const WARM_UP_SECONDS = 1.5;
const BASELINE_POLL_MS = 100;

/** What a measure works with. Each gets a new Redis and MySQL, so that none pays for another's data. */
export class Bench {
  private started = 0;
  private readonly settingsByDatabase = new Map<string, Variables>();

  private constructor(
    readonly session: Session,
    readonly stores: Stores,
    private readonly name: string,
    readonly workspace: Workspace,
    private readonly redis: Server,
    private readonly mysql: Server,
  ) {}

  static async open(session: Session, name: string, workspace: Workspace): Promise<Bench> {
    const redis = await startRedis({ dir: join(workspace.dir, 'redis') });
    workspace.defer(redis.stop);
    const mysql = await startMysql({ dir: join(workspace.dir, 'mysql') });
    workspace.defer(mysql.stop);
    return new Bench(session, await Stores.connect(workspace, redis.url, mysql.url), name, workspace, redis, mysql);
  }

  get report(): Report {
    return this.session.report;
  }

  /** The built product, on its defaults but for the settings given. Its Redis prefix is the name of its database. */
  async startProduct(settings: Variables = {}): Promise<Contender> {
    const { database, env } = await this.newDatabase();
    const { profileDir } = this.session;
    const profileName = [this.name, ...Object.entries(settings).flat()].join('-');
    const nodeArgs = profileDir
      ? ['--cpu-prof', `--cpu-prof-dir=${profileDir}`, `--cpu-prof-name=${profileName}.cpuprofile`]
      : [];
    this.settingsByDatabase.set(database, { ...env, REDIS_PREFIX: database, ...settings });
    return this.startInstance(database, nodeArgs);
  }

  /** The last release, on its defaults. */
  async startRelease(): Promise<Contender> {
    const releaseDir = execFileSync(process.execPath, [join(PROJECT_DIR, 'scripts/release.js')], { encoding: 'utf8' });
    const { database, env } = await this.newDatabase();
    this.settingsByDatabase.set(database, { ...env, REDIS_PREFIX: database });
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
    return { ...server, admin, database, hasStored: async (saleId) => (await admin.stock(saleId)).unpersisted === 0 };
  }

  async startBaseline(name: 'ceiling' | 'textbook' | 'row-lock'): Promise<Contender> {
    const { database, env } = await this.newDatabase();
    const server = await startBaseline(this.workspace, name, env);
    const hasStored = async (saleId: string, orders: number): Promise<boolean> => {
      if ((await this.countRows(database, saleId)) >= orders) return true;
      // Counting is costly, and must not slow what it times.
      await sleep(BASELINE_POLL_MS);
      return false;
    };
    const admin = new Admin(server.url, this.session.secrets.ADMIN_TOKEN);
    return { ...server, admin, database, hasStored: name === 'ceiling' ? undefined : hasStored };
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

  openAmpleSale({ admin }: Contender, fields: object = {}): Promise<string> {
    return admin.openSale({ stock: AMPLE_STOCK, ...fields });
  }

  /** A trial in which every buyer wins, in a new sale each time. */
  selling(contender: Contender, limits: Limits = {}): Trial {
    return async (seconds) => this.sample(contender, await this.openAmpleSale(contender), 201, { seconds, ...limits });
  }

  /** Orders a second, from one run after a warm-up. */
  async peakRate(contender: Contender): Promise<number> {
    const trial = this.selling(contender);
    await trial(WARM_UP_SECONDS);
    return (await trial(this.session.seconds)).perSecond;
  }

  /**
   * One run of wrk, whose rate counts only replies of the given status. A 503 is the one other reply allowed.
   * Orders are followed until MySQL has them, and then counted there.
   */
  async sample(contender: Contender, saleId: string, status: number, limits: Limits): Promise<Sample> {
    const load = { url: contender.url, saleId, ...limits };
    const hasStored = status === 201 ? contender.hasStored : undefined;
    await this.session.wrk.prepare(load);
    const rowsBefore = hasStored ? await this.countRows(contender.database, saleId) : 0;
    const pids = [contender.pid, this.redis.pid, this.mysql.pid];
    const cpuBefore = pids.map(cpuSeconds);

    const result = await this.session.wrk.run(load);
    const { good, shed } = this.countReplies(result, status);
    if (hasStored) await until('MySQL has every order', () => hasStored(saleId, rowsBefore + good));
    const backlogSeconds = hasStored ? (performance.now() - result.lastReplyAtMs) / 1000 : NaN;
    const [serverCpuUs = NaN, redisCpuUs = NaN, mysqlCpuUs = NaN] = pids.map(
      (pid, index) => ((cpuSeconds(pid) - (cpuBefore[index] ?? NaN)) * 1e6) / good,
    );

    if (hasStored) {
      const rows = (await this.countRows(contender.database, saleId)) - rowsBefore;
      if (rows < good || rows > good + shed) throw new Error(`${good} orders were accepted, but MySQL has ${rows}`);
    }
    return {
      perSecond: good / result.seconds,
      p50Ms: result.p50Ms,
      p99Ms: result.p99Ms,
      storedPerSecond: good / (result.seconds + backlogSeconds),
      backlogSeconds,
      serverCpuUs,
      redisCpuUs,
      mysqlCpuUs,
      wrkCpuUs: (result.cpuSeconds * 1e6) / result.sent,
    };
  }

  /** Throws unless each request got the given status or a 503, and some got the first. */
  countReplies(result: WrkResult, status: number): { good: number; shed: number } {
    const [good = 0, shed = 0] = [result.statuses[status], result.statuses[503]];
    if (good === 0 || good + shed !== result.sent) {
      throw new Error(
        `Wanted ${status} for each of ${result.sent} requests, but got ${JSON.stringify(result.statuses)}`,
      );
    }
    if (shed > 0) this.report.note(`${this.name}: ${shed} of ${result.sent} requests got 503 and are not counted.`);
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
