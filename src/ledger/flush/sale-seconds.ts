import { quoted } from '../../database/escape.js';
import type { Change } from '../records/changes.js';
import { numberAt } from '../records/record-kind.js';
import { ORDER } from '../records/records.js';

const [QUANTITY, UNIT_PRICE, UPDATED_AT] = ['quantity', 'unitPrice', 'updatedAt'].map((field) =>
  ORDER.fields.indexOf(field),
) as [number, number, number];

const COUNTERS: Record<string, 'created' | 'paid' | 'expired' | undefined> = {
  'order.created': 'created',
  'order.paid': 'paid',
  'order.expired': 'expired',
};

/** Adds the changes to the sale's totals for each second, so that a trend never reads the orders themselves. */
export function countSecondsSql(saleId: string, changes: Change[]): string[] {
  const seconds = new Map<number, { created: number; paid: number; expired: number; revenue: bigint }>();
  for (const { tag, record } of changes) {
    const counter = COUNTERS[tag];
    if (!counter) continue;
    const second = Math.floor(numberAt(record, UPDATED_AT) / 1000);
    let totals = seconds.get(second);
    if (!totals) seconds.set(second, (totals = { created: 0, paid: 0, expired: 0, revenue: 0n }));
    totals[counter]++;
    if (counter === 'paid') totals.revenue += BigInt(numberAt(record, QUANTITY) * numberAt(record, UNIT_PRICE));
  }
  if (seconds.size === 0) return [];
  const rows = [...seconds].map(
    ([second, { created, paid, expired, revenue }]) =>
      `(${quoted(saleId)},${second},${created},${paid},${expired},${revenue})`,
  );
  return [
    `INSERT INTO sale_seconds (sale_id, second, created, paid, expired, revenue) VALUES ${rows.join()} ON DUPLICATE KEY UPDATE
       created = created + VALUES(created), paid = paid + VALUES(paid),
       expired = expired + VALUES(expired), revenue = revenue + VALUES(revenue)`,
  ];
}
