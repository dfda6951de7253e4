import type { Sql } from '../database/session.js';
import { refuseNewerDatabase } from '../database/format.js';
import { Unavailable } from '../runtime/unavailable.js';

/** Aurora's readers have only `innodb_read_only`, and MariaDB says `tx_read_only`. */
export const READ_ONLY_VARIABLES = [
  'super_read_only',
  'read_only',
  'innodb_read_only',
  'transaction_read_only',
  'tx_read_only',
];
const VARIABLES = [
  'version',
  'innodb_flush_log_at_trx_commit',
  'log_bin',
  'sync_binlog',
  'max_allowed_packet',
  'max_connections',
  ...READ_ONLY_VARIABLES,
];
const NO_SUCH_TABLE = 1146;
const DENIED = 1142;

// MySQL checks a right before it looks for the table, so these change nothing, and roles and patterns count.
const RIGHT_PROBES = {
  SELECT: 'SELECT 1 FROM no_such_table',
  INSERT: 'INSERT INTO no_such_table VALUES (1)',
  UPDATE: 'UPDATE no_such_table SET n = 1',
  DELETE: 'DELETE FROM no_such_table',
  CREATE: 'CREATE TABLE no_such_copy LIKE no_such_table',
  ALTER: 'ALTER TABLE no_such_table ADD n INT',
};

export interface MysqlFacts {
  variables: Partial<Record<string, string>>;
  /** The names of those that have run. */
  migrations: string[];
  missingRights: string[];
  /** Why a write did not go through, as under a backup's lock. */
  writeFault?: string;
  /** Why this release may not open the database. */
  formatFault?: string;
}

export async function readMysqlFacts(sql: Sql, patienceMs: number): Promise<MysqlFacts> {
  const variables = await sql.query<{ Variable_name: string; Value: string }>(
    'SHOW GLOBAL VARIABLES WHERE Variable_name IN (?)',
    [VARIABLES],
  );
  // TypeORM's own way to list migrations would make their table.
  const applied = await sql.query<{ name: string }>('SELECT name FROM migrations').catch(unlessUnreadable);
  const facts: MysqlFacts = {
    variables: Object.fromEntries(variables.map((row) => [row.Variable_name, row.Value])),
    migrations: (applied ?? []).map(({ name }) => name),
    missingRights: [],
  };
  await refuseNewerDatabase(sql)
    .catch(unlessUnreadable)
    .catch((error: Error) => {
      if (error instanceof Unavailable) throw error;
      facts.formatFault = error.message;
    });
  try {
    await sql.execute('DELETE FROM migrations WHERE 1 = 0', [], patienceMs).catch(unlessUnreadable);
    for (const [right, probe] of Object.entries(RIGHT_PROBES)) {
      await sql.execute(probe, [], patienceMs).catch((error: { errno?: number }) => {
        if (error.errno === DENIED) facts.missingRights.push(right);
        return unlessUnreadable(error);
      });
    }
  } catch (error) {
    facts.writeFault = (error as Error).message;
  }
  return facts;
}

function unlessUnreadable(error: { errno?: number }): undefined {
  if (error.errno !== NO_SUCH_TABLE && error.errno !== DENIED) throw error;
}
