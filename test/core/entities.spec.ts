import { randomBytes } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { resolve } from 'node:path';
import mysql from 'mysql2/promise';
import { getMetadataArgsStorage, In } from 'typeorm';
import { AdminKey } from '../../src/auth/admin-keys/admin-key.entity.js';
import { Database } from '../../src/database/database.js';
import { ENTITIES } from '../../src/entities.js';
import { Follow } from '../../src/inbox/follow.entity.js';
import { Unavailable } from '../../src/runtime/unavailable.js';

const name = `entities_${randomBytes(6).toString('hex')}`;
let other: mysql.Connection;
let database: Database;

beforeAll(async () => {
  const url = new URL(process.env.TEST_DATABASE_URL!);
  other = await mysql.createConnection(url.href);
  await other.query(`CREATE DATABASE ${name}`);
  await other.query(`USE ${name}`);
  url.pathname = name;
  database = await Database.open(url.href, 0, ENTITIES);
  await database.migrate();
});

afterAll(async () => {
  await database.close();
  await other.query(`DROP DATABASE ${name}`);
  await other.end();
});

function declared(entity) {
  const { driver } = database.dataSource;
  const { columns, primaryColumns, indices } = database.dataSource.getMetadata(entity);
  const namesOf = (some) => some.map((column) => column.databaseName).join();
  return [
    ...columns.map((column) => {
      const size = column.enum?.map((value) => `'${value}'`).join() ?? column.length;
      const type = `${driver.normalizeType(column)}${size && `(${size})`}`;
      return `${column.databaseName} ${type} nullable=${column.isNullable} default=${driver.normalizeDefault(column) ?? 'NULL'}`.replace(
        /default='(.*)'/,
        'default=$1',
      );
    }),
    `PRIMARY (${namesOf(primaryColumns)}) unique=true`,
    ...indices.map((index) => `${index.name} (${namesOf(index.columns)}) unique=${index.isUnique}`),
  ].toSorted();
}

// TypeORM's own comparison does not see the order of a key's columns.
async function migrated(table: string) {
  const columns = await database.query<any>(`SHOW COLUMNS FROM ${table}`);
  const keyParts = await database.query<any>(`SHOW INDEX FROM ${table}`);
  const keyNames = new Set(keyParts.map((part) => part.Key_name));
  return [
    // MariaDB gives each integer a display width.
    ...columns.map(
      ({ Field, Type, Null, Default }) =>
        `${Field} ${Type.replace(/int\(\d+\)/, 'int')} nullable=${Null === 'YES'} default=${Default ?? 'NULL'}`,
    ),
    ...[...keyNames].map((key) => {
      const parts = keyParts.filter((part) => part.Key_name === key);
      return `${key} (${parts.map((part) => part.Column_name).join()}) unique=${Number(parts[0].Non_unique) === 0}`;
    }),
  ].toSorted();
}

describe('entities', () => {
  it.each(ENTITIES)('%p has the columns, keys and indexes that the migrations make', async (entity) => {
    expect(declared(entity)).toEqual(await migrated(database.dataSource.getMetadata(entity).tableName));
  });

  it.each([
    'ADD note TEXT',
    'DROP awaits_start',
    'MODIFY buyer_id VARCHAR(512) NOT NULL',
    'MODIFY buyer_id VARBINARY(511) NOT NULL',
    'MODIFY awaits_start BOOLEAN',
    'ALTER awaits_start SET DEFAULT 1',
    'DROP PRIMARY KEY, ADD PRIMARY KEY (sale_created_at, sale_id, buyer_id)',
    'DROP KEY by_buyer',
    'DROP KEY by_buyer, ADD UNIQUE KEY by_buyer (buyer_id)',
  ])('no longer match a table after %s', async (change) => {
    await database.execute('DROP TABLE IF EXISTS altered');
    await database.execute('CREATE TABLE altered LIKE follows');
    expect(await migrated('altered')).toEqual(declared(Follow));

    await database.execute(`ALTER TABLE altered ${change}`);

    expect(await migrated('altered')).not.toEqual(declared(Follow));
  });

  it('are all listed', async () => {
    const files = readdirSync('src', { recursive: true, encoding: 'utf8' });
    for (const file of files) if (file.endsWith('.entity.ts')) await import(resolve('src', file));

    expect(new Set(getMetadataArgsStorage().tables.map(({ target }) => target))).toEqual(new Set(ENTITIES));
  });
});

describe('a repository', () => {
  const keys = () => database.dataSource.getRepository(AdminKey);
  const key = (id: string) => ({ id, name: 'till', role: 'shop' as const, tokenDigest: 'd', createdAt: 1 });

  it('tells apart ids that are the same double', async () => {
    const [first, second] = ['9007199254740992', '9007199254740993'];
    await keys().insert([key(first), key(second)]);

    await keys().delete({ id: In([first, '1']) });

    expect(await keys().findBy({ id: In([first, second]) })).toEqual([key(second)]);
    expect(keys().createQueryBuilder().where({ id: second }).getQueryAndParameters()[1]).toEqual([BigInt(second)]);
  });

  it('keeps and compares text byte for byte', async () => {
    const follows = database.dataSource.getRepository(Follow);
    const buyerIds = ['zoë', 'Zoë', 'zoe', 'zoë ', "\\' ? :orm_param_0 😀"];
    await follows.insert(buyerIds.map((buyerId) => ({ saleId: 's', saleCreatedAt: 1, buyerId, awaitsStart: true })));

    for (const buyerId of buyerIds) expect(await follows.findBy({ buyerId })).toMatchObject([{ buyerId }]);
  });

  it('has our settings, also on a new connection', async () => {
    const read = () => keys().query('SELECT @@sql_mode AS mode, @@time_zone AS zone, SLEEP(0.05)');

    for (const rows of await Promise.all(Array.from({ length: 8 }, read))) {
      expect(rows).toMatchObject([{ mode: 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', zone: '+00:00' }]);
    }
  });

  it('is unavailable when a row stays locked, or its time is up', async () => {
    await keys().insert(key('10'));
    await other.query('START TRANSACTION');
    await other.query('SELECT 1 FROM admin_keys WHERE id = 10 FOR UPDATE');

    const [locked, late] = await Promise.all([
      keys()
        .delete({ id: '10' })
        .catch((error) => error),
      database.withTimeout(50, ({ manager }) => manager.delete(AdminKey, { id: '10' })).catch((error) => error),
    ]);
    await other.query('ROLLBACK');

    expect(locked).toBeInstanceOf(Unavailable);
    expect(locked.message).toContain('Lock wait timeout');
    expect(late).toBeInstanceOf(Unavailable);
    expect(late.message).toContain('took more than 50 ms');
  });

  it('is unavailable when its connection is lost, and works again on the next', async () => {
    const lost = database.transaction(async (sql) => {
      const [row] = await sql.query<{ id: string }>('SELECT CONNECTION_ID() AS id');
      await other.query(`KILL ${row!.id}`);
      await sql.manager.insert(AdminKey, key('20'));
    });

    await expect(lost).rejects.toBeInstanceOf(Unavailable);
    expect(await keys().existsBy({ id: '20' })).toBe(false);
  });

  it('saves within the transaction, which runs again after a lock conflict', async () => {
    let attempts = 0;

    await database.transaction(async ({ manager }) => {
      await manager.save(AdminKey, key(`3${++attempts}`));
      if (attempts === 1) await manager.query("SIGNAL SQLSTATE '40001' SET MYSQL_ERRNO = 1213");
    });

    expect(await keys().findBy({ id: In(['31', '32']) })).toEqual([key('32')]);
  });
});
