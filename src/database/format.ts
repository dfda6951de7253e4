import { setTimeout as sleep } from 'node:timers/promises';
import { migrations } from '../../migrations/index.js';
import { isMissingTable } from './mysql-errors.js';
import type { Sql } from './session.js';

/** The layout of all that a deployment stores. Processes of two formats never run side by side. */
export const FORMAT = 3;

// A process of any release reports to `mirrors` every second. One that has been silent this long counts as stopped.
const SILENT_SECONDS = 3;
const LOOK_EVERY_MS = 200;

/** Throws unless this release may migrate the database. */
export async function checkBeforeMigrating(sql: Sql): Promise<void> {
  await refuseNewerDatabase(sql);
  if ((await storedFormat(sql)) === FORMAT) return;
  // One that was killed a moment ago still looks alive.
  const giveUpMs = performance.now() + (SILENT_SECONDS + 0.5) * 1000;
  while (await isAnyProcessAlive(sql)) {
    if (performance.now() > giveUpMs) {
      throw new Error(
        'an older release is running on this database, so nothing was changed. ' +
          'Stop all of its processes, back up MySQL, and start this release again',
      );
    }
    await sleep(LOOK_EVERY_MS);
  }
}

export async function refuseNewerDatabase(sql: Sql): Promise<void> {
  const format = await storedFormat(sql);
  if (format > FORMAT) {
    throw new Error(`the database has format ${format}, and this release knows only up to ${FORMAT}: run a newer one`);
  }
}

/** For commands, which never migrate. */
export async function refuseUnmigratedDatabase(sql: Sql): Promise<void> {
  await refuseNewerDatabase(sql);
  const applied = (await rowsIfAny<{ name: string }>(sql, 'SELECT name FROM migrations')).map(({ name }) => name);
  if (migrations.some(({ name }) => !applied.includes(name))) {
    throw new Error(
      'the database has not been migrated to this release. Stop any older one, and run "flashsale serve" first',
    );
  }
}

async function storedFormat(sql: Sql): Promise<number> {
  const [row] = await rowsIfAny<{ format: number }>(sql, 'SELECT format FROM stored_format');
  return row?.format ?? 1;
}

async function isAnyProcessAlive(sql: Sql): Promise<boolean> {
  const recent = `SELECT 1 FROM mirrors WHERE seen_at > NOW(3) - INTERVAL ${SILENT_SECONDS} SECOND LIMIT 1`;
  return (await rowsIfAny(sql, recent)).length > 0;
}

/** A database that is empty or old may lack the table. */
function rowsIfAny<Row>(sql: Sql, statement: string): Promise<Row[]> {
  return sql.query<Row>(statement).catch((error: unknown) => {
    if (isMissingTable(error)) return [];
    throw error;
  });
}
