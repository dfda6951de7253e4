import type { Database } from '../database/database.js';
import { isRejectedData } from '../database/mysql-errors.js';
import type { Sql } from '../database/session.js';
import { Problem } from '../http/problem.js';
import { FIRST_FORMAT, FORMAT } from '../database/format.js';

const LOCK_WAIT_SECONDS = 5;
// A process reports every second, so one that has been silent this long is known only by its lease on ids.
const SILENT_SECONDS = 3;

/** Thrown before anything is written, by a change that its sale's present format cannot hold. */
export class FormatNeeded extends Error {
  constructor(readonly format: number) {
    super(`the change needs format ${format}`);
  }
}

/** The request needs a format that an older process, which may still be alive, would misread. */
export class UpgradeUnfinished extends Problem {
  constructor(waitSeconds: number) {
    const wait = `Stop every process of the older release, and try again in ${waitSeconds} s, when its lease has ended.`;
    super('invalid_state', `This needs the upgrade to be finished. ${wait}`);
  }
}

/** Stops a boot. */
export async function refuseNewerDatabase(sql: Sql): Promise<void> {
  const format = await databaseFormat(sql);
  if (format > FORMAT) {
    throw new Error(`the database has format ${format}, and this release knows only up to ${FORMAT}: run a newer one`);
  }
}

/** Of the database, and of a sale if one is named. Throws `UpgradeUnfinished` while an older process may be alive. */
export async function raiseFormat(database: Database, format: number, saleId: string | null): Promise<void> {
  await raiseDatabaseFormat(database, format);
  if (saleId === null) return;
  await database.execute('UPDATE ledgers SET format = GREATEST(format, ?) WHERE sale_id = ?', [format, saleId]);
}

/** From here on no older release boots. */
async function raiseDatabaseFormat(database: Database, format: number): Promise<void> {
  if (format === FIRST_FORMAT || (await databaseFormat(database)) >= format) return;
  await database.withLock('format', LOCK_WAIT_SECONDS, async (sql) => {
    if ((await databaseFormat(sql)) >= format) return;
    const waitSeconds = await olderLeaseSeconds(sql, format);
    if (waitSeconds > 0) throw new UpgradeUnfinished(waitSeconds);
    await barOlderReleases(sql, format);
    await sql.execute('UPDATE stored_format SET format = ?', [format]);
  });
}

async function databaseFormat(sql: Sql): Promise<number> {
  const [row] = await sql.query<{ format: number }>('SELECT format FROM stored_format');
  return row!.format;
}

/** A process sells until its lease on ids ends, even without MySQL. Release 84c760e moves a lease and not its mark. */
async function olderLeaseSeconds(sql: Sql, format: number): Promise<number> {
  const [row] = await sql.query<{ left_ms: string | null }>(
    `SELECT MAX(leased_until) - UNIX_TIMESTAMP(NOW(3)) * 1000 AS left_ms FROM id_nodes
     WHERE marked_until <> leased_until OR format < ?`,
    [format],
  );
  return Math.ceil(Number(row?.left_ms) / 1000);
}

/** Every process writes to `mirrors` as it boots. One that did so since the look at the leases fails the CHECK at once. */
async function barOlderReleases(sql: Sql, format: number): Promise<void> {
  const name = `needs_format_${format}`;
  const barred = await sql.query(
    'SELECT 1 FROM information_schema.table_constraints WHERE constraint_schema = DATABASE() AND constraint_name = ?',
    [name],
  );
  if (barred.length > 0) return;
  await sql.execute('DELETE FROM mirrors WHERE format < ? AND seen_at < NOW(3) - INTERVAL ? SECOND', [
    format,
    SILENT_SECONDS,
  ]);
  try {
    await sql.execute(`ALTER TABLE mirrors ADD CONSTRAINT ${name} CHECK (format >= ${format})`);
  } catch (error) {
    if (!isRejectedData(error)) throw error;
    throw new UpgradeUnfinished(Math.max(SILENT_SECONDS, await olderLeaseSeconds(sql, format)));
  }
}
