import type { MigrationInterface, QueryRunner } from 'typeorm';
import { alter, columnsOf } from './columns.js';

/** Begins format 3, and shuts out the older ones. Each step is safe to run again. */
export class OneFormat1798600000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await barOlderBoots(runner);
    await runner.query('UPDATE stored_format SET format = 3');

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
    // Format 1 also queued events that format 2 had left to trail behind. They are queued again, in their turn.
    await runner.query(
      `DELETE delivery FROM webhooks JOIN webhook_deliveries delivery
         ON delivery.webhook_id = webhooks.id AND delivery.event_id > webhooks.trailing_event_id
       WHERE delivery.type NOT IN ('order.paid', 'order.refunded') AND delivery.type NOT LIKE 'payment.%'`,
    );
  }

  down(): Promise<void> {
    throw new Error('a change of format cannot be undone: restore the backup, and empty Redis');
  }
}

/** Format 1 never reads `stored_format`, but every process writes to `mirrors` as it boots. Its error shows this name. */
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
