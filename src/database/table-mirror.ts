import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Database } from './database.js';
import { FORMAT } from './format.js';
import type { Sql } from './session.js';
import type { Log } from '../runtime/log.js';
import { SingleFlight } from '../runtime/single-flight.js';
import { Unavailable } from '../runtime/unavailable.js';

const REPORT_EVERY_MS = 1000;
// A process that has not reported for this long counts as gone, and no change waits for it.
const GONE_AFTER_SECONDS = 3;
const CHECK_REPORTS_EVERY_MS = 50;
const IN_FORCE_TIMEOUT_MS = 10_000;
const PAGE_ROWS = 1000;
const PAGE_SIZE = 20_000;

export interface MirroredTable<Value> {
  /** Its rows have an `id`, a `version` and a `size`, which is 0 once the row is removed. */
  name: string;
  /** The column that `parse` is given. */
  column: string;
  /** Bounds the sum of the rows' sizes, and so the memory of every process. */
  maxSize: number;
  parse(stored: string): Value;
  /** Awaited before the process reports that it has a change. */
  onChange?(values: ReadonlyMap<string, Value>): Promise<void>;
}

export interface RowChange {
  size: number;
  columns: Record<string, unknown>;
}

/**
 * Keeps a small MySQL table in this process's memory, where it goes on serving while MySQL is down. Each process polls
 * one version number and reports how far it has come, so a change can be answered when all of them have it.
 */
export class TableMirror<Value> {
  private rows = new Map<string, Value>();
  private version = 0;
  private reported = { version: -1, atMs: 0 };
  private readonly id = randomUUID();
  private readonly polls = new SingleFlight<void>();
  private readonly slowest = new SingleFlight<number>();

  constructor(
    private readonly table: MirroredTable<Value>,
    private readonly database: Database,
    private readonly log: Log,
  ) {}

  has(id: string): boolean {
    return this.rows.has(id);
  }

  async start(): Promise<void> {
    await this.poll();
    // A change made during the first load did not wait for this process, which had not reported yet.
    await this.poll();
  }

  async stop(): Promise<void> {
    await this.database
      .execute('DELETE FROM mirrors WHERE id = ?', [this.id], 1000)
      .catch((error: unknown) => this.log.fault(`leaving the ${this.table.name}`, error));
  }

  /**
   * Stores the row that `decide` returns, if any, and resolves once every process has it. Changes to one table take
   * turns. False, and nothing is stored, if the table would pass its bound.
   */
  async change(id: string, decide: (sql: Sql, exists: boolean) => Promise<RowChange | undefined>): Promise<boolean> {
    const { name, maxSize } = this.table;
    const version = await this.database.transaction(async (sql) => {
      const [totals] = await sql.query<{ version: string; size: string }>(
        'SELECT version, size FROM mirrored_tables WHERE name = ? FOR UPDATE',
        [name],
      );
      const [old] = await sql.query<{ size: number }>(`SELECT size FROM ${name} WHERE id = ?`, [id]);
      const change = await decide(sql, Boolean(old?.size));
      if (!change) return Number(totals!.version);
      const size = Number(totals!.size) - (old?.size ?? 0) + change.size;
      if (size > maxSize) return undefined;
      const row = { ...change.columns, id, size: change.size, version: Number(totals!.version) + 1 };
      await sql.execute(`REPLACE INTO ${name} (${Object.keys(row).join()}) VALUES (?)`, [Object.values(row)]);
      await sql.execute('UPDATE mirrored_tables SET version = ?, size = ? WHERE name = ?', [row.version, size, name]);
      return row.version;
    });
    if (version !== undefined) await this.untilEverywhere(version);
    return version !== undefined;
  }

  poll(): Promise<void> {
    return this.polls.runNext('', () => this.catchUp());
  }

  private async untilEverywhere(version: number): Promise<void> {
    await this.poll();
    const giveUpMs = performance.now() + IN_FORCE_TIMEOUT_MS;
    while (this.version < version || (await this.slowest.run('', () => this.slowestVersion())) < version) {
      if (performance.now() > giveUpMs) throw new Unavailable(`not every process has the new ${this.table.name} yet`);
      await sleep(CHECK_REPORTS_EVERY_MS);
    }
  }

  private async slowestVersion(): Promise<number> {
    const [row] = await this.database.query<{ version: string | null }>(
      'SELECT MIN(version) AS version FROM mirrors WHERE name = ? AND seen_at > NOW(3) - INTERVAL ? SECOND',
      [this.table.name, GONE_AFTER_SECONDS],
    );
    return Number(row?.version);
  }

  private async catchUp(): Promise<void> {
    const [row] = await this.database.query<{ version: string }>('SELECT version FROM mirrored_tables WHERE name = ?', [
      this.table.name,
    ]);
    const version = Number(row?.version);
    if (version !== this.version) {
      // A lower version means that MySQL was restored from a backup.
      const [rows, after] = version < this.version ? [new Map<string, Value>(), 0] : [this.rows, this.version];
      await this.readChanges(rows, after);
      this.rows = rows;
      await this.table.onChange?.(rows);
      this.version = version;
    }
    await this.report();
  }

  /** Reads in pages of bounded size, so that parsing them never holds up requests for long. */
  private async readChanges(rows: Map<string, Value>, afterVersion: number): Promise<void> {
    const { name, column } = this.table;
    for (let after = afterVersion; ;) {
      const changed = await this.database.query<{ version: string; size: number }>(
        `SELECT version, size FROM ${name} WHERE version > ? ORDER BY version LIMIT ${PAGE_ROWS}`,
        [after],
      );
      if (changed.length === 0) return;
      let pageSize = 0;
      const last = changed.find(({ size }) => (pageSize += size) >= PAGE_SIZE) ?? changed.at(-1)!;
      const page = await this.database.query<{ id: string; size: number; stored_value: string }>(
        `SELECT id, size, ${column} AS stored_value FROM ${name} WHERE version > ? AND version <= ?`,
        [after, Number(last.version)],
      );
      for (const { id, size, stored_value } of page) {
        if (size === 0) rows.delete(id);
        else rows.set(id, this.table.parse(stored_value));
      }
      after = Number(last.version);
    }
  }

  /** An `onChange` that takes long calls it too, or the process would count as gone. */
  async report(): Promise<void> {
    const atMs = performance.now();
    if (this.reported.version === this.version && atMs < this.reported.atMs + REPORT_EVERY_MS) return;
    await this.database.execute(
      `INSERT INTO mirrors (id, name, version, format, seen_at) VALUES (?, ?, ?, ?, NOW(3))
       ON DUPLICATE KEY UPDATE version = VALUES(version), seen_at = VALUES(seen_at)`,
      [this.id, this.table.name, this.version, FORMAT],
    );
    this.reported = { version: this.version, atMs };
  }
}
