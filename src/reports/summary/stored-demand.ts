import type { Database } from '../../database/database.js';
import type { Sql } from '../../database/session.js';
import { decodeBusiest, withRequests } from './busiest.js';
import type { Demand, Tally } from './demand.js';
import { hashOfBuyer, PeopleCount } from './people-count.js';

const ROWS_PER_STATEMENT = 50;
const ERASE_TIMEOUT_MS = 120_000;

/** A row of `sale_demand`. Its `data` is a `PeopleCount`, or for `busiest` the list of those buyers. */
export interface DemandRow {
  kind: 'busiest' | 'buyers' | 'winners' | 'refusal' | 'item';
  /** A refusal's code or an item's SKU. */
  name: string;
  requests: string;
  people: string;
  data: string;
}

/** Merges one process's counts into those of all. Call it in a transaction. */
export async function storeDemand(sql: Sql, saleId: string, demand: Demand): Promise<void> {
  // This row is the lock for the sale's rows. An erasure or a deletion that is not seen below waits for it.
  await sql.execute("INSERT INTO sale_demand VALUES (?, 'busiest', '', 0, 0, '') ON DUPLICATE KEY UPDATE people = 0", [
    saleId,
  ]);
  const ofBusiest = "WHERE sale_id = ? AND kind = 'busiest'";
  const [busiest] = await sql.query<DemandRow>(`SELECT data FROM sale_demand JOIN sales USING (sale_id) ${ofBusiest}`, [
    saleId,
  ]);
  if (!busiest) {
    await sql.execute('DELETE FROM sale_demand WHERE sale_id = ?', [saleId]);
    return;
  }
  const erased = await sql.query<{ buyer_hash: number; new_hash: number }>(
    'SELECT buyer_hash, new_hash FROM recent_erasures WHERE erased_at >= NOW(3) - INTERVAL ? SECOND',
    [Math.ceil((performance.now() - demand.sinceMs) / 1000) + 1],
  );
  for (const { buyer_hash, new_hash } of erased) demand.erase(buyer_hash, new_hash);

  const list = withRequests(decodeBusiest(busiest.data), demand.requestsByBuyer);
  await sql.execute(`UPDATE sale_demand SET data = ? ${ofBusiest}`, [JSON.stringify(list), saleId]);
  const rows: NamedTally[] = [
    ['buyers', '', demand.buyers],
    ['winners', '', demand.winners],
    ...[...demand.byRefusal].map(([code, tally]): NamedTally => ['refusal', code, tally]),
    ...(await realItems(sql, saleId, demand)),
  ];
  while (rows.length > 0) await addTallies(sql, saleId, rows.splice(0, ROWS_PER_STATEMENT));
}

type NamedTally = [kind: DemandRow['kind'], name: string, tally: Tally];

async function realItems(sql: Sql, saleId: string, { bySku }: Demand): Promise<NamedTally[]> {
  if (bySku.size === 0) return [];
  const items = await sql.query<{ sku: string }>('SELECT sku FROM stock WHERE sale_id = ?', [saleId]);
  return items.filter(({ sku }) => bySku.has(sku)).map(({ sku }) => ['item', sku, bySku.get(sku)!]);
}

async function addTallies(sql: Sql, saleId: string, tallies: NamedTally[]): Promise<void> {
  const stored = await sql.query<DemandRow>(
    'SELECT kind, name, data FROM sale_demand WHERE sale_id = ? AND kind IN (?) AND name IN (?) FOR UPDATE',
    [saleId, [...new Set(tallies.map(([kind]) => kind))], tallies.map(([, name]) => name)],
  );
  const rows = tallies.map(([kind, name, { requests, people }]) => {
    const all = PeopleCount.decode(stored.find((row) => row.kind === kind && row.name === name)?.data ?? '');
    all.merge(people);
    return [saleId, kind, name, requests, all.size, all.encode()];
  });
  await sql.execute(
    `INSERT INTO sale_demand VALUES ?
     ON DUPLICATE KEY UPDATE requests = requests + VALUES(requests), people = VALUES(people), data = VALUES(data)`,
    [rows],
  );
}

/** Takes a buyer off the lists of the busiest, and counts them under their new name. */
export async function eraseFromDemand(database: Database, buyerId: string, newName: string): Promise<void> {
  const [hash, newHash] = [hashOfBuyer(buyerId), hashOfBuyer(newName)];
  // For the processes that have counted the buyer, and not yet stored that.
  await database.execute('REPLACE INTO recent_erasures VALUES (?, ?, NOW(3))', [hash, newHash]);
  await database.transaction(async (sql) => {
    const rows = await sql.query<DemandRow & { sale_id: string }>(
      `SELECT sale_id, kind, name, data FROM sale_demand WHERE INSTR(data, IF(kind = 'busiest', ?, ?)) FOR UPDATE`,
      [JSON.stringify(buyerId), `,${hash},`],
      ERASE_TIMEOUT_MS,
    );
    for (const { sale_id, kind, name, data } of rows) {
      const erased =
        kind === 'busiest'
          ? JSON.stringify(decodeBusiest(data).filter(([id]) => id !== buyerId))
          : data.replace(`,${hash},`, `,${newHash},`);
      const update = 'UPDATE sale_demand SET data = ? WHERE sale_id = ? AND kind = ? AND name = ?';
      await sql.execute(update, [erased, sale_id, kind, name]);
    }
  });
}
