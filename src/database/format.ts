import type { Sql } from './session.js';

/** The layout of all that a deployment stores. Processes of two formats never run side by side. */
export const FORMAT = 3;

export async function refuseNewerDatabase(sql: Sql): Promise<void> {
  const [row] = await sql.query<{ format: number }>('SELECT format FROM stored_format');
  if (row!.format > FORMAT) {
    throw new Error(
      `the database has format ${row!.format}, and this release knows only up to ${FORMAT}: run a newer one`,
    );
  }
}
