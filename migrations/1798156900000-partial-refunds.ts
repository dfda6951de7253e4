import type { QueryRunner } from 'typeorm';
import { AddColumns } from './columns.js';
import { CreateTables } from './tables.js';

class RefundTables extends CreateTables {
  protected readonly tables = {
    stripe_reports: `
      reference VARBINARY(800) NOT NULL,
      kind ENUM('failure', 'total', 'shop') NOT NULL,
      id VARBINARY(800) NOT NULL,
      amount BIGINT NOT NULL,
      made_at BIGINT NOT NULL,
      created_at BIGINT NOT NULL,
      PRIMARY KEY (reference, kind, id),
      KEY oldest (created_at)`,
    postponed_refunds: `
      id BIGINT NOT NULL PRIMARY KEY,
      provider VARBINARY(16) NOT NULL,
      reference VARBINARY(800) NOT NULL`,
  };
}

export class PartialRefunds1798156900000 extends AddColumns {
  protected readonly columns = {
    payments: { refunded_part: 'BIGINT', refund_changed_at: 'BIGINT', refund_failed: 'BOOLEAN' },
    provider_payments: { is_one_total: 'BOOLEAN NOT NULL DEFAULT FALSE' },
  };

  override async up(runner: QueryRunner): Promise<void> {
    await super.up(runner);
    await new RefundTables().up(runner);
  }

  override async down(runner: QueryRunner): Promise<void> {
    await new RefundTables().down(runner);
    await super.down(runner);
  }
}
