import { eventually, type Resource, type Shop, until } from '../support/index.js';

/** Every row of every table that the schema has, as text. */
export async function dump(shop: Shop): Promise<Record<string, string[]>> {
  const tables: Record<string, string[]> = {};
  for (const row of await shop.sql('SHOW TABLES')) {
    const table = Object.values<string>(row)[0]!;
    tables[table] = (await shop.sql(`SELECT * FROM ${table}`)).map((found: object) => Object.values(found).join('\t'));
  }
  return tables;
}

/** Each of the deployment's keys in Redis, with all that it holds. */
async function redisDump(shop: Shop): Promise<Record<string, string[]>> {
  const reads: Record<string, (key: string) => string[]> = {
    string: (key) => ['GET', key],
    hash: (key) => ['HGETALL', key],
    list: (key) => ['LRANGE', key, '0', '-1'],
    set: (key) => ['SMEMBERS', key],
    zset: (key) => ['ZRANGE', key, '0', '-1'],
    stream: (key) => ['XRANGE', key, '-', '+'],
    none: (key) => ['EXISTS', key],
  };
  const keys: Record<string, string[]> = {};
  for (const key of await shop.keys()) {
    const [command, ...args] = reads[await shop.redis.type(key)]!(key);
    const value = await shop.redis.call(command!, ...args);
    keys[`redis ${key.slice(shop.prefix.length + 1)}`] = [key, ...[value].flat(9).map(String)];
  }
  return keys;
}

/** The tables and Redis keys that hold any of the texts, plain, as JSON or as in a URL. */
export async function placesOf(shop: Shop, ...texts: string[]): Promise<string[]> {
  const forms = texts.flatMap((text) => [text, JSON.stringify(text).slice(1, -1), encodeURIComponent(text)]);
  return Object.entries({ ...(await dump(shop)), ...(await redisDump(shop)) })
    .filter(([, rows]) => rows.some((row) => forms.some((form) => row.includes(form))))
    .map(([place]) => place)
    .sort();
}

/** The tables that hold them, once a sale that is over has left Redis, and so has the hold of any slow payment. */
export function tracesOfSale(shop: Shop, ...texts: string[]): Promise<string[]> {
  return until(async () => {
    // BullMQ's logs of its last hundred jobs are named after their sales.
    const places = (await placesOf(shop, ...texts)).filter((place) => !/^redis \{_jobs\}:.+:events$/.test(place));
    expect(places.filter((place) => place.startsWith('redis '))).toEqual([]);
    return places;
  });
}

export async function tablesWithSaleId(shop: Shop): Promise<string[]> {
  const rows = await shop.sql(
    "SELECT table_name AS name FROM information_schema.columns WHERE table_schema = DATABASE() AND column_name = 'sale_id'",
  );
  return rows.map(({ name }: Resource) => name);
}

/** The sale needs `latePaymentSeconds: 0` and no unpaid order. */
export async function close(shop: Shop, sale: Resource): Promise<void> {
  await shop.control(sale, 'end');
  await shop.untilSaleIs(sale, 'closed');
}

export function untilStoredIn(shop: Shop, text: string, places: string[]): Promise<void> {
  return eventually(async () => {
    const found = await placesOf(shop, text);
    expect(places.filter((place) => !found.includes(place))).toEqual([]);
  });
}

/** While `work` runs, MySQL fails each `event` on the table, which cuts a job short at that point as a crash would. */
export async function whileFailing<T>(shop: Shop, event: string, table: string, work: () => Promise<T>): Promise<T> {
  const interrupt = "SIGNAL SQLSTATE '70100' SET MYSQL_ERRNO = 1317";
  await shop.sql(`CREATE TRIGGER failing BEFORE ${event} ON ${table} FOR EACH ROW ${interrupt}`);
  try {
    return await work();
  } finally {
    await shop.sql('DROP TRIGGER failing');
  }
}
