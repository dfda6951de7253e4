import { migrations } from '../../migrations/index.js';
import { CONNECTIONS_PER_PROCESS } from '../database/data-source.js';
import { danger, type Finding, ok, warning } from './check.js';
import { type MysqlFacts, READ_ONLY_VARIABLES } from './mysql-facts.js';

const MIN_PACKET_BYTES = 16 * 1024 * 1024;
const SCHEMA_RIGHTS = ['CREATE', 'ALTER'];

export function checkMysql(facts: MysqlFacts, processes: number): Finding[] {
  return [server(facts), ...rights(facts), flush(facts), packet(facts), connections(facts, processes), schema(facts)];
}

function server({ variables, writeFault }: MysqlFacts): Finding {
  const readOnly = READ_ONLY_VARIABLES.find((name) => variables[name] === 'ON');
  if (readOnly)
    return danger('mysql_server', `${readOnly} is on, so no order is stored.`, 'Point DATABASE_URL at the primary.');
  if (writeFault)
    return danger(
      'mysql_server',
      `It takes no write: ${writeFault}.`,
      'End what holds it, such as a backup under FLUSH TABLES WITH READ LOCK.',
    );
  return ok('mysql_server', `Version ${variables.version}.`);
}

function rights(facts: MysqlFacts): Finding[] {
  const { missingRights, writeFault } = facts;
  if (missingRights.length === 0)
    return writeFault ? [] : [ok('mysql_rights', 'The user has the rights that it needs.')];
  const detail = `The user lacks ${missingRights.join(', ')} on the database`;
  const remedy = 'Run GRANT ALL ON <database>.* TO <user>.';
  const canBoot = pendingOf(facts).length === 0 && missingRights.every((right) => SCHEMA_RIGHTS.includes(right));
  return [
    canBoot
      ? warning('mysql_rights', `${detail}, which an upgrade needs.`, remedy)
      : danger('mysql_rights', `${detail}.`, remedy),
  ];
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
  if (facts.formatFault)
    return danger('migrations', `It cannot be opened: ${facts.formatFault}.`, 'Upgrade this instance.');
  const pending = pendingOf(facts);
  if (pending.length > 0)
    return warning(
      'migrations',
      `Pending migrations: ${pending.join(', ')}.`,
      'Stop any older release, and run "flashsale serve" before the sale.',
    );
  const newer = facts.migrations.filter((name) => !migrations.some((known) => known.name === name));
  if (newer.length > 0)
    return warning('migrations', `A newer version has migrated it: ${newer.join(', ')}.`, 'Upgrade this instance.');
  return ok('migrations', 'No migration is pending.');
}

function pendingOf(facts: MysqlFacts): string[] {
  return migrations.map(({ name }) => name).filter((name) => !facts.migrations.includes(name));
}
