import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Log } from '../runtime/log.js';
import { SingleFlight } from '../runtime/single-flight.js';
import { Unavailable } from '../runtime/unavailable.js';
import type { Database } from './database.js';
import { FORMAT } from './format.js';
import type { Sql } from './session.js';

const REPORT_EVERY_MS = 1000;
// A process that has not reported for this long counts as gone, and no change waits for it.
const GONE_AFTER_SECONDS = 3;
const CHECK_REPORTS_EVERY_MS = 50;
const IN_FORCE_TIMEOUT_MS = 10_000;

/** Brings this process's copy up to date. With a version of 0 it starts anew, as it must after MySQL was restored. */
type CatchUp = (afterVersion: number) => Promise<void>;

/**
 * Tells every process that something which it keeps in memory has changed in MySQL. Each polls a version number and
 * reports how far it has come, so a change can be answered when all of them have it.
 */
export class ChangeSignal {
  private version = 0;
  private reported = { version: -1, atMs: 0 };
  private readonly id = randomUUID();
  private readonly polls = new SingleFlight<void>();
  private readonly slowest = new SingleFlight<number>();

  constructor(
    /** Its row in `mirrored_tables`. */
    private readonly name: string,
    private readonly catchUp: CatchUp,
    private readonly database: Database,
    private readonly log: Log,
  ) {}

  /** While nothing changes, all signals share one query and one report. A slow catch-up holds up no other. */
  static async pollAll(database: Database, signals: ChangeSignal[]): Promise<void> {
    const versions = await readVersions(database);
    const current: ChangeSignal[] = [];
    for (const signal of signals.filter(({ polls }) => !polls.has(''))) {
      if (versions.get(signal.name) === signal.version) current.push(signal);
      else signal.poll().catch((error: unknown) => signal.log.fault(`reading the ${signal.name}`, error));
    }
    await ChangeSignal.reportAll(database, current);
  }

  private static async reportAll(database: Database, signals: ChangeSignal[]): Promise<void> {
    const atMs = performance.now();
    if (!signals.some((signal) => signal.isReportDue(atMs))) return;
    const rows = signals.map(({ id, name, version }) => [id, name, version, FORMAT] as const);
    await database.execute(
      `INSERT INTO mirrors (id, name, version, format, seen_at) VALUES ${rows.map(() => '(?, NOW(3))').join()}
       ON DUPLICATE KEY UPDATE version = VALUES(version), seen_at = VALUES(seen_at)`,
      rows,
    );
    for (const [at, [, , version]] of rows.entries()) signals[at]!.reported = { version, atMs };
  }

  async start(): Promise<void> {
    await this.poll();
    // A change made during the first load did not wait for this process, which had not reported yet.
    await this.poll();
  }

  async stop(): Promise<void> {
    // The report of a running poll would bring the row back.
    await Promise.allSettled([this.polls.run('', () => Promise.resolve())]);
    await this.database
      .execute('DELETE FROM mirrors WHERE id = ?', [this.id], 1000)
      .catch((error: unknown) => this.log.fault(`leaving the ${this.name}`, error));
  }

  /**
   * Runs `write` in a transaction, and resolves once every process has the result. It is given the version that its
   * change will have, and says whether it made one. Changes take turns.
   */
  async change(write: (sql: Sql, version: number) => Promise<boolean>): Promise<void> {
    const version = await this.database.transaction(async (sql) => {
      const [row] = await sql.query<{ version: string }>(
        'SELECT version FROM mirrored_tables WHERE name = ? FOR UPDATE',
        [this.name],
      );
      const last = Number(row!.version);
      if (!(await write(sql, last + 1))) return last;
      await sql.execute('UPDATE mirrored_tables SET version = ? WHERE name = ?', [last + 1, this.name]);
      return last + 1;
    });
    await this.untilEverywhere(version);
  }

  /** A catch-up that takes long calls it, or the process would count as gone. */
  report(): Promise<void> {
    return ChangeSignal.reportAll(this.database, [this]);
  }

  poll(): Promise<void> {
    return this.polls.runNext('', async () => {
      const version = (await readVersions(this.database)).get(this.name)!;
      // A lower version means that MySQL was restored from a backup.
      if (version !== this.version) await this.catchUp(version < this.version ? 0 : this.version);
      this.version = version;
      await this.report();
    });
  }

  isReportDue(nowMs: number): boolean {
    return this.reported.version !== this.version || nowMs >= this.reported.atMs + REPORT_EVERY_MS;
  }

  private async untilEverywhere(version: number): Promise<void> {
    await this.poll();
    const giveUpMs = performance.now() + IN_FORCE_TIMEOUT_MS;
    while (this.version < version || (await this.slowest.run('', () => this.slowestVersion())) < version) {
      if (performance.now() > giveUpMs) throw new Unavailable(`not every process has the new ${this.name} yet`);
      await sleep(CHECK_REPORTS_EVERY_MS);
    }
  }

  private async slowestVersion(): Promise<number> {
    const [row] = await this.database.query<{ version: string | null }>(
      'SELECT MIN(version) AS version FROM mirrors WHERE name = ? AND seen_at > NOW(3) - INTERVAL ? SECOND',
      [this.name, GONE_AFTER_SECONDS],
    );
    return Number(row?.version);
  }
}

async function readVersions(sql: Sql): Promise<Map<string, number>> {
  const rows = await sql.query<{ name: string; version: string }>('SELECT name, version FROM mirrored_tables');
  return new Map(rows.map(({ name, version }) => [name, Number(version)]));
}
