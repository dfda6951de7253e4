import mysql from 'mysql2/promise';
import { findFreePort } from '../../src/embedded/free-port.js';
import type { CommandResult, Instance } from '../support/instance.js';
import { Nginx } from '../support/nginx.js';
import { endFrozenMinute } from '../support/pulse.js';
import { Shop } from '../support/shop.js';
import { unique } from '../support/tokens.js';
import { until } from '../support/until.js';
import { STRIPE_WEBHOOK_SECRET } from './stripe.js';

export const ACK_SETTINGS = ['redis', 'mysql'] as const;

export type Ack = (typeof ACK_SETTINGS)[number];

export const EXPIRY_GRACE_MS = 2000;

export const ROOM_SECRET = 'room-secret-of-the-chaos-runs-0123456789';

const BOOT_TIMEOUT_MS = 300_000;
// In place of the minute for which a killed process may be frozen, in which the next faults would meet no expiry.
const FROZEN_MS = 4000;

/** Where an instance finds its servers. */
interface Site {
  redisUrl: string;
  /** In place of the stage's own. */
  mysqlPort?: number;
}

export interface Cast {
  /** Each setting gets one instance for each of these. */
  sites: [Site, ...Site[]];
  /** With none, the instances do the background work themselves. */
  workers: number;
}

export function isUp({ running, url }: Instance): boolean {
  return running && url !== '';
}

/** The service's processes. Each `ORDER_ACK` has instances and sales of its own, so that one fault tests both. */
export class Stage {
  readonly shop: Shop;
  readonly apis: Record<Ack, Instance[]> = { redis: [], mysql: [] };
  readonly workers: Instance[] = [];
  private readonly instancesByLogin = new Map<string, Instance>();
  private readonly fronts = new Map<Ack, Nginx>();
  private readonly booting = new Set<Instance>();
  private isClosed = false;
  private forgetting?: NodeJS.Timeout;

  constructor(
    private readonly cast: Cast,
    mysqlUrl: string,
  ) {
    const env = { REDIS_URL: cast.sites[0].redisUrl, EXPIRY_GRACE_SECONDS: String(EXPIRY_GRACE_MS / 1000) };
    this.shop = new Shop({ instances: 0, mysqlUrl, env: { ...env, ROOM_SECRET, STRIPE_WEBHOOK_SECRET } });
  }

  async open(): Promise<void> {
    await this.shop.open();
    const { sites, workers } = this.cast;
    const role = workers > 0 ? 'api' : 'all';
    // Not all at once, since a boot keeps a core busy.
    const startApis = async (ack: Ack) => {
      for (const site of sites) this.apis[ack].push(await this.add(role, site, ack));
    };
    const startWorkers = async () => {
      while (this.workers.length < workers) this.workers.push(await this.add('worker', sites[0]));
    };
    await Promise.all([startWorkers(), ...ACK_SETTINGS.map(startApis)]);
    this.forgetting = setInterval(() => void endFrozenMinute(this.shop, FROZEN_MS).catch(() => {}), 500);
  }

  async close(): Promise<void> {
    if (this.isClosed) return;
    this.isClosed = true;
    clearInterval(this.forgetting);
    await Promise.all([this.shop.close(), ...[...this.fronts.values()].map((nginx) => nginx.stop())]);
  }

  /** The address of an nginx before this setting's instances, which must be up the first time. */
  async frontOf(ack: Ack): Promise<string> {
    if (!this.fronts.has(ack)) this.fronts.set(ack, await new Nginx().start(this.apis[ack]));
    return this.fronts.get(ack)!.url;
  }

  /** Stops it, and starts it again as a supervisor would. The boot is not waited for, so later faults may hit it. */
  async restart(instance: Instance, signal: NodeJS.Signals): Promise<CommandResult> {
    const result = await instance.stop(signal);
    if (this.booting.has(instance)) return result;
    this.booting.add(instance);
    void (async () => {
      while (!this.isClosed && !isUp(instance)) await instance.start({ ready: false }).catch(() => instance.kill());
      this.booting.delete(instance);
    })();
    return result;
  }

  async untilUp(instances: Instance[], count = instances.length): Promise<void> {
    await until(() => instances.filter(isUp).length >= count, BOOT_TIMEOUT_MS);
  }

  /** Waits until each setting has an instance and there is a worker. Fails if a process has died of itself. */
  async untilManned(): Promise<void> {
    const dead = this.shop.instances.find((instance) => !instance.running && !this.booting.has(instance));
    if (dead) throw new Error(`Process ${dead.pid} has exited: ${(await dead.kill()).stderr.slice(-1000)}`);
    for (const group of [...Object.values(this.apis), this.workers])
      await this.untilUp(group, Math.min(1, group.length));
  }

  /** Whoever reads the table waits until the result is called. */
  async lockTable(table: string): Promise<() => Promise<void>> {
    const connection = await mysql.createConnection(this.shop.env.DATABASE_URL!);
    await connection.query(`LOCK TABLES ${table} WRITE`);
    return () => connection.end();
  }

  /** The instances with a query like this that waits for a locked table. */
  async waitingAt(queryPattern: string): Promise<Instance[]> {
    const rows = await this.shop.sql(
      "SELECT user AS login FROM information_schema.processlist WHERE state LIKE 'Waiting for table%' AND info LIKE ?",
      [queryPattern],
    );
    return rows.map(({ login }: { login: string }) => this.instancesByLogin.get(login));
  }

  /** Each has a MySQL login of its own, by which `waitingAt` knows it, and ports that it keeps. */
  private async add(role: 'all' | 'api' | 'worker', { redisUrl, mysqlPort }: Site, ack?: Ack): Promise<Instance> {
    const url = new URL(this.shop.env.DATABASE_URL!);
    url.username = unique('login');
    if (mysqlPort) url.port = String(mysqlPort);
    await this.shop.sql(`CREATE USER ?@'127.0.0.1' IDENTIFIED BY ?`, [url.username, decodeURIComponent(url.password)]);
    await this.shop.sql(`GRANT ALL ON ${this.shop.database}.* TO ?@'127.0.0.1'`, [url.username]);
    // `mysql` is the default, and is tested as such.
    const ORDER_ACK = ack === 'redis' ? ack : undefined;
    const [PORT, ADMIN_PORT] = [String(await findFreePort()), String(await findFreePort())];
    const env = { PORT, ADMIN_PORT, ORDER_ACK, REDIS_URL: redisUrl, DATABASE_URL: url.href };
    const instance = await this.shop.addInstance({ role, env });
    this.instancesByLogin.set(url.username, instance);
    return instance;
  }
}
