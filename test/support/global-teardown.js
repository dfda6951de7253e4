import mysql from 'mysql2/promise';

export default async function endRun() {
  try {
    await globalThis.sharedShop.close().finally(dropDatabases);
  } finally {
    await globalThis.stopSharedServers?.();
  }
}

/** Those of spare-databases.ts. The server may be one that outlives the run. */
async function dropDatabases() {
  const connection = await mysql.createConnection({ uri: process.env.TEST_DATABASE_URL, rowsAsArray: true });
  const [names] = await connection.query('SHOW DATABASES LIKE ?', [`${process.env.TEST_RUN}%`]);
  for (const [name] of names) await connection.query('DROP DATABASE ??', [name]);
  await connection.end();
}
