import { randomUUID } from 'node:crypto';
import { Cluster } from 'ioredis';
import type { RedisTarget } from '../config/redis-target.js';
import type { Log } from '../runtime/log.js';
import { Unavailable } from '../runtime/unavailable.js';
import { within } from '../runtime/within.js';
import { createRedis, type RedisClient } from './connect.js';
import { isScriptFault, ScriptFault } from './script-fault.js';
import type { Script } from './script.js';

// Leaves time to answer 503 within two seconds.
export const REDIS_TIMEOUT_MS = 1500;

export type ScriptArgument = string | number;

/** The process's connection to Redis. Whatever goes wrong on it, but for a `ScriptFault`, is thrown as `Unavailable`, and soon. */
export class RedisConnection {
  readonly client: RedisClient;
  /** Changes with each connect. Where INFO is hidden, it stands in for the server's replication id. */
  private connectionId = randomUUID();
  private lastError = 'not connected';

  constructor(
    readonly target: RedisTarget,
    private readonly log?: Log,
  ) {
    this.client = createRedis(target);
    this.client.on('error', (error: Error & { code?: string }) => {
      this.lastError = error.message || (error.code ?? 'connection failed');
      log?.fault('the connection to Redis', new Unavailable(this.lastError));
    });
    for (const event of ['close', '-node']) this.client.on(event, () => (this.connectionId = randomUUID()));
  }

  async open(patienceMs: number): Promise<void> {
    const ready = new Promise<void>((resolve) => this.client.once('ready', () => resolve()));
    // The client tries again by itself, and reports each failure as an event.
    this.client.connect().catch(() => undefined);
    await within(patienceMs, 'connecting', ready).catch(() => {
      this.close();
      throw new Unavailable(`Redis at REDIS_URL cannot be reached: ${this.lastError}`);
    });
    await this.call((client) => client.ping());
  }

  async call<T>(command: (client: RedisClient) => Promise<T>): Promise<T> {
    try {
      return await within(REDIS_TIMEOUT_MS, 'Redis', command(this.client));
    } catch (error) {
      if (error instanceof Unavailable || error instanceof ScriptFault) throw error;
      throw new Unavailable(`Redis: ${(error as Error).message}`);
    }
  }

  /** The script's first argument is the connection's id, and `args` follow it. */
  run(script: Script, keys: string[], args: ScriptArgument[]): Promise<unknown> {
    const all = [...keys, this.connectionId, ...args];
    return this.call((client) =>
      client
        .evalsha(script.sha, keys.length, ...all)
        .catch((error: Error) => {
          if (!error.message.startsWith('NOSCRIPT')) throw error;
          return client.eval(script.source, keys.length, ...all);
        })
        .catch((error: Error) => {
          if (!isScriptFault(error)) throw error;
          const fault = new ScriptFault(`${script.name}: ${error.message}`);
          // Some callers go on without an answer, and would hide it.
          this.log?.fault('a script', fault);
          throw fault;
        }),
    );
  }

  /** Asks Sentinel or Cluster again which server is the primary. */
  findPrimary(): void {
    if (this.client instanceof Cluster) this.client.refreshSlotsCache();
    else if (this.client.status === 'ready') this.client.disconnect(true);
  }

  close(): void {
    this.client.disconnect();
  }
}
