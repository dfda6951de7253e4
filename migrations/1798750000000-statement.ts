import type { QueryRunner } from 'typeorm';
import { AddColumns, alter } from './columns.js';
import { CreateTables } from './tables.js';

// Older releases kept only the total and the time of its last change, so all their refunds of a payment are one row.
const FILL_IN_REFUNDS = `
  INSERT IGNORE INTO payment_movements (payment_id, position, kind, amount, created_at)
  SELECT id, 1, 'refund', -IF(status = 'refunded', amount, refunded_part), COALESCE(refunded_at, refund_changed_at, created_at)
  FROM payments WHERE IF(status = 'refunded', amount, refunded_part) > 0`;

export class MovementFields1798750000000 extends AddColumns {
  protected readonly columns = { payments: { dispute_changed_at: 'BIGINT', movements: 'TEXT' } };
}

export class Statement1798750100000 extends CreateTables {
  protected readonly tables = {
    payment_movements: `
      payment_id BIGINT NOT NULL,
      position INT NOT NULL,
      kind ENUM('refund', 'refund_failed', 'chargeback', 'chargeback_reversed') NOT NULL,
      amount BIGINT NOT NULL,
      created_at BIGINT NOT NULL,
      PRIMARY KEY (payment_id, position),
      KEY by_time (created_at, payment_id, position)`,
    provider_disputes: `
      provider VARBINARY(16) NOT NULL,
      reference VARBINARY(800) NOT NULL,
      dispute_id VARBINARY(800) NOT NULL,
      status ENUM('open', 'lost', 'won') NOT NULL,
      amount BIGINT NOT NULL,
      currency VARBINARY(3) NOT NULL,
      created_at BIGINT NOT NULL,
      PRIMARY KEY (provider, reference, dispute_id),
      KEY oldest (created_at)`,
  };

  override async up(runner: QueryRunner): Promise<void> {
    await super.up(runner);
    const present = (await runner.query("SHOW INDEX FROM payments WHERE Key_name = 'by_time'")) as unknown[];
    if (present.length === 0) await alter(runner, 'payments', ['ADD KEY by_time (created_at, id)']);
    await runner.query(FILL_IN_REFUNDS);
  }
}
