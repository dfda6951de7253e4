import { join } from 'node:path';
import { until } from '../support/until.js';
import { REDIS_PASSWORD, RedisNode, REPLICATION_ARGS, type Topology } from './redis-node.js';

const NAME = 'shop';
const FAR_SIDE_PASSWORD = 'password-of-the-far-side';
const QUORUM = 2;
const SETTLE_TIMEOUT_MS = 60_000;

/** A primary, a replica and three Sentinels. */
export class SentinelSet implements Topology {
  private readonly nodes: RedisNode[];
  private readonly sentinels: RedisNode[];

  constructor(
    dir: string,
    private readonly downAfterMs: number,
  ) {
    this.nodes = [0, 1].map((n) => new RedisNode(join(dir, `node-${n}`), REPLICATION_ARGS));
    this.sentinels = [0, 1, 2].map((n) => new RedisNode(join(dir, `sentinel-${n}`), ['--sentinel']));
  }

  get url(): string {
    return this.urlWith(REDIS_PASSWORD);
  }

  /** The same set, for the instances that `cutOffFarSide` parts from the Sentinels. */
  get farSideUrl(): string {
    return this.urlWith(FAR_SIDE_PASSWORD);
  }

  async start(): Promise<this> {
    await Promise.all([...this.nodes, ...this.sentinels].map((node) => node.start()));
    const [primary, replica] = this.nodes as [RedisNode, RedisNode];
    await replica.call('REPLICAOF', '127.0.0.1', primary.port);
    await until(() => replica.isInSync(), SETTLE_TIMEOUT_MS);
    // By default a Sentinel looks every 10 s, and does nothing for 30 s after the machine has stalled it.
    await this.tellSentinels('SENTINEL', 'DEBUG', 'INFO-PERIOD', 1000, 'PUBLISH-PERIOD', 500, 'TILT-PERIOD', 1000);
    await this.tellSentinels('SENTINEL', 'MONITOR', NAME, '127.0.0.1', primary.port, QUORUM);
    await this.tellSentinels(
      'SENTINEL',
      'SET',
      NAME,
      'auth-user',
      'sentinel',
      'auth-pass',
      REDIS_PASSWORD,
      'down-after-milliseconds',
      this.downAfterMs,
      'failover-timeout',
      3 * this.downAfterMs,
    );
    await this.rejoinFarSide();
    await this.untilSettled();
    return this;
  }

  /** Waits until a failover could start: the Sentinels agree, and know each other and a replica that is in sync. */
  untilSettled(): Promise<{ primary: RedisNode; replica: RedisNode }> {
    return until(async () => {
      const primary = await this.agreedPrimary();
      const replica = this.nodes.find((node) => node !== primary)!;
      if (!primary || !(await replica.isInSync())) return null;
      const replicaLists = await this.tellSentinels('SENTINEL', 'REPLICAS', NAME);
      const peerLists = await this.tellSentinels('SENTINEL', 'SENTINELS', NAME);
      const isSound = ([fields = []]: string[][]) =>
        fieldOf(fields, 'flags') === 'slave' && fieldOf(fields, 'master-link-status') === 'ok';
      return replicaLists.every(isSound) && peerLists.every((peers) => peers.length === 2)
        ? { primary, replica }
        : null;
    }, SETTLE_TIMEOUT_MS);
  }

  async untilPrimaryIs(node: RedisNode): Promise<void> {
    await until(async () => (await this.agreedPrimary()) === node, SETTLE_TIMEOUT_MS);
  }

  /** Those who use `farSideUrl` can no longer ask a Sentinel, nor hear from one. */
  async cutOffFarSide(): Promise<void> {
    await this.tellSentinels('ACL', 'SETUSER', 'default', `<${FAR_SIDE_PASSWORD}`);
    await this.tellSentinels('CLIENT', 'KILL', 'TYPE', 'pubsub');
  }

  async rejoinFarSide(): Promise<void> {
    await this.tellSentinels('ACL', 'SETUSER', 'default', `>${FAR_SIDE_PASSWORD}`);
  }

  /** After a failover: makes the old primary, dead or cut off, the replica of the new one. */
  async mend(): Promise<void> {
    const primary = await until(() => this.agreedPrimary(), SETTLE_TIMEOUT_MS);
    const old = this.nodes.find((node) => node !== primary)!;
    if (!old.running) await old.start();
    await old.call('REPLICAOF', '127.0.0.1', primary.port);
    await Promise.all([old.rejoin('replica'), old.rejoin('sentinel')]);
    await this.untilSettled();
  }

  async kill(): Promise<void> {
    await Promise.all([...this.sentinels, ...this.nodes].map((node) => node.kill()));
  }

  private async agreedPrimary(): Promise<RedisNode | undefined> {
    const addresses = await this.tellSentinels('SENTINEL', 'GET-MASTER-ADDR-BY-NAME', NAME);
    return this.nodes.find((node) => addresses.every(([, port]) => Number(port) === node.port));
  }

  private tellSentinels(...words: (string | number)[]): Promise<any[]> {
    return Promise.all(this.sentinels.map((sentinel) => sentinel.call(String(words[0]), ...words.slice(1))));
  }

  private urlWith(sentinelPassword: string): string {
    const hosts = this.sentinels.map(({ address }) => address).join(',');
    return `redis+sentinel://:${REDIS_PASSWORD}@${hosts}/${NAME}?sentinelPassword=${sentinelPassword}`;
  }
}

function fieldOf(fields: string[], name: string): string | undefined {
  return fields[fields.indexOf(name) + 1];
}
