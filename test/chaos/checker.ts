/** Holds a history against the books and the promises. It imports no code of the service. */
import type { Action, Allowance, Books, Exchange, History, StoredOrder } from './history.js';

export type FindingKind =
  /** An acknowledged purchase, cancel, entry or withdrawal that MySQL lacks. */
  | 'lost'
  | 'lost_payment'
  | 'doubled'
  | 'oversold'
  | 'over_limit'
  | 'winner_refused'
  | 'unasked'
  | 'expiry'
  | 'books'
  | 'reply';

export interface Finding {
  kind: FindingKind;
  detail: string;
}

export interface Verdict {
  /** Requests that succeeded, with their repeats counted once. */
  acknowledged: number;
  findings: Finding[];
  /** The findings that no promise allows. */
  violations: Finding[];
}

type Report = (kind: FindingKind, detail: string) => void;

export function check(history: History, books: Books, allowance: Allowance): Verdict {
  const findings: Finding[] = [];
  const report: Report = (kind, detail) => findings.push({ kind, detail });
  for (const rule of [purchases, cancels, payments, refunds, line, units, expiry, replies])
    rule(history, books, report);

  const isAllowed = ({ kind }: Finding) =>
    (kind === 'lost' && allowance.mayLoseUnflushed) || (kind === 'winner_refused' && allowance.hasTwoPrimaries);
  return {
    acknowledged: groupBy(history.exchanges.filter(succeeded), ({ action, intent }) => `${action} ${intent}`).size,
    findings,
    violations: findings.filter((finding) => !isAllowed(finding)),
  };
}

function purchases(history: History, { orders }: Books, report: Report): void {
  const ordersById = byId(orders);
  const ordersByKey = groupBy(orders, ({ retryKey }) => retryKey ?? '');
  const attemptsByKey = attemptsAt('purchase', history);
  const keysById = new Map<string, string>();

  for (const [key, attempts] of attemptsByKey) {
    const stored = ordersByKey.get(key) ?? [];
    if (stored.length > 1)
      report('doubled', `purchase ${key} is stored as ${stored.map(({ id }) => id).join(' and ')}`);

    for (const [id, [{ buyerId, request }]] of groupBy(attempts.filter(succeeded), ({ body }) => body.id)) {
      if ((keysById.get(id) ?? key) !== key) report('doubled', `order id ${id} was given to two purchases`);
      keysById.set(id, key);
      const order = ordersById.get(id);
      if (!order) report('lost', `order ${id} of purchase ${key} is not stored`);
      else if (order.buyerId !== buyerId || order.sku !== request.sku || order.quantity !== request.quantity)
        report('books', `order ${id} is not what purchase ${key} asked for`);
    }

    const refusal = attempts.find((attempt) => refused(attempt) && stored[0] && attempt.sentAtMs > stored[0].createdAt);
    if (refusal) report('winner_refused', `purchase ${key} had won, and its repeat was told ${refusal.body.code}`);
  }

  for (const { id, retryKey } of orders) {
    if (retryKey !== null && (attemptsByKey.get(retryKey) ?? []).every(refused))
      report('unasked', `order ${id} is stored, but its purchase was refused or never sent`);
  }
}

function cancels(history: History, { orders }: Books, report: Report): void {
  const ordersById = byId(orders);
  const attemptsById = attemptsAt('cancel', history);
  for (const [id, attempts] of attemptsById) {
    const status = ordersById.get(id)?.status;
    if (status !== 'cancelled' && attempts.some((attempt) => succeeded(attempt) && attempt.body.status === 'cancelled'))
      report('lost', `order ${id} was cancelled, but is ${status ?? 'not stored'}`);
  }
  for (const { id, status } of orders) {
    if (status === 'cancelled' && (attemptsById.get(id) ?? []).every(refused))
      report('unasked', `order ${id} is cancelled, but its cancel was refused or never sent`);
  }
}

function payments(history: History, books: Books, report: Report): void {
  const paymentsById = byId(books.payments);
  const attemptsByReference = attemptsAt('pay', history);
  for (const [reference, attempts] of attemptsByReference) {
    for (const [id, [{ request, body }]] of groupBy(attempts.filter(succeeded), ({ body }) => body.id)) {
      const stored = paymentsById.get(id);
      if (stored?.amount !== request.amount || stored?.orderId !== body.orderId || stored?.reason !== body.reason)
        report('lost_payment', `payment ${reference} is not stored as it was acknowledged`);
    }
  }

  for (const [reference, stored] of groupBy(books.payments, ({ reference }) => reference)) {
    if (stored.length > 1) report('doubled', `payment ${reference} is stored ${stored.length} times`);
    if ((attemptsByReference.get(reference) ?? []).every(refused))
      report('unasked', `payment ${reference} is stored, but was refused or never sent`);
  }

  const ordersById = byId(books.orders);
  for (const { reference, orderId, status, reason } of books.payments) {
    const order = ordersById.get(orderId);
    const isSound =
      reason === null ? order?.status === (status === 'applied' ? 'paid' : status) : order && status !== 'applied';
    if (!isSound) report('lost_payment', `payment ${reference} is ${status}, but its order is ${order?.status}`);
  }

  const buying = groupBy(
    books.payments.filter(({ reason }) => reason === null),
    ({ orderId }) => orderId,
  );
  for (const { id, status } of books.orders) {
    const count = buying.get(id)?.length ?? 0;
    if (count > 1) report('doubled', `order ${id} was paid for ${count} times`);
    if (count === 0 && (status === 'paid' || status === 'refunded')) report('books', `order ${id} has no payment`);
  }
}

function refunds(history: History, books: Books, report: Report): void {
  const paymentsById = byId(books.payments);
  const attemptsById = attemptsAt('refund', history);
  for (const [id, attempts] of attemptsById) {
    const done = attempts.find(succeeded);
    const stored = paymentsById.get(id);
    if (
      done &&
      (stored?.status !== 'refunded' || stored.restocked !== (done.request.restock && stored.reason === null))
    )
      report('lost_payment', `the refund of payment ${id} is not stored as it was acknowledged`);
  }
  for (const { id, status } of books.payments) {
    if (status === 'refunded' && (attemptsById.get(id) ?? []).every(refused))
      report('unasked', `payment ${id} is refunded, but its refund was refused or never sent`);
  }
}

/** In this workload a buyer enters a line at most once, and the line's orders are those without a retry key. */
function line(history: History, { orders, entries }: Books, report: Report): void {
  const entriesByBuyer = new Map(entries.map((entry) => [entry.buyerId, entry]));
  const ordersByBuyer = groupBy(
    orders.filter(({ retryKey }) => retryKey === null),
    ({ buyerId }) => buyerId,
  );
  const attemptsByBuyer = attemptsAt('enter', history);

  for (const [buyerId, attempts] of attemptsByBuyer) {
    if (attempts.some(succeeded) && !entriesByBuyer.has(buyerId)) report('lost', `${buyerId}'s entry is not stored`);
  }
  for (const [buyerId, attempts] of attemptsAt('withdraw', history)) {
    const state = entriesByBuyer.get(buyerId)?.state;
    if (state !== 'withdrawn' && attempts.some((attempt) => succeeded(attempt) && attempt.body.state === 'withdrawn'))
      report('lost', `${buyerId} withdrew, but the entry is ${state ?? 'not stored'}`);
  }
  for (const { buyerId, state, orderId } of entries) {
    if ((attemptsByBuyer.get(buyerId) ?? []).every(refused))
      report('unasked', `${buyerId}'s entry is stored, but was refused or never sent`);
    if (state === 'waiting') report('books', `${buyerId} still waits in a closed sale`);
    if (state === 'ordered' && !ordersByBuyer.get(buyerId)?.some(({ id }) => id === orderId))
      report('books', `${buyerId}'s entry names order ${orderId}, which is not stored`);
  }
  for (const [buyerId, made] of ordersByBuyer) {
    if (made.length > 1) report('doubled', `${buyerId}'s entry made ${made.length} orders`);
    else if (entriesByBuyer.get(buyerId)?.orderId !== made[0].id) report('unasked', `order ${made[0].id} has no entry`);
  }
}

/** Stock and limits must hold at every instant, so both are judged at their peak. */
function units({ stock, limitPerBuyer }: History, books: Books, report: Report): void {
  const restocked = new Set(books.payments.filter(({ restocked }) => restocked).map(({ orderId }) => orderId));
  const isShipped = ({ id, status }: StoredOrder) => status === 'refunded' && !restocked.has(id);

  for (const [sku, initial] of Object.entries(stock)) {
    const orders = books.orders.filter((order) => order.sku === sku);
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

  for (const [buyerId, orders] of groupBy(books.orders, ({ buyerId }) => buyerId)) {
    const peak = peakUnits(orders);
    if (peak > limitPerBuyer) report('over_limit', `${buyerId} held ${peak} units at once`);
  }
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

function expiry(_history: History, { orders }: Books, report: Report): void {
  for (const { id, status, expiresAt, expiredAt } of orders) {
    if (status === 'pending_payment') report('expiry', `order ${id} never expired`);
    if (expiredAt !== null && expiredAt < expiresAt) report('expiry', `order ${id} expired early`);
  }
}

/** A 404 is sound only for an order or an entry that was lost, and that loss is judged above. */
function replies({ exchanges }: History, { orders, entries }: Books, report: Report): void {
  const ordersById = byId(orders);
  const isUnknown = ({ action, intent, request }: Exchange) =>
    (action === 'cancel' && !ordersById.has(intent)) ||
    (action === 'pay' && !ordersById.has(request.orderId)) ||
    (action === 'withdraw' && !entries.some(({ buyerId }) => buyerId === intent));
  for (const exchange of exchanges) {
    const { action, intent, status, body } = exchange;
    if ([200, 201, 409, 503, 'broken'].includes(status) || (status === 404 && isUnknown(exchange))) continue;
    // An old primary knows nothing of what the new one has sold.
    report(status === 404 ? 'winner_refused' : 'reply', `${action} ${intent} got ${status} ${body?.detail ?? ''}`);
  }
}

function succeeded({ status }: Exchange): boolean {
  return status === 200 || status === 201;
}

/** Such a reply changed nothing. Any other failure leaves the outcome unknown. */
function refused({ status }: Exchange): boolean {
  return typeof status === 'number' && status >= 400 && status < 500;
}

function attemptsAt(action: Action, { exchanges }: History): Map<string, Exchange[]> {
  return groupBy(
    exchanges.filter((exchange) => exchange.action === action),
    ({ intent }) => intent,
  );
}

function unitsOf(orders: StoredOrder[]): number {
  return orders.reduce((sum, { quantity }) => sum + quantity, 0);
}

function byId<T extends { id: string }>(rows: T[]): Map<string, T> {
  return new Map(rows.map((row) => [row.id, row]));
}

function groupBy<T>(values: T[], keyOf: (value: T) => string): Map<string, [T, ...T[]]> {
  const groups = new Map<string, [T, ...T[]]>();
  for (const value of values) {
    const group = groups.get(keyOf(value));
    if (group) group.push(value);
    else groups.set(keyOf(value), [value]);
  }
  return groups;
}
