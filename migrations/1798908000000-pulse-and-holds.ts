import type { QueryRunner } from 'typeorm';
import { alter, columnsOf } from './columns.js';
import { CreateTables } from './tables.js';

export class PulseAndHolds1798908000000 extends CreateTables {
  protected readonly tables = { cut_off_processes: 'id CHAR(36) NOT NULL PRIMARY KEY, seen_at DATETIME(3) NOT NULL' };

  // Older holds name no payment. Those from Redis will be stored under '', so the later of an order's two still counts.
  override async up(runner: QueryRunner): Promise<void> {
    await super.up(runner);
    if ((await columnsOf(runner, 'payment_holds')).includes('payment')) return;
    await alter(runner, 'payment_holds', [
      "ADD COLUMN payment VARBINARY(16) NOT NULL DEFAULT 'unnamed'",
      'DROP PRIMARY KEY',
      'ADD PRIMARY KEY (order_id, payment)',
    ]);
  }

  override down(): Promise<void> {
    throw new Error('a change of format cannot be undone: restore the backup, and empty Redis');
  }
}
