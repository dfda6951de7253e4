import type { QueryRunner } from 'typeorm';
import { AddColumns } from './columns.js';

// Format 1 moves a ledger row on and leaves its mark, so a mark counts only at its own epoch and number.
export class HistoryMarks1798156890000 extends AddColumns {
  protected readonly columns = {
    ledgers: { history_mark: "VARCHAR(64) NOT NULL DEFAULT ''", marked_epoch: 'BIGINT NOT NULL DEFAULT 0' },
  };

  override async up(runner: QueryRunner): Promise<void> {
    await super.up(runner);
    await runner.query(
      `CREATE TABLE IF NOT EXISTS payment_holds (
         order_id BIGINT NOT NULL PRIMARY KEY, held_until BIGINT NOT NULL, KEY by_time (held_until)
       ) ENGINE = InnoDB`,
    );
  }

  override async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE IF EXISTS payment_holds');
    await super.down(runner);
  }
}
