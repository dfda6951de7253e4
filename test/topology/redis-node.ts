import { Redis } from 'ioredis';
import { type Server, startRedis } from '../../src/embedded/index.js';

export const REDIS_PASSWORD = 'redis-password-of-the-tests';

/** Replicas and Sentinels log in under their own names, so that a node can be cut off from either. */
type Peer = 'replica' | 'sentinel';

const loginOf = (peer: Peer) => ['--user', peer, 'on', `>${REDIS_PASSWORD}`, '~*', '&*', '+@all'];

export const REPLICATION_ARGS = [
  ...loginOf('replica'),
  ...loginOf('sentinel'),
  '--masteruser',
  'replica',
  '--repl-diskless-sync-delay',
  '0',
];

/** A real `redis-server` that keeps its port and its data across starts. */
export class RedisNode {
  running = false;
  private server?: Server;
  private client?: Redis;

  constructor(
    readonly dir: string,
    private readonly args: string[] = [],
  ) {}

  get port(): number {
    return this.server!.port;
  }

  get address(): string {
    return `127.0.0.1:${this.port}`;
  }

  get url(): string {
    return this.server!.url;
  }

  async start(furtherArgs: string[] = []): Promise<this> {
    const args = [...this.args, ...furtherArgs];
    this.server = await startRedis({ dir: this.dir, args, port: this.server?.port, password: REDIS_PASSWORD });
    this.running = true;
    this.client = new Redis(this.url, { protocol: 2, enableReadyCheck: false, commandTimeout: 20_000 });
    // A command that fails still throws.
    this.client.on('error', () => {});
    return this;
  }

  call(command: string, ...args: (string | number)[]): Promise<any> {
    return this.client!.call(command, ...args);
  }

  async info(section: string): Promise<Record<string, string>> {
    const lines: string[] = (await this.call('INFO', section)).split('\r\n');
    return Object.fromEntries(lines.map((line) => line.split(':', 2)));
  }

  async isPrimary(): Promise<boolean> {
    return this.running && (await this.info('replication')).role === 'master';
  }

  async isInSync(): Promise<boolean> {
    return this.running && (await this.info('replication')).master_link_status === 'up';
  }

  /** Lasts until `rejoin` or a restart. The service's own connections go on. */
  async cutOff(peer: Peer): Promise<void> {
    await this.call('ACL', 'SETUSER', peer, 'off');
    await this.call('CLIENT', 'KILL', 'USER', peer);
  }

  async rejoin(peer: Peer): Promise<void> {
    await this.call('ACL', 'SETUSER', peer, 'on');
  }

  signal(signal: NodeJS.Signals): void {
    if (this.running) process.kill(this.server!.pid, signal);
  }

  async kill(): Promise<void> {
    this.client?.disconnect();
    this.signal('SIGKILL');
    this.running = false;
    await this.server?.exited;
  }
}

/** One server, or several that act as one. */
export interface Topology {
  /** A `REDIS_URL` or a `DATABASE_URL`. */
  readonly url: string;
  start(): Promise<unknown>;
  kill(): Promise<unknown>;
}
