import { migrations } from '../../migrations/index.js';
import { CONNECTIONS_PER_PROCESS } from '../database/data-source.js';
import type { Sql } from '../database/session.js';
import { danger, type Finding, ok, warning } from './check.js';

const VARIABLES = [
  'version',
  'read_only',
  'innodb_flush_log_at_trx_commit',
  'log_bin',
  'sync_binlog',
  'max_allowed_packet',
  'max_connections',
];
const MIN_PACKET_BYTES = 16 * 1024 * 1024;
const NO_SUCH_TABLE = 1146;

export interface MysqlFacts {
  variables: Partial<Record<string, string>>;
  /** The names of those that have run. */
  migrations: string[];
}

/** TypeORM's own way to list migrations would make their table. */
export async function readMysqlFacts(sql: Sql): Promise<MysqlFacts> {
  const variables = await sql.query<{ Variable_name: string; Value: string }>(
    'SHOW GLOBAL VARIABLES WHERE Variable_name IN (?)',
    [VARIABLES],
  );
  const applied = await sql
    .query<{ name: string }>('SELECT name FROM migrations')
    .catch((error: { errno?: number }) => (error.errno === NO_SUCH_TABLE ? [] : Promise.reject(error)));
  return {
    variables: Object.fromEntries(variables.map((row) => [row.Variable_name, row.Value])),
    migrations: applied.map(({ name }) => name),
  };
}

export function checkMysql(facts: MysqlFacts, processes: number): Finding[] {
  return [server(facts), flush(facts), packet(facts), connections(facts, processes), schema(facts)];
}

function server({ variables }: MysqlFacts): Finding {
  if (variables.read_only === 'ON')
    return danger('mysql_server', 'read_only is on, so no order is stored.', 'Point DATABASE_URL at the primary.');
  return ok('mysql_server', `Version ${variables.version}.`);
}

function flush({ variables }: MysqlFacts): Finding {
  const loss = 'so a crash of its machine loses orders and payments that it has acknowledged.';
  const setting = variables.innodb_flush_log_at_trx_commit;
  // MariaDB's 3 syncs twice.
  if (setting !== '1' && setting !== '3') {
    const detail = `innodb_flush_log_at_trx_commit is ${setting}, ${loss}`;
    return danger('mysql_flush', detail, 'Set innodb_flush_log_at_trx_commit = 1.');
  }
  // Recovery rolls back what the binary log lacks.
  if (variables.log_bin === 'ON' && variables.sync_binlog !== '1')
    return danger('mysql_flush', `sync_binlog is ${variables.sync_binlog}, ${loss}`, 'Set sync_binlog = 1.');
  return ok('mysql_flush', 'Each commit is synced to disk.');
}

function packet({ variables }: MysqlFacts): Finding {
  const detail = `max_allowed_packet is ${variables.max_allowed_packet} bytes`;
  if (Number(variables.max_allowed_packet) >= MIN_PACKET_BYTES) return ok('mysql_packet', `${detail}.`);
  return warning('mysql_packet', `${detail}, so a large flush can fail.`, 'Set max_allowed_packet = 16M or more.');
}

function connections({ variables }: MysqlFacts, processes: number): Finding {
  const needed = processes * CONNECTIONS_PER_PROCESS;
  const detail = `max_connections is ${variables.max_connections}, and this instance opens up to ${needed}.`;
  if (Number(variables.max_connections) > needed) return ok('mysql_connections', detail);
  return warning('mysql_connections', detail, `Allow ${CONNECTIONS_PER_PROCESS} for each process of every instance.`);
}

function schema(facts: MysqlFacts): Finding {
  const known = migrations.map(({ name }) => name);
  const pending = known.filter((name) => !facts.migrations.includes(name));
  if (pending.length > 0)
    return warning(
      'migrations',
      `Pending migrations: ${pending.join(', ')}.`,
      'Run "flashsale serve" before the sale.',
    );
  const newer = facts.migrations.filter((name) => !known.includes(name));
  if (newer.length > 0)
    return warning('migrations', `A newer version has migrated it: ${newer.join(', ')}.`, 'Upgrade this instance.');
  return ok('migrations', 'No migration is pending.');
}
