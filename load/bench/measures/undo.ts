import { setTimeout as sleep } from 'node:timers/promises';
import { type Admin, CURRENCY, PRICE } from '../../support/admin.js';
import { until } from '../../support/until.js';
import type { Contender, Measure } from '../bench.js';
import { makeWinners, PAYMENTS_PER_SECOND, untilStored, type Winner } from '../winners.js';

const ORDERS = 100_000;
const MOST_PAYERS = 2000;
const REASON = 'The price was wrong.';

interface Payment {
  status: string;
  reason: string | null;
  tookMs: number;
}

export default {
  summary: '100,000 unpaid orders are cancelled at once, while their buyers pay',
  onRequest: true,

  async run(bench) {
    const { report, stores } = bench;
    const product = await bench.startProduct();
    const { admin, database } = product;
    const saleId = await admin.openSale({ stock: ORDERS });
    const [bystander, ...payers] = await makeWinners(bench, product, saleId, MOST_PAYERS + 1);
    await bench.sample(product, saleId, 201, { count: ORDERS - MOST_PAYERS - 1 });

    const startedAt = performance.now();
    let seconds: number | undefined;
    const cancelling = admin
      .call<{ cancelled: number }>('POST', `/sales/${saleId}/cancel-unpaid`, { reason: REASON })
      .finally(() => (seconds = (performance.now() - startedAt) / 1000));
    const payments: Payment[] = [];
    let longestBacklog = 0;
    const payMeanwhile = async (): Promise<void> => {
      for (const payer of payers) {
        if (seconds !== undefined) return;
        payments.push(await pay(admin, payer));
        longestBacklog = Math.max(longestBacklog, (await admin.stock(saleId)).unpersisted);
        await sleep(1000 / PAYMENTS_PER_SECOND);
      }
    };
    const [{ cancelled }] = await Promise.all([cancelling, payMeanwhile()]);
    await untilStored(product, saleId);

    const count = async (table: string, condition: string, ...values: string[]): Promise<number> => {
      const sql = `SELECT COUNT(*) AS count FROM ${database}.${table} WHERE sale_id = ? AND ${condition}`;
      return Number((await stores.query<{ count: string }>(sql, [saleId, ...values]))[0]?.count);
    };
    const applied = payments.filter(({ status }) => status === 'applied').length;
    const due = payments.filter(({ status, reason }) => status === 'refund_due' && reason === 'cancelled').length;
    const differences = [
      payments.length - applied - due,
      ORDERS - applied - cancelled,
      applied - (await count('orders', "status = 'paid'")),
      applied - (await count('payments', "status = 'applied'")),
      due - (await count('payments', "status = 'refund_due'")),
      cancelled - (await count('orders', "status = 'cancelled' AND LOCATE(?, cancel_reason)", REASON)),
      cancelled - (await admin.stock(saleId)).available,
      (await admin.call<{ findings: unknown[] }>('GET', `/sales/${saleId}/audit`)).findings.length,
    ];
    await until('a buyer finds the reason in their inbox', () => isToldWhy(product, bystander!));

    report.figure('Cancelling 100,000 orders', seconds!, 's');
    report.figure('  the longest backlog', longestBacklog, 'changes');
    report.figure('  payments that came first, and kept their orders', applied);
    report.figure('  payments that came after, and are due for refund', due);
    if (applied === 0 || due === 0) report.fault('undo', 'the payments did not overlap the cancelling');
    report.figure('  the slowest payment', Math.max(...payments.map(({ tookMs }) => tookMs)), 'ms');
    report.mustBeZero('  counts that differ among replies, MySQL and Redis', differences.filter(Boolean).length);
  },
} satisfies Measure;

async function pay(admin: Admin, { orderId }: Winner): Promise<Payment> {
  const startedAt = performance.now();
  const body = { provider: 'bench', reference: `ref-${orderId}`, amount: PRICE, currency: CURRENCY };
  const payment = await admin.call<Payment>('POST', `/orders/${orderId}/payments`, body);
  return { ...payment, tookMs: performance.now() - startedAt };
}

async function isToldWhy({ url }: Contender, { token }: Winner): Promise<boolean> {
  const reply = await fetch(`${url}/v1/inbox`, { headers: { authorization: `Bearer ${token}` } });
  return reply.ok && (await reply.text()).includes(REASON);
}
