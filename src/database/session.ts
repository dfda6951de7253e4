import type { ResultSetHeader } from 'mysql2';
import type { EntityManager } from 'typeorm';
import type { GuardedDataSource } from './data-source.js';
import type { GuardedRunner } from './guarded-runner.js';

/** In raw SQL, BIGINT and DECIMAL values come back as strings. Pass an id as a `bigint`, so that it is never compared as a double. */
export interface Sql {
  /** Reads and writes entities on the same connection. */
  readonly manager: EntityManager;
  query<Row>(statement: string, values?: unknown[], timeoutMs?: number): Promise<Row[]>;
  execute(statement: string, values?: unknown[], timeoutMs?: number): Promise<ResultSetHeader>;
}

export async function executeAll(sql: Sql, statements: string[]): Promise<void> {
  for (const statement of statements) await sql.execute(statement);
}

/** One connection of the pool, until it is released. */
export class Session implements Sql {
  private constructor(readonly runner: GuardedRunner) {}

  static async open(dataSource: GuardedDataSource): Promise<Session> {
    const runner = dataSource.createQueryRunner();
    await runner.connect();
    return new Session(runner);
  }

  get manager(): EntityManager {
    return this.runner.manager;
  }

  query<Row>(statement: string, values?: unknown[], timeoutMs?: number): Promise<Row[]> {
    return this.runner.query(statement, values, false, timeoutMs);
  }

  execute(statement: string, values?: unknown[], timeoutMs?: number): Promise<ResultSetHeader> {
    return this.runner.query(statement, values, false, timeoutMs);
  }

  release(): Promise<void> {
    return this.runner.release();
  }
}

/** Fails as rejected data if the statement before it found fewer rows. SQL has no assertion, but an unsigned number cannot go below 0. */
export function assertRowCountSql(count: number): string {
  return `SELECT CAST(ROW_COUNT() AS UNSIGNED) - ${count}`;
}
