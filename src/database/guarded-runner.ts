import type { PoolConnection } from 'mysql2';
import { MysqlQueryRunner } from 'typeorm/driver/mysql/MysqlQueryRunner.js';
import { Unavailable } from '../runtime/unavailable.js';
import { within } from '../runtime/within.js';
import { isLockConflict, isOutage } from './mysql-errors.js';

/** A machine that dies or freezes leaves its connections open. MySQL drops them, and their locks, after this long. */
export const SILENCE_SECONDS = 10;
const CONNECT_TIMEOUT_MS = 3000;
const QUERY_TIMEOUT_MS = 10_000;

// The server's defaults may cut values short, or read a backslash as plain text, which would undo our escaping.
// By default a statement that we have given up on waits a year for a locked table, and keeps its connection.
const SESSION_SETTINGS = [
  `SET sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', time_zone = '+00:00', autocommit = 1,
     innodb_lock_wait_timeout = 3, lock_wait_timeout = ${QUERY_TIMEOUT_MS / 1000}, wait_timeout = ${SILENCE_SECONDS}`,
  'SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED',
];

const prepared = new WeakSet<PoolConnection>();

/**
 * Carries every statement, whether a repository or we wrote it. Its connection has our settings, no wait is endless,
 * and an outage or a lock conflict is thrown as `Unavailable`.
 */
export class GuardedRunner extends MysqlQueryRunner {
  /** For each statement that names no timeout of its own. */
  timeoutMs = QUERY_TIMEOUT_MS;
  private isBroken = false;
  private opening?: Promise<PoolConnection>;

  override connect(): Promise<PoolConnection> {
    return (this.opening ??= this.open());
  }

  override async query<T>(
    statement: string,
    values?: unknown[],
    isStructured = false,
    timeoutMs = this.timeoutMs,
  ): Promise<T> {
    await this.connect();
    if (this.isBroken) throw new Unavailable('MySQL: the connection was lost');
    return this.guard(super.query(statement, values, isStructured) as Promise<T>, timeoutMs);
  }

  /** Ends the connection, and with it any transaction and lock that it holds. */
  destroy(): void {
    this.isBroken = true;
    (this.databaseConnection as PoolConnection).destroy();
  }

  private async open(): Promise<PoolConnection> {
    const connecting = super.connect() as Promise<PoolConnection>;
    const releaseWhenItComes = (): void => void connecting.then(() => this.release()).catch(() => undefined);
    const connection = await within(CONNECT_TIMEOUT_MS, 'connecting', connecting, releaseWhenItComes).catch(
      (error: Error) => Promise.reject(unavailable(error)),
    );
    if (!prepared.has(connection)) await this.prepare(connection);
    return connection;
  }

  private async prepare(connection: PoolConnection): Promise<void> {
    try {
      for (const setting of SESSION_SETTINGS) await this.guard(connection.promise().query(setting), CONNECT_TIMEOUT_MS);
      prepared.add(connection);
    } catch (error) {
      this.destroy();
      throw error;
    }
  }

  private async guard<T>(answer: Promise<T>, timeoutMs: number): Promise<T> {
    try {
      return await within(timeoutMs, 'a query', answer);
    } catch (error) {
      // Its number stays on it, so that a transaction can try again.
      if (isLockConflict(error))
        throw Object.assign(unavailable(error as Error), { errno: (error as { errno: number }).errno });
      if (!isOutage(error)) throw error;
      this.destroy();
      throw unavailable(error as Error);
    }
  }
}

function unavailable(error: Error & { code?: string }): Unavailable {
  return new Unavailable(`MySQL: ${error.message || error.code}`);
}
