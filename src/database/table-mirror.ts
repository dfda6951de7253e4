import type { Log } from '../runtime/log.js';
import { ChangeSignal } from './change-signal.js';
import type { Database } from './database.js';
import type { Sql } from './session.js';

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

/** Keeps a small MySQL table in this process's memory, where it goes on serving while MySQL is down. */
export class TableMirror<Value> {
  readonly signal: ChangeSignal;
  private rows = new Map<string, Value>();

  constructor(
    private readonly table: MirroredTable<Value>,
    private readonly database: Database,
    log: Log,
  ) {
    this.signal = new ChangeSignal(table.name, (afterVersion) => this.catchUp(afterVersion), database, log);
  }

  has(id: string): boolean {
    return this.rows.has(id);
  }

  /**
   * Stores the row that `decide` returns, if any, and resolves once every process has it. Changes to one table take
   * turns. False, and nothing is stored, if the table would pass its bound.
   */
  async change(id: string, decide: (sql: Sql, exists: boolean) => Promise<RowChange | undefined>): Promise<boolean> {
    const { name, maxSize } = this.table;
    let fits = true;
    await this.signal.change(async (sql, version) => {
      const [old] = await sql.query<{ size: number }>(`SELECT size FROM ${name} WHERE id = ?`, [id]);
      const change = await decide(sql, Boolean(old?.size));
      if (!change) return false;
      const growth = change.size - (old?.size ?? 0);
      const { affectedRows } = await sql.execute(
        'UPDATE mirrored_tables SET size = size + ? WHERE name = ? AND size + ? <= ?',
        [growth, name, growth, maxSize],
      );
      fits = affectedRows === 1;
      if (!fits) return false;
      const row = { ...change.columns, id, size: change.size, version };
      await sql.execute(`REPLACE INTO ${name} (${Object.keys(row).join()}) VALUES (?)`, [Object.values(row)]);
      return true;
    });
    return fits;
  }

  private async catchUp(afterVersion: number): Promise<void> {
    const rows = afterVersion === 0 ? new Map<string, Value>() : this.rows;
    await this.readChanges(rows, afterVersion);
    this.rows = rows;
    await this.table.onChange?.(rows);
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
}
