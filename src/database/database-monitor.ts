import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { Log } from '../runtime/log.js';
import { SingleFlight } from '../runtime/single-flight.js';
import { Unavailable } from '../runtime/unavailable.js';
import { Database } from './database.js';
import { Session } from './session.js';

const CHECK_TIMEOUT_MS = 2000;

// It matches no row, so it costs no disk write. A server that is read-only or locked still refuses it, or makes it wait.
const WRITE_NOTHING = 'UPDATE stored_format SET format = format WHERE id = 0';

/** Knows whether MySQL takes writes, on a connection of its own, so that a busy pool does not look like an outage. */
@Injectable()
export class DatabaseMonitor implements OnApplicationShutdown {
  private wasUp = true;
  private recoveredAtMs = -Infinity;
  private lastError = '';
  private session?: Session;
  private readonly checks = new SingleFlight<boolean>();

  constructor(
    private readonly database: Database,
    private readonly log: Log,
  ) {}

  /** As of the last check. */
  get isUp(): boolean {
    return this.wasUp;
  }

  /** Zero during an outage, and infinite if this process has seen none. */
  get sinceOutageMs(): number {
    return this.wasUp ? performance.now() - this.recoveredAtMs : 0;
  }

  check(): Promise<boolean> {
    return this.checks.run('', async () => {
      // One lost connection is no outage if the next one works.
      const isUp = (await this.ping()) || (await this.ping());
      if (isUp && !this.wasUp) {
        this.recoveredAtMs = performance.now();
        this.log.info('MySQL is back');
      }
      if (!isUp && this.wasUp) this.log.warn('MySQL is down', { cause: this.lastError });
      this.wasUp = isUp;
      return isUp;
    });
  }

  async onApplicationShutdown(): Promise<void> {
    await this.session?.release();
  }

  private async ping(): Promise<boolean> {
    try {
      this.session ??= await Session.open(this.database.monitorPool);
      await this.session.execute(WRITE_NOTHING, [], CHECK_TIMEOUT_MS);
      return true;
    } catch (error) {
      this.lastError = (error as Error).message;
      await this.session?.release();
      this.session = undefined;
      // Neither the server nor the way to it has failed, so this is a bug and says nothing of MySQL.
      if (!(error instanceof Unavailable) && !(error as { errno?: number }).errno) throw error;
      return false;
    }
  }
}
