import { CURRENCY, PRICE } from '../support/admin.js';
import { until } from '../support/until.js';
import type { Bench, Contender } from './bench.js';
import type { ConnectedCrowd, CrowdResult } from './crowd.js';
import { type PreparedRequest, purchases, request } from './requests.js';

export const PAYMENTS_PER_SECOND = 20;
export const PAID = '"status":"paid"';

const QUIET_MS = 500;

export interface Winner {
  orderId: string;
  buyerId: string;
  token: string;
}

/** Buyers who each have an unpaid order, which MySQL holds too. */
export async function makeWinners(bench: Bench, product: Contender, saleId: string, count: number): Promise<Winner[]> {
  const tokens = new Map(bench.session.buyers.take(count).map(({ id, token }) => [id, token]));
  const { path, body } = purchases(saleId);
  const requests = [...tokens.values()].map((token) => request('POST', path, { token, body }));
  await bench.sample(product, saleId, 201, { requests, count });
  const sql = `SELECT id, CAST(buyer_id AS CHAR) AS buyer_id FROM ${product.database}.orders WHERE sale_id = ?`;
  const winners = (await bench.stores.query<{ id: string; buyer_id: string }>(sql, [saleId]))
    .filter((row) => tokens.has(row.buyer_id))
    .map((row) => ({ orderId: row.id, buyerId: row.buyer_id, token: tokens.get(row.buyer_id)! }));
  if (winners.length < count) throw new Error(`Only ${winners.length} of ${count} buyers got an order`);
  return winners;
}

export function adminPayment({ admin }: Contender, { orderId }: Winner): PreparedRequest {
  const body = { provider: 'bench', reference: `ref-${orderId}`, amount: PRICE, currency: CURRENCY };
  const mark = `"orderId":"${orderId}"`;
  return request('POST', `/v1/admin/orders/${orderId}/payments`, { token: admin.token, body, mark });
}

/** The winners pay at a steady pace, whatever else goes on, on connections that are open already, as a shop's are. */
export function steadyPayments(bench: Bench, product: Contender, winners: Winner[]): Promise<ConnectedCrowd> {
  return bench.session.crowd.connect({
    url: product.url,
    requests: winners.map((winner) => adminPayment(product, winner)),
    status: 201,
    text: PAID,
    count: winners.length,
    rate: PAYMENTS_PER_SECOND,
    connections: Math.min(winners.length, 5 * PAYMENTS_PER_SECOND),
  });
}

export function failuresOf({ sent, good }: CrowdResult): number {
  return sent - good;
}

/** Gives the sale's orders, once the service has worked off what a crowd that is gone had sent. */
export async function untilSettled(product: Contender, saleId: string): Promise<number> {
  let [orders, changedAtMs] = [NaN, 0];
  await until('no more orders are made', async () => {
    const { total, available } = await product.admin.stock(saleId);
    if (total - available !== orders) [orders, changedAtMs] = [total - available, Date.now()];
    return Date.now() - changedAtMs > QUIET_MS;
  });
  await untilStored(product, saleId);
  return orders;
}

export function untilStored({ admin }: Contender, saleId: string): Promise<void> {
  const isStored = async (): Promise<boolean> => (await admin.stock(saleId)).unpersisted === 0;
  return until('MySQL has every change', () => isStored().catch(() => false));
}
