import type { Stock } from './admin.js';
import { exactly, type Row } from './scenario.js';
import type { Target } from './target.js';
import { within } from './until.js';

export interface OrderEntry {
  id: string;
  buyerId: string;
  status: string;
}

type StoredOrder = OrderEntry & { sku: string; quantity: number };

type Counters = Pick<Stock, 'available' | 'reserved' | 'sold'>;

const FLUSH_TIMEOUT_MS = 30_000;

/** Waits for the last flush. If that never comes, `bookRows` says so. */
export async function untilFlushed({ admin }: Target, saleId: string): Promise<void> {
  await within(FLUSH_TIMEOUT_MS, async () => (await admin.stock(saleId)).unpersisted === 0, 100);
}

/** Holds Redis and MySQL against what the buyers were told and what the counters must be. */
export async function bookRows(target: Target, saleId: string, told: OrderEntry[], wanted: Counters): Promise<Row[]> {
  const inRedis = await target.admin.stock(saleId);
  const stored = await storedOrders(target, saleId);
  const storedKeys = new Set(stored.map(keyOf));
  const audit = await target.admin.call<{ findings: { code: string }[] }>('GET', `/sales/${saleId}/audit`);
  return [
    counterRow('Redis', inRedis, wanted),
    ...(await storedCounters(target, saleId)).map((inMysql) => counterRow('MySQL', inMysql, wanted)),
    exactly('Changes not yet in MySQL', inRedis.unpersisted, 0),
    exactly('Order rows in MySQL', stored.length, told.length),
    exactly(
      'Orders that MySQL lacks or holds otherwise',
      told.filter((order) => !storedKeys.has(keyOf(order))).length,
      0,
    ),
    exactly('Audit findings', audit.findings.length, 0),
    ...[...new Set(audit.findings.map(({ code }) => code))].map((code) => ({ label: `  ${code}`, seen: '' })),
  ];
}

function keyOf({ id, buyerId, status }: OrderEntry): string {
  return `${id} ${buyerId} ${status}`;
}

function counterRow(store: string, counters: Counters, wantedCounters: Counters): Row {
  const format = ({ available, reserved, sold }: Counters): string =>
    [available, reserved, sold].map((count) => Number(count).toLocaleString('en-US')).join(' / ');
  const [seen, wanted] = [format(counters), format(wantedCounters)];
  return { label: `Units in ${store} (left / reserved / sold)`, seen, check: { wanted, holds: seen === wanted } };
}

/** Empty without a connection of our own, since no route shows MySQL's counters while a sale is open. */
async function storedCounters({ stores }: Target, saleId: string): Promise<Counters[]> {
  const sql = `SELECT SUM(total) - SUM(reserved) - SUM(sold) AS available, SUM(reserved) AS reserved, SUM(sold) AS sold
    FROM stock WHERE sale_id = ?`;
  return stores ? stores.query(sql, [saleId]) : [];
}

export async function storedOrders({ stores, admin }: Target, saleId: string): Promise<StoredOrder[]> {
  if (stores)
    return stores.query('SELECT id, buyer_id AS buyerId, status, sku, quantity FROM orders WHERE sale_id = ?', [
      saleId,
    ]);
  const orders: StoredOrder[] = [];
  const query = new URLSearchParams({ saleId, limit: '1000' });
  for (;;) {
    const page = await admin.call<{ data: StoredOrder[]; nextCursor: string | null }>(
      'GET',
      `/orders?${query.toString()}`,
    );
    orders.push(...page.data);
    if (!page.nextCursor) return orders;
    query.set('cursor', page.nextCursor);
  }
}
