import type { PoolConnection, ResultSetHeader } from 'mysql2';
import type { DataSource, QueryRunner } from 'typeorm';
import { Unavailable } from '../runtime/unavailable.js';
import { within } from '../runtime/within.js';
import { SILENCE_SECONDS } from './data-source.js';
import { isLockConflict, isOutage } from './mysql-errors.js';

const CONNECT_TIMEOUT_MS = 3000;
const QUERY_TIMEOUT_MS = 10_000;

/** BIGINT and DECIMAL values come back as strings. Pass an id as a `bigint`, so that it is never compared as a double. */
export interface Sql {
  query<Row>(statement: string, values?: unknown[], timeoutMs?: number): Promise<Row[]>;
  execute(statement: string, values?: unknown[], timeoutMs?: number): Promise<ResultSetHeader>;
}

export async function executeAll(sql: Sql, statements: string[]): Promise<void> {
  for (const statement of statements) await sql.execute(statement);
}

const prepared = new WeakSet<PoolConnection>();

/** One connection of the pool, until it is released. An outage or a lock conflict is thrown as `Unavailable`. */
export class Session implements Sql {
  private isBroken = false;

  private constructor(
    private readonly runner: QueryRunner,
    private readonly connection: PoolConnection,
  ) {}

  static async open(dataSource: DataSource): Promise<Session> {
    const runner = dataSource.createQueryRunner();
    const connecting = runner.connect() as Promise<PoolConnection>;
    const releaseWhenItComes = (): void => void connecting.then(() => runner.release()).catch(() => undefined);
    const connection = await within(CONNECT_TIMEOUT_MS, 'connecting', connecting, releaseWhenItComes).catch(
      (error: Error) => Promise.reject(unavailable(error)),
    );
    const session = new Session(runner, connection);
    if (!prepared.has(connection)) await session.prepare();
    return session;
  }

  query<Row>(statement: string, values?: unknown[], timeoutMs?: number): Promise<Row[]> {
    return this.send(statement, values, timeoutMs);
  }

  execute(statement: string, values?: unknown[], timeoutMs?: number): Promise<ResultSetHeader> {
    return this.send(statement, values, timeoutMs);
  }

  /** Ends the connection, and with it any transaction and lock that it holds. */
  destroy(): void {
    this.isBroken = true;
    this.connection.destroy();
  }

  release(): Promise<void> {
    return this.runner.release();
  }

  private async send<T>(statement: string, values?: unknown[], timeoutMs = QUERY_TIMEOUT_MS): Promise<T> {
    if (this.isBroken) throw new Unavailable('MySQL: the connection was lost');
    try {
      return await within(timeoutMs, 'a query', this.runner.query(statement, values) as Promise<T>);
    } catch (error) {
      // Its number stays on it, so that a transaction can try again.
      if (isLockConflict(error))
        throw Object.assign(unavailable(error as Error), { errno: (error as { errno: number }).errno });
      if (!isOutage(error)) throw error;
      this.destroy();
      throw unavailable(error as Error);
    }
  }

  /** The server's defaults may cut values short, or read a backslash as plain text, which would undo our escaping. */
  private async prepare(): Promise<void> {
    try {
      await this.execute(
        `SET sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', time_zone = '+00:00', autocommit = 1,
           innodb_lock_wait_timeout = 3, wait_timeout = ${SILENCE_SECONDS}`,
        [],
        CONNECT_TIMEOUT_MS,
      );
      await this.execute('SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED');
      prepared.add(this.connection);
    } catch (error) {
      this.destroy();
      await this.release();
      throw error;
    }
  }
}

function unavailable(error: Error & { code?: string }): Unavailable {
  return new Unavailable(`MySQL: ${error.message || error.code}`);
}
