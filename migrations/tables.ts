import type { MigrationInterface, QueryRunner } from 'typeorm';

/** A migration that makes tables. MySQL cannot undo DDL, so one that was cut short must be safe to run again. */
export abstract class CreateTables implements MigrationInterface {
  /** Column and index definitions by table name. */
  protected abstract readonly tables: Record<string, string>;

  async up(runner: QueryRunner): Promise<void> {
    for (const [name, definition] of Object.entries(this.tables)) {
      await runner.query(
        `CREATE TABLE IF NOT EXISTS ${name} (${definition}) ENGINE = InnoDB CHARSET = utf8mb4 COLLATE = utf8mb4_bin`,
      );
    }
  }

  async down(runner: QueryRunner): Promise<void> {
    for (const name of Object.keys(this.tables)) await runner.query(`DROP TABLE IF EXISTS ${name}`);
  }
}
