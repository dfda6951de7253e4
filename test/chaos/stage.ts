import mysql from 'mysql2/promise';
import type { Instance, InstanceOptions } from '../support/instance.js';
import { Shop } from '../support/shop.js';
import { unique } from '../support/tokens.js';
import { until } from '../support/until.js';

export const ACK_SETTINGS = ['redis', 'mysql'] as const;

export type Ack = (typeof ACK_SETTINGS)[number];

const BOOT_TIMEOUT_MS = 300_000;

export interface Cast {
  /** Each setting gets one instance for each of these. */
  redisUrls: string[];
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
  private readonly booting = new Set<Instance>();
  private isClosed = false;

  constructor(
    private readonly cast: Cast,
    mysqlUrl: string,
  ) {
    const env = { REDIS_URL: cast.redisUrls[0], EXPIRY_GRACE_SECONDS: '1' };
    this.shop = new Shop({ instances: 0, mysqlUrl, env });
  }

  async open(): Promise<void> {
    await this.shop.open();
    const { redisUrls, workers } = this.cast;
    const role = workers > 0 ? 'api' : 'all';
    // Not all at once, since a boot keeps a core busy.
    const startApis = async (ack: Ack) => {
      for (const REDIS_URL of redisUrls) await this.add(this.apis[ack], { role, env: { ORDER_ACK: ack, REDIS_URL } });
    };
    const startWorkers = async () => {
      while (this.workers.length < workers) await this.add(this.workers, { role: 'worker' });
    };
    await Promise.all([startWorkers(), ...ACK_SETTINGS.map(startApis)]);
  }

  async close(): Promise<void> {
    if (this.isClosed) return;
    this.isClosed = true;
    await this.shop.close();
  }

  /** Kills with -9, and starts again as a supervisor would. The boot is not waited for, so later faults may hit it. */
  async crash(instance: Instance): Promise<void> {
    await instance.kill();
    if (this.booting.has(instance)) return;
    this.booting.add(instance);
    void (async () => {
      while (!this.isClosed && !isUp(instance)) await instance.start({ ready: false }).catch(() => instance.kill());
      this.booting.delete(instance);
    })();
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

  /** Each has a MySQL login of its own, by which `waitingAt` knows it. */
  private async add(group: Instance[], { role, env }: InstanceOptions): Promise<void> {
    const url = new URL(this.shop.env.DATABASE_URL!);
    url.username = unique('login');
    await this.shop.sql(`CREATE USER ?@'127.0.0.1' IDENTIFIED BY ?`, [url.username, decodeURIComponent(url.password)]);
    await this.shop.sql(`GRANT ALL ON ${this.shop.database}.* TO ?@'127.0.0.1'`, [url.username]);
    const instance = await this.shop.addInstance({ role, env: { ...env, DATABASE_URL: url.href } });
    this.instancesByLogin.set(url.username, instance);
    group.push(instance);
  }
}
