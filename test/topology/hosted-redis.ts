import { join } from 'node:path';
import { until } from '../support/until.js';
import { REDIS_PASSWORD, RedisNode, REPLICATION_ARGS, type Topology } from './redis-node.js';
import { RedisProxy } from './redis-proxy.js';

const TENANT = ['--user', 'tenant', 'on', `>${REDIS_PASSWORD}`, '~*', '&*', '+@all', '-info', '-config'];

/** A primary and a replica behind a proxy that keeps its connections, with a login that is denied `INFO`. */
export class HostedRedis implements Topology {
  private primary: RedisNode;
  private replica: RedisNode;
  private readonly proxy = new RedisProxy();

  constructor(dir: string) {
    this.primary = new RedisNode(join(dir, 'node-0'), [...TENANT, ...REPLICATION_ARGS]);
    this.replica = new RedisNode(join(dir, 'node-1'), [...TENANT, ...REPLICATION_ARGS]);
  }

  get url(): string {
    return `redis://tenant:${REDIS_PASSWORD}@127.0.0.1:${this.proxy.port}`;
  }

  async start(): Promise<void> {
    await Promise.all([this.primary.start(), this.replica.start()]);
    await this.proxy.start(this.primary.port);
    await this.attachReplica();
  }

  async attachReplica(): Promise<void> {
    await this.replica.call('REPLICAOF', '127.0.0.1', this.primary.port);
  }

  async untilInSync(): Promise<void> {
    await until(() => this.replica.isInSync(), 60_000);
  }

  async detachReplica(): Promise<void> {
    await this.replica.call('REPLICAOF', 'NO', 'ONE');
  }

  moveToReplica(): void {
    [this.primary, this.replica] = [this.replica, this.primary];
    this.proxy.target = this.primary.port;
  }

  async kill(): Promise<void> {
    this.proxy.close();
    await Promise.all([this.primary.kill(), this.replica.kill()]);
  }
}
