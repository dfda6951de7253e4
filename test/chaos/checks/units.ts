import type { Books, History, StoredOrder } from '../history.js';
import { groupBy, itemOf, type Report, unitsOf } from './common.js';

/** Stock and limits must hold at every instant, so both are judged at their peak. */
export function units(history: History, books: Books, report: Report): void {
  const { terms } = history;
  const parts = books.orders.flatMap((order) => partsOf(order, history));
  const isShipped = ({ status, backOnSale }: StoredOrder) => status === 'refunded' && !backOnSale;

  for (const { sku, stock: initial } of terms.items) {
    if (initial === undefined) continue;
    const orders = parts.filter((order) => (itemOf(terms, order.sku).stockOf ?? order.sku) === sku);
    const peak = peakUnits(orders.map((order) => (isShipped(order) ? { ...order, refundedAt: null } : order)));
    if (peak > initial) report('oversold', `${peak} units of ${sku} were out at once, of ${initial}`);

    const counters = books.stock.find((row) => row.sku === sku);
    const expected = {
      total: initial - unitsOf(orders.filter(isShipped)),
      reserved: unitsOf(orders.filter(({ status }) => status === 'pending_payment')),
      sold: unitsOf(orders.filter(({ status }) => status === 'paid')),
    };
    for (const name of ['total', 'reserved', 'sold'] as const) {
      if (counters?.[name] !== expected[name])
        report('books', `${name} of ${sku} is ${counters?.[name]}, but its orders make it ${expected[name]}`);
    }
  }

  for (const [buyerId, orders] of groupBy(parts, ({ buyerId }) => buyerId)) {
    const peak = peakUnits(orders);
    if (peak > terms.limitPerBuyer) report('over_limit', `${buyerId} held ${peak} units at once`);
    for (const { id, limitPerBuyer } of terms.groups ?? []) {
      const ofGroup = peakUnits(orders.filter(({ sku }) => itemOf(terms, sku).group === id));
      if (ofGroup > limitPerBuyer) report('over_limit', `${buyerId} held ${ofGroup} units of group ${id} at once`);
    }
  }
}

/** Units that went back early count as an order of their own, refunded when that was first asked for. Here it is one at most. */
function partsOf(order: StoredOrder, { exchanges }: History): StoredOrder[] {
  const { id, quantity, returnedPart, restockedPart, backOnSale, paidAt } = order;
  if (!returnedPart) return [order];
  const refundedAt = exchanges.find(({ request }) => request.returns?.[0].orderId === id)?.sentAtMs ?? null;
  return [
    { ...order, quantity: quantity - returnedPart },
    {
      ...order,
      quantity: returnedPart,
      status: 'refunded',
      refundedAt: refundedAt && Math.max(refundedAt, paidAt ?? 0),
      backOnSale: backOnSale || Boolean(restockedPart),
    },
  ];
}

function peakUnits(orders: StoredOrder[]): number {
  const steps: [atMs: number, delta: number][] = [];
  for (const { quantity, createdAt, paidAt, expiredAt, cancelledAt, refundedAt } of orders) {
    const hold = (fromMs: number, untilMs: number | null) => {
      steps.push([fromMs, quantity]);
      if (untilMs !== null) steps.push([untilMs, -quantity]);
    };
    hold(createdAt, expiredAt ?? cancelledAt ?? refundedAt);
    // A late payment takes the units again.
    if (expiredAt !== null && paidAt !== null) hold(paidAt, refundedAt);
  }
  let held = 0;
  let peak = 0;
  // Within one millisecond the order of events is unknown, so returns count first.
  for (const [, delta] of steps.sort((a, b) => a[0] - b[0] || a[1] - b[1])) peak = Math.max(peak, (held += delta));
  return peak;
}
