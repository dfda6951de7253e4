import type { QueryRunner } from 'typeorm';
import { CreateTables } from './tables.js';

const REFUNDED = "IF(status = 'refunded', payments.amount, refunded_part)";
const REFUNDED_AT = 'IFNULL(refunded_at, refund_changed_at)';

// A failed refund is taken off a total that has a time. None was kept for WeChat Pay, nor by format 1 for Stripe.
const FILL_IN_TOTALS = `
  INSERT IGNORE INTO refund_reports (provider, reference, kind, id, amount, made_at, created_at)
  SELECT payments.provider, payments.reference, 'shop', CONCAT(payments.id, ' ', ${REFUNDED}), ${REFUNDED},
    ${REFUNDED_AT} DIV 1000, ${REFUNDED_AT}
  FROM payments LEFT JOIN stripe_reports AS known
    ON known.reference = payments.reference AND known.kind <> 'failure' AND known.amount >= payments.amount
  WHERE (payments.provider = 'wechat' AND ${REFUNDED} > 0)
    OR (payments.provider = 'stripe' AND status = 'refunded' AND known.reference IS NULL)`;

/** By the table that they replace. */
const COPIES = {
  stripe_reports: [
    "INSERT IGNORE INTO refund_reports SELECT 'stripe', reference, kind, id, amount, made_at, created_at FROM stripe_reports",
    FILL_IN_TOTALS,
  ],
  payment_remnants: [
    'INSERT IGNORE INTO payment_tombstones SELECT reference, provider, created_at FROM payment_remnants',
  ],
};

export class RefundReports1798672900000 extends CreateTables {
  protected readonly tables = {
    refund_reports: `
      provider VARBINARY(16) NOT NULL,
      reference VARBINARY(800) NOT NULL,
      kind ENUM('failure', 'total', 'shop') NOT NULL,
      id VARBINARY(800) NOT NULL,
      amount BIGINT NOT NULL,
      made_at BIGINT NOT NULL,
      created_at BIGINT NOT NULL,
      PRIMARY KEY (provider, reference, kind, id),
      KEY oldest (created_at)`,
    payment_tombstones: `
      reference VARBINARY(800) NOT NULL,
      provider VARBINARY(16) NOT NULL,
      created_at BIGINT NOT NULL,
      PRIMARY KEY (reference, provider),
      KEY oldest (created_at)`,
  };

  override async up(runner: QueryRunner): Promise<void> {
    await super.up(runner);
    for (const [table, statements] of Object.entries(COPIES)) {
      if (!(await runner.hasTable(table))) continue;
      for (const statement of statements) await runner.query(statement);
      await runner.query(`DROP TABLE ${table}`);
    }
  }

  override down(): Promise<void> {
    return Promise.reject(new Error('To go back, restore a backup.'));
  }
}
