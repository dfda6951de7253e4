import type { Sql } from '../../database/session.js';
import { isSnowflake } from '../../http/validation/formats.js';
import { splitRecords } from '../records/changes.js';
import { ORDER_STATUSES, type OrderStatus } from '../records/order-status.js';
import type { RecordKind } from '../records/record-kind.js';
import { PAYMENT } from '../records/payment-record.js';
import { ADJUSTMENT, ENTRY, ITEM, ORDER, PERSON, SALE, STOCK } from '../records/records.js';
import type { KeyName } from '../records/sale-keys.js';
import { keyValue, selectEncoded, encodedPages } from '../records/stored-records.js';

const SECRET_FIELDS = ['seed', 'access', 'personKey', 'digests'];

/** The script gives only those that no person's record bears out. */
const STRAY_OWNERS: Comparison = {
  key: 'owners',
  code: 'owner_mismatch',
  storedFields: () => [],
  expected: () => Promise.resolve(new Map<string, string>()),
  normalize: (value) => value,
  describe: (_digest, buyerId) => `Redis gives buyer ${buyerId} a value that their record lacks.`,
};

/** How one of a sale's hashes follows from MySQL. */
export interface Comparison {
  key: KeyName;
  code: string;
  /** The fields that the hash must have, a page at a time. */
  storedFields(): AsyncIterable<string[]> | string[][];
  /** What these fields must hold. Those that must be missing are left out. */
  expected(fields: string[]): Promise<Map<string, string>>;
  /** Takes out of a value in Redis what may differ, such as the order of its parts. */
  normalize(value: string): string;
  describe(field: string, inRedis: string, inMysql: string): string;
}

export function comparisons(sql: Sql, saleId: string): Comparison[] {
  return [
    definition(sql, saleId),
    rows(sql, saleId, 'items', ITEM),
    rows(sql, saleId, 'stock', STOCK),
    orders(sql, saleId),
    tallies(sql, saleId),
    payments(sql, saleId),
    rows(sql, saleId, 'adjustments', ADJUSTMENT),
    rows(sql, saleId, 'entries', ENTRY),
    rows(sql, saleId, 'people', PERSON),
    STRAY_OWNERS,
  ];
}

function differences(what: string, names: string[], inRedis: string, inMysql: string): string {
  if (inRedis === '') return `${what} is in MySQL but not in Redis.`;
  if (inMysql === '') return `${what} is in Redis but not in MySQL.`;
  const [left, right] = [inRedis, inMysql].map((record) => record.split('\t')) as [string[], string[]];
  const show = (value = ''): string => (value === '' ? 'empty' : value.slice(0, 100));
  const parts = names.flatMap((name, at) => {
    if ((left[at] ?? '') === (right[at] ?? '')) return [];
    return SECRET_FIELDS.includes(name)
      ? [`${name} differs`]
      : [`${name} is ${show(left[at])} in Redis and ${show(right[at])} in MySQL`];
  });
  return `${what}: ${parts.join('; ') || 'Redis and MySQL differ'}.`;
}

async function* fieldsOf(
  sql: Sql,
  kind: RecordKind,
  saleId: string,
  fieldOf: (record: string) => string,
): AsyncGenerator<string[]> {
  for await (const records of encodedPages(sql, kind, saleId)) yield [...new Set(records.map(fieldOf))];
}

function rows(sql: Sql, saleId: string, key: KeyName, kind: RecordKind): Comparison {
  return {
    key,
    code: `${kind.name}_mismatch`,
    storedFields: () => fieldsOf(sql, kind, saleId, (record) => kind.keyOf(record)),
    async expected(fields) {
      const keys = (kind.keyType === 'id' ? fields.filter(isSnowflake) : fields).map((field) => keyValue(kind, field));
      const found =
        keys.length > 0
          ? await selectEncoded(sql, kind, `${kind.keyColumn} IN (?) AND sale_id = ?`, [keys, saleId])
          : [];
      return new Map(found.map(({ record }) => [kind.keyOf(record), record]));
    },
    normalize: (value) => value,
    describe: (field, inRedis, inMysql) => differences(`The ${kind.name} ${field}`, kind.fields, inRedis, inMysql),
  };
}

function definition(sql: Sql, saleId: string): Comparison {
  return {
    ...rows(sql, saleId, 'meta', SALE),
    storedFields: () => [['definition']],
    async expected() {
      const found = await selectEncoded(sql, SALE, 'sale_id = ?', [saleId]);
      return new Map(found.map(({ record }) => ['definition', record]));
    },
  };
}

/** An unpaid order must also have its deadline, or it would never expire. A hold may have put that off. */
function orders(sql: Sql, saleId: string): Comparison {
  const plain = rows(sql, saleId, 'orders', ORDER);
  const [statusAt, expiresAt] = [ORDER.fields.indexOf('status'), ORDER.fields.indexOf('expiresAt')];
  const withDeadline = (record: string): string => {
    const values = record.split('\t');
    return `${values[statusAt] === 'pending_payment' ? values[expiresAt] : ''}\t${record}`;
  };
  return {
    ...plain,
    expected: async (ids) =>
      new Map([...(await plain.expected(ids))].map(([id, record]) => [id, withDeadline(record)])),
    normalize(value) {
      const [deadline, ...values] = value.split('\t');
      return Number(deadline) > Number(values[expiresAt]) ? [values[expiresAt], ...values].join('\t') : value;
    },
    describe: (id, inRedis, inMysql) => differences(`The order ${id}`, ['deadline', ...ORDER.fields], inRedis, inMysql),
  };
}

function payments(sql: Sql, saleId: string): Comparison {
  const orderIdOf = (record: string): string => PAYMENT.decode(record).orderId;
  return {
    key: 'payments',
    code: 'payment_mismatch',
    storedFields: () => fieldsOf(sql, PAYMENT, saleId, orderIdOf),
    async expected(orderIds) {
      const found = await selectEncoded(sql, PAYMENT, 'order_id IN (?) AND sale_id = ?', [orderIds, saleId]);
      const joined = new Map<string, string>();
      for (const record of found.map(({ record }) => record).sort()) {
        const earlier = joined.get(orderIdOf(record));
        joined.set(orderIdOf(record), earlier ? `${earlier}\n${record}` : record);
      }
      return joined;
    },
    normalize: (value) => splitRecords(value).sort().join('\n'),
    describe: (orderId, inRedis, inMysql) =>
      differences(`A payment of order ${orderId}`, PAYMENT.fields, inRedis, inMysql),
  };
}

interface TallyRow {
  buyer_id: string;
  sku: string;
  status: OrderStatus;
  units: string;
  lapsed: string;
  orders: string;
}

function tallyRecord(units: unknown, lapsed: unknown, orders: unknown, bySku: [string, unknown][]): string {
  return [
    units,
    lapsed,
    orders,
    bySku
      .map(([sku, held]) => `${sku} × ${String(held)}`)
      .sort()
      .join(', '),
  ].join('\t');
}

function tallies(sql: Sql, saleId: string): Comparison {
  const buyerAt = ORDER.fields.indexOf('buyerId');
  return {
    key: 'buyers',
    code: 'tally_mismatch',
    storedFields: () => fieldsOf(sql, ORDER, saleId, (record) => record.split('\t', buyerAt + 1)[buyerAt]!),
    async expected(buyerIds) {
      const found = await sql.query<TallyRow>(
        `SELECT buyer_id, sku, status, SUM(quantity - IFNULL(returned_part, 0)) AS units, COUNT(lapsed) AS lapsed,
           COUNT(*) AS orders
         FROM orders FORCE INDEX (by_buyer) WHERE buyer_id IN (?) AND sale_id = ? GROUP BY buyer_id, sku, status`,
        [buyerIds, saleId],
      );
      const sums = new Map<string, { units: number; lapsed: number; orders: number; bySku: Map<string, number> }>();
      for (const row of found) {
        const sum = sums.get(row.buyer_id) ?? { units: 0, lapsed: 0, orders: 0, bySku: new Map<string, number>() };
        sums.set(row.buyer_id, sum);
        sum.lapsed += Number(row.lapsed);
        sum.orders += Number(row.orders);
        if (ORDER_STATUSES[row.status].counter === null) continue;
        sum.units += Number(row.units);
        sum.bySku.set(row.sku, (sum.bySku.get(row.sku) ?? 0) + Number(row.units));
      }
      return new Map(
        [...sums].map(([buyerId, sum]) => [buyerId, tallyRecord(sum.units, sum.lapsed, sum.orders, [...sum.bySku])]),
      );
    },
    normalize(value) {
      if (value === '') return '';
      const [units, lapsed, orders, , ...pairs] = value.split('\t');
      const bySku = pairs.flatMap((sku, at): [string, unknown][] => (at % 2 === 0 ? [[sku, pairs[at + 1]]] : []));
      return tallyRecord(units, lapsed, orders, bySku);
    },
    describe: (buyerId, inRedis, inMysql) =>
      differences(
        `The tally of buyer ${buyerId}`,
        ['units', 'lapsed orders', 'orders', 'units by SKU'],
        inRedis,
        inMysql,
      ),
  };
}
