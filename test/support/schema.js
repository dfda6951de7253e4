import { randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import mysql from 'mysql2/promise';
import { cachedFolder, scriptsUnder } from './cache.js';

/** Gives a file of SQL that makes what the migrations make. They run only when one of them has changed. */
export function dumpSchema() {
  return withScratchDatabase(async (connection, url) => {
    const [[{ version }]] = await connection.query('SELECT VERSION() AS version');
    const migrations = scriptsUnder(join(import.meta.dirname, '../../dist/migrations'));
    const folder = await cachedFolder(
      'schema',
      [version, readFileSync(import.meta.filename), ...migrations],
      async (dir) => {
        const { Database } = await import('../../dist/src/database/database.js');
        const database = await Database.open(url, 0);
        await database.migrate().finally(() => database.close());
        writeFileSync(join(dir, 'schema.sql'), await dump(connection));
      },
    );
    return join(folder, 'schema.sql');
  });
}

export async function withScratchDatabase(work) {
  const name = `scratch_${randomBytes(6).toString('hex')}`;
  const url = new URL(process.env.TEST_DATABASE_URL);
  const connection = await mysql.createConnection({ uri: url.href, multipleStatements: true, dateStrings: true });
  url.pathname = name;
  await connection.query(`CREATE DATABASE ${name}; USE ${name}`);
  try {
    return await work(connection, url.href);
  } finally {
    await connection.query(`DROP DATABASE ${name}`).finally(() => connection.end());
  }
}

async function dump(connection) {
  const ask = async (sql, values) => (await connection.query({ sql, values, rowsAsArray: true }))[0];
  const statements = ['SET foreign_key_checks = 0'];
  for (const [table] of await ask('SHOW TABLES')) {
    const [[, create]] = await ask('SHOW CREATE TABLE ??', [table]);
    const rows = await ask('SELECT * FROM ??', [table]);
    statements.push(create);
    if (rows.length > 0) statements.push(connection.format('INSERT INTO ?? VALUES ?', [table, rows]));
  }
  return statements.join(';\n');
}
