import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ResultSetHeader } from 'mysql2';
import type { EntityManager } from 'typeorm';
import { parseMysqlUrl } from '../config/mysql-target.js';
import { Unavailable } from '../runtime/unavailable.js';
import {
  BATCH_POOL,
  createDataSource,
  type EntityClass,
  type GuardedDataSource,
  MONITOR_POOL,
  QUERY_POOL,
  RESERVED_POOL,
} from './data-source.js';
import { checkBeforeMigrating } from './format.js';
import { SILENCE_SECONDS } from './guarded-runner.js';
import { isLockConflict } from './mysql-errors.js';
import { tlsRemedy } from './mysql-tls.js';
import { Session, type Sql } from './session.js';

const TRANSACTION_ATTEMPTS = 3;
const MIGRATION_LOCK_SECONDS = 600;

/** The process's MySQL connections. Transactions are READ COMMITTED. */
export class Database implements Sql {
  /** As the server spells it, which may be in lower case. */
  private name?: string;
  /** The same database, on the connections that are kept for payments and flushes. */
  readonly reserved: Database;

  private constructor(
    readonly dataSource: GuardedDataSource,
    private readonly batches: GuardedDataSource,
    readonly monitorPool: GuardedDataSource,
    reserved?: GuardedDataSource,
  ) {
    this.reserved = reserved ? new Database(reserved, batches, monitorPool) : this;
  }

  /** Waits up to `patienceMs` for a server that is not there yet, but not for one that refuses the login or fails TLS. */
  static async open(databaseUrl: string, patienceMs: number, entities: EntityClass[] = []): Promise<Database> {
    const target = parseMysqlUrl(databaseUrl);
    const giveUpMs = performance.now() + patienceMs;
    for (;;) {
      const queries = createDataSource(target, QUERY_POOL, entities);
      const batches = createDataSource(target, BATCH_POOL);
      const reserved = createDataSource(target, RESERVED_POOL, entities);
      const monitor = createDataSource(target, MONITOR_POOL);
      const pools = [queries, batches, monitor, reserved] as const;
      try {
        for (const pool of pools) await pool.initialize();
        return new Database(...pools);
      } catch (error) {
        for (const pool of pools) if (pool.isInitialized) await pool.destroy();
        const { message, code, errno = -1 } = error as NodeJS.ErrnoException;
        const remedy = tlsRemedy(error as Error);
        if (remedy) throw new Unavailable(`TLS to MySQL at DATABASE_URL failed: ${message}. ${remedy}`);
        if (errno > 0 || performance.now() > giveUpMs) {
          throw new Unavailable(`MySQL at DATABASE_URL cannot be reached: ${message || code}`);
        }
        await sleep(250);
      }
    }
  }

  /** Instances that start together take turns, so each migration runs once. True if this one ran any. */
  migrate(): Promise<boolean> {
    // They run on other connections, so the one that holds the lock is silent meanwhile.
    return this.withPatientSession((session) =>
      this.underLock(session, 'migrations', MIGRATION_LOCK_SECONDS, async () => {
        await checkBeforeMigrating(session);
        return this.dataSource.migrate();
      }),
    );
  }

  get manager(): EntityManager {
    return this.dataSource.manager;
  }

  query<Row>(statement: string, values?: unknown[], timeoutMs?: number): Promise<Row[]> {
    return this.withSession((session) => session.query<Row>(statement, values, timeoutMs));
  }

  execute(statement: string, values?: unknown[], timeoutMs?: number): Promise<ResultSetHeader> {
    return this.withSession((session) => session.execute(statement, values, timeoutMs));
  }

  /** Gives each statement of `work` this long, in place of the usual time. */
  withTimeout<T>(timeoutMs: number, work: (sql: Sql) => Promise<T>): Promise<T> {
    return this.withSession((session) => {
      session.runner.timeoutMs = timeoutMs;
      return work(session);
    });
  }

  /** `work` runs again after a deadlock, so it must change nothing but MySQL. */
  transaction<T>(work: (sql: Sql) => Promise<T>): Promise<T> {
    return againAfterLockConflict(() =>
      this.withSession((session) => session.manager.transaction(() => work(session))),
    );
  }

  /** A whole transaction in one round trip. MySQL stops at the first statement that fails, and nothing is committed. */
  commitAtOnce(statements: string[]): Promise<void> {
    const batch = `START TRANSACTION;${statements.join(';')};COMMIT`;
    const commit = async (session: Session): Promise<void> => {
      await session.execute(batch).catch((error: unknown) => rollBack(session, error));
    };
    return againAfterLockConflict(() => this.withSession(commit, this.batches));
  }

  /** Every query of `work` sees the same instant. */
  snapshot<T>(work: (sql: Sql) => Promise<T>): Promise<T> {
    return this.withPatientSession(async (session) => {
      await session.execute('SET TRANSACTION ISOLATION LEVEL REPEATABLE READ');
      return inTransaction(session, 'START TRANSACTION WITH CONSISTENT SNAPSHOT', work);
    });
  }

  /** Runs `work` under a lock that all processes share and that dies with its connection. */
  withLock<T>(name: string, waitSeconds: number, work: (sql: Sql) => Promise<T>): Promise<T> {
    return this.withSession((session) => this.underLock(session, name, waitSeconds, work));
  }

  async close(): Promise<void> {
    const pools = [this.dataSource, this.batches, this.monitorPool, this.reserved.dataSource];
    await Promise.all(pools.map((pool) => pool.destroy()));
  }

  private async underLock<T>(
    session: Session,
    name: string,
    waitSeconds: number,
    work: (sql: Sql) => Promise<T>,
  ): Promise<T> {
    this.name ??= (await session.query<{ name: string }>('SELECT DATABASE() AS name'))[0]!.name;
    // Lock names are short, and common to all databases of a server. MySQL 9.6 has no MD5() of its own.
    const lock = createHash('md5').update(`${this.name}:${name}`).digest('hex');
    const [row] = await session.query<{ taken: unknown }>(
      'SELECT GET_LOCK(?, ?) AS taken',
      [lock, waitSeconds],
      (waitSeconds + 3) * 1000,
    );
    if (Number(row?.taken) !== 1) throw new Unavailable(`another process holds the lock on ${name}`);
    try {
      return await work(session);
    } finally {
      await session.execute('DO RELEASE_LOCK(?)', [lock]).catch(() => session.runner.destroy());
    }
  }

  /** For work that may leave its connection silent for long, which MySQL would otherwise drop. */
  private withPatientSession<T>(work: (session: Session) => Promise<T>): Promise<T> {
    return this.withSession(async (session) => {
      await session.execute('SET wait_timeout = 3600');
      try {
        return await work(session);
      } finally {
        await session.execute(`SET wait_timeout = ${SILENCE_SECONDS}`).catch(() => session.runner.destroy());
      }
    });
  }

  private async withSession<T>(work: (session: Session) => Promise<T>, pool = this.dataSource): Promise<T> {
    const session = await Session.open(pool);
    try {
      return await work(session);
    } finally {
      await session.release();
    }
  }
}

/** For raw SQL only: TypeORM does not know of this transaction, so a `save` would commit it. */
export async function inTransaction<T>(sql: Sql, begin: string, work: (sql: Sql) => Promise<T>): Promise<T> {
  await sql.execute(begin);
  try {
    const result = await work(sql);
    await sql.execute('COMMIT');
    return result;
  } catch (error) {
    return rollBack(sql, error);
  }
}

async function rollBack(sql: Sql, cause: unknown): Promise<never> {
  // A rollback fails only on a lost connection, which rolls back too.
  await sql.execute('ROLLBACK').catch(() => undefined);
  throw cause;
}

async function againAfterLockConflict<T>(transact: () => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await transact();
    } catch (error) {
      if (!isLockConflict(error) || attempt === TRANSACTION_ATTEMPTS) throw error;
    }
  }
}
