import { readFileSync } from 'node:fs';
import mysql from 'mysql2/promise';
import { oncePerWorker } from './once-per-worker.js';
import { unique } from './tokens.js';

// Making and dropping all tables costs MySQL more than most files' tests do, so a worker's shops reuse their databases.

export interface MigratedDatabase {
  name: string;
  /** How MySQL described each table when it was new. */
  shapes: Map<string, string>;
}

const spares = oncePerWorker('spare databases', (): MigratedDatabase[] => []);

/** A database on the shared MySQL, just as the migrations leave it. global-teardown.js drops it. */
export async function takeDatabase(): Promise<MigratedDatabase> {
  const schema = readFileSync(process.env.TEST_SCHEMA!, 'utf8');
  const connection = await mysql.createConnection({ uri: process.env.TEST_DATABASE_URL, multipleStatements: true });
  try {
    const spare = spares.pop();
    return spare ? await reset(connection, spare, schema) : await create(connection, schema);
  } finally {
    await connection.end();
  }
}

/** Nothing may use it any more. */
export function giveBackDatabase(database: MigratedDatabase): void {
  spares.push(database);
}

/** For an empty database on another MySQL. */
export async function copySchemaTo(databaseUrl: string): Promise<void> {
  const connection = await mysql.createConnection({ uri: databaseUrl, multipleStatements: true });
  await connection.query(readFileSync(process.env.TEST_SCHEMA!, 'utf8')).finally(() => connection.end());
}

async function create(connection: mysql.Connection, schema: string): Promise<MigratedDatabase> {
  const name = unique(process.env.TEST_RUN!).replaceAll('-', '_');
  await connection.query(`CREATE DATABASE ${name}; USE ${name}; ${schema}`);
  return { name, shapes: await readShapes(connection) };
}

/** A table that was altered, or whose AUTO_INCREMENT has moved, is made anew. The others are emptied. */
async function reset(connection: mysql.Connection, spare: MigratedDatabase, schema: string): Promise<MigratedDatabase> {
  await connection.query(`USE ${spare.name}; SET foreign_key_checks = 0`);
  const [triggers] = await connection.query<any[]>('SHOW TRIGGERS');
  const shapes = await readShapes(connection);
  const statements = [
    ...triggers.map(({ Trigger }) => `DROP TRIGGER ${Trigger}`),
    ...[...shapes].map(
      ([table, shape]) => `${shape === spare.shapes.get(table) ? 'DELETE FROM' : 'DROP TABLE'} \`${table}\``,
    ),
    ...[...spare.shapes].filter(([table, shape]) => shape !== shapes.get(table)).map(([, shape]) => shape),
    ...schema.split(';\n').filter((statement) => statement.startsWith('INSERT')),
  ];
  await connection.query(statements.join(';'));
  return spare;
}

async function readShapes(connection: mysql.Connection): Promise<Map<string, string>> {
  const [tables] = await connection.query<any[]>({ sql: 'SHOW TABLES', rowsAsArray: true });
  const sql = tables.map(([table]) => `SHOW CREATE TABLE \`${table}\``).join(';');
  const [results] = await connection.query<any[]>({ sql, rowsAsArray: true });
  return new Map(results.map(([[table, shape]]) => [table, shape]));
}
