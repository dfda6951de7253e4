import type { TypeCast } from 'mysql2';
import { DataSource, MigrationExecutor } from 'typeorm';
import type { MysqlDriver } from 'typeorm/driver/mysql/MysqlDriver.js';
import { migrations } from '../../migrations/index.js';
import type { MysqlTarget } from '../config/mysql-target.js';
import { SnakeCaseColumns } from './columns.js';
import { GuardedRunner, SILENCE_SECONDS } from './guarded-runner.js';
import { tlsOptions } from './mysql-tls.js';

export const QUERY_POOL = { size: 15, multipleStatements: false };
/** For payments and flushes alone, so that no crowd of readers can keep them waiting. */
export const RESERVED_POOL = { size: 4, multipleStatements: false };
/** Apart from the rest, so that no ordinary query can ever be made to carry a second statement. */
export const BATCH_POOL = { size: 4, multipleStatements: true };
/** The monitor must not wait behind other work, even to reconnect. It uses one, and the rest only if that hangs as it connects. */
export const MONITOR_POOL = { size: 4, multipleStatements: false };
export const CONNECTIONS_PER_PROCESS = QUERY_POOL.size + RESERVED_POOL.size + BATCH_POOL.size + 1;
const MAX_WAITING_QUERIES = 5000;

// Buyer ids, SKUs and keys are VARBINARY so that they compare byte for byte, but they hold UTF-8.
const binaryAsText: TypeCast = (field, next) =>
  field.type === 'VAR_STRING' || field.type.endsWith('BLOB') ? field.string('utf8') : next();

export type EntityClass = new () => object;

/** Its repositories and its entity manager send their statements through a `GuardedRunner`. */
export class GuardedDataSource extends DataSource {
  override createQueryRunner(): GuardedRunner {
    const runner = new GuardedRunner(this.driver as MysqlDriver, 'master');
    return Object.assign(runner, { manager: this.createEntityManager(runner) });
  }

  /** On a plain runner, since altering a large table may take any time. False if none was pending. */
  async migrate(): Promise<boolean> {
    const runner = super.createQueryRunner();
    const executor = new MigrationExecutor(this, runner);
    executor.transaction = 'none';
    return (await executor.executePendingMigrations().finally(() => runner.release())).length > 0;
  }
}

export function createDataSource(
  target: MysqlTarget,
  { size, multipleStatements }: typeof QUERY_POOL,
  entities: EntityClass[] = [],
): GuardedDataSource {
  const { host, port, username, password, database, options } = target;
  return new GuardedDataSource({
    type: 'mysql',
    host,
    port,
    username,
    password,
    database,
    migrations,
    entities,
    namingStrategy: new SnakeCaseColumns(),
    extra: {
      connectionLimit: size,
      // The pool closes an idle connection before MySQL does, but only if `maxIdle` is below its size.
      maxIdle: size - 1,
      idleTimeout: (SILENCE_SECONDS * 1000) / 2,
      queueLimit: MAX_WAITING_QUERIES,
      connectTimeout: 3000,
      enableKeepAlive: true,
      ...options,
      ...tlsOptions(target),
      multipleStatements,
      charset: 'utf8mb4',
      timezone: 'Z',
      supportBigNumbers: true,
      bigNumberStrings: true,
      trace: false,
      typeCast: binaryAsText,
    },
  });
}
