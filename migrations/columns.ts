import { setTimeout as sleep } from 'node:timers/promises';
import type { MigrationInterface, QueryRunner } from 'typeorm';

const LOCK_WAIT_TIMEOUT = 1205;
const ATTEMPTS = 150;

/** A migration that adds columns, and is safe to run again. A column takes NULL or has a default, for the rows that are there. */
export abstract class AddColumns implements MigrationInterface {
  /** Definitions by table name and column name. */
  protected abstract readonly columns: Record<string, Record<string, string>>;

  async up(runner: QueryRunner): Promise<void> {
    for (const [table, columns] of Object.entries(this.columns)) {
      const present = await columnsOf(runner, table);
      const missing = Object.entries(columns).filter(([name]) => !present.includes(name));
      await alter(
        runner,
        table,
        missing.map(([name, definition]) => `ADD COLUMN \`${name}\` ${definition}`),
      );
    }
  }

  async down(runner: QueryRunner): Promise<void> {
    for (const [table, columns] of Object.entries(this.columns)) {
      await alter(
        runner,
        table,
        Object.keys(columns).map((name) => `DROP COLUMN \`${name}\``),
      );
    }
  }
}

export async function columnsOf(runner: QueryRunner, table: string): Promise<string[]> {
  return ((await runner.query(`SHOW COLUMNS FROM ${table}`)) as { Field: string }[]).map(({ Field }) => Field);
}

/** Every query of a table waits behind an ALTER that waits, as for a backup. So it gives way after a second, and comes again. */
export async function alter(runner: QueryRunner, table: string, changes: string[]): Promise<void> {
  if (changes.length === 0) return;
  await runner.query('SET lock_wait_timeout = 1');
  try {
    for (let attempt = 1; ; attempt++) {
      try {
        await runner.query(`ALTER TABLE ${table} ${changes.join(', ')}`);
        return;
      } catch (error) {
        if ((error as { errno?: number }).errno !== LOCK_WAIT_TIMEOUT || attempt === ATTEMPTS) throw error;
        await sleep(3000);
      }
    }
  } finally {
    await runner.query('SET lock_wait_timeout = DEFAULT');
  }
}
