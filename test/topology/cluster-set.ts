import { join } from 'node:path';
import { until } from '../support/until.js';
import { REDIS_PASSWORD, RedisNode, REPLICATION_ARGS, type Topology } from './redis-node.js';

const SHARDS = 3;
const SLOTS = 16_384;
const SETTLE_TIMEOUT_MS = 60_000;

/** A Redis Cluster of three shards, each a primary and a replica. */
export class ClusterSet implements Topology {
  private readonly shards: [RedisNode, RedisNode][];

  constructor(dir: string, nodeTimeoutMs: number) {
    const args = [
      ...REPLICATION_ARGS,
      '--cluster-enabled',
      'yes',
      '--cluster-node-timeout',
      String(nodeTimeoutMs),
      // A replica may take over however far it lags.
      '--cluster-replica-validity-factor',
      '0',
    ];
    const node = (name: string) => new RedisNode(join(dir, name), args);
    this.shards = Array.from({ length: SHARDS }, (_, n) => [node(`shard-${n}-a`), node(`shard-${n}-b`)]);
  }

  get url(): string {
    return `redis+cluster://:${REDIS_PASSWORD}@${this.nodes.map(({ address }) => address).join(',')}`;
  }

  get nodes(): RedisNode[] {
    return this.shards.flat();
  }

  async start(): Promise<this> {
    const { nodes } = this;
    await Promise.all(nodes.map((node) => node.start()));
    for (const [n, node] of nodes.entries()) await node.call('CLUSTER', 'SET-CONFIG-EPOCH', n + 1);
    for (const [n, [primary]] of this.shards.entries()) {
      await primary.call('CLUSTER', 'ADDSLOTSRANGE', firstSlotOf(n), firstSlotOf(n + 1) - 1);
    }
    for (const [n, node] of nodes.entries()) {
      for (const other of nodes.slice(n + 1)) await node.call('CLUSTER', 'MEET', '127.0.0.1', other.port);
    }
    for (const [primary, replica] of this.shards) {
      const id = await primary.call('CLUSTER', 'MYID');
      await until(() => replica.call('CLUSTER', 'REPLICATE', id), SETTLE_TIMEOUT_MS);
    }
    await this.untilSettled();
    return this;
  }

  /** The shard that holds the keys with this hash tag, from 0. */
  async shardOf(tag: string): Promise<number> {
    const slot = await this.nodes[0]!.call('CLUSTER', 'KEYSLOT', tag);
    return this.shards.findLastIndex((_, n) => firstSlotOf(n) <= slot);
  }

  /** Waits until every node knows each shard's primary, and a replica that is in sync. */
  untilSettled(): Promise<{ primary: RedisNode; replica: RedisNode }[]> {
    return until(async () => {
      for (const node of this.nodes) {
        const view: string = await node.call('CLUSTER', 'NODES');
        if (view.match(/slave /g)?.length !== SHARDS || /fail|handshake/.test(view)) return null;
        if (!(await node.call('CLUSTER', 'INFO')).includes('cluster_state:ok')) return null;
      }
      const roles = [];
      for (const [a, b] of this.shards) {
        const [primary, replica] = (await a.isPrimary()) ? [a, b] : [b, a];
        if (!(await replica.isInSync())) return null;
        roles.push({ primary, replica });
      }
      return roles;
    }, SETTLE_TIMEOUT_MS);
  }

  /** Starts the dead nodes, which come back as replicas. */
  async mend(): Promise<void> {
    await Promise.all(this.nodes.filter(({ running }) => !running).map((node) => node.start()));
    await this.untilSettled();
  }

  async kill(): Promise<void> {
    await Promise.all(this.nodes.map((node) => node.kill()));
  }
}

function firstSlotOf(shard: number): number {
  return Math.floor((shard * SLOTS) / SHARDS);
}
