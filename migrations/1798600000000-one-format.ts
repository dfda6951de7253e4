import type { MigrationInterface, QueryRunner } from 'typeorm';
import { alter, columnsOf } from './columns.js';

/** Begins format 3, and shuts out the older ones. Each step is safe to run again. */
export class OneFormat1798600000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query('UPDATE stored_format SET format = 3');
    await barOlderBoots(runner);

    // An older process names this column to verify, flush, or make a sale.
    if ((await columnsOf(runner, 'ledgers')).includes('flushed_epoch')) {
      await alter(runner, 'ledgers', ['CHANGE flushed_epoch last_flush_epoch BIGINT NOT NULL']);
    }
    if ((await columnsOf(runner, 'ledgers')).includes('marked_epoch')) {
      // Format 1 wrote no marks, and left those of format 2 behind. upgrade.lua fills in the same ones in Redis.
      await runner.query(
        `UPDATE ledgers SET history_mark = IF(seq = 0, '', CONCAT(seq, '.0.0'))
         WHERE marked_epoch <> last_flush_epoch OR history_mark NOT LIKE CONCAT(seq, '.%')`,
      );
      await alter(runner, 'ledgers', ['DROP COLUMN marked_epoch', 'DROP COLUMN format']);
    }
    if ((await columnsOf(runner, 'id_nodes')).includes('format')) {
      await alter(runner, 'id_nodes', ['DROP COLUMN marked_until', 'DROP COLUMN format']);
    }
  }

  down(): Promise<void> {
    throw new Error('a change of format cannot be undone: restore the backup, and empty Redis');
  }
}

/** Format 1 never reads `stored_format`, but every process writes to `mirrors` as it boots. It will show the name. */
async function barOlderBoots(runner: QueryRunner): Promise<void> {
  const name = 'upgraded_so_run_a_newer_release';
  const found = (await runner.query(
    'SELECT 1 FROM information_schema.table_constraints WHERE constraint_schema = DATABASE() AND constraint_name = ?',
    [name],
  )) as unknown[];
  if (found.length > 0) return;
  await runner.query('DELETE FROM mirrors');
  await alter(runner, 'mirrors', [`ADD CONSTRAINT ${name} CHECK (format >= 3)`]);
}
