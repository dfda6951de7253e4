import type { Books, Exchange, History } from '../history.js';
import { attemptsAt, byId, cartsOf, groupBy, isFromLine, refused, type Report, succeeded } from './common.js';

const FATE = [
  'buyerId',
  'createdAt',
  'expiresAt',
  'paidAt',
  'expiredAt',
  'cancelledAt',
  'checkoutAdjustment',
  'checkoutReference',
] as const;

export function purchases(history: History, { orders }: Books, report: Report): void {
  const ordersById = byId(orders);
  const firstOrders = orders.filter(({ id, cartId }) => id === (cartId ?? id));
  const ordersByKey = groupBy(firstOrders, ({ retryKey }) => retryKey ?? '');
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
      else if (order.buyerId !== buyerId || contentsOf([order]) !== contentsOf([request.items?.[0] ?? request]))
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

export function carts(history: History, { orders }: Books, report: Report): void {
  const attemptsByKey = attemptsAt('purchase', history);
  for (const [cartId, cart] of cartsOf(orders.filter(({ cartId }) => cartId !== null))) {
    const key = cart.find(({ id }) => id === cartId)?.retryKey ?? '';
    if (contentsOf(cart) !== contentsOf(attemptsByKey.get(key)?.[0].request.items ?? []))
      report('split_cart', `cart ${cartId} holds ${contentsOf(cart)}, which is not what was asked for`);
    const fates = cart.map((order) => FATE.map((field) => order[field]).join());
    if (new Set(fates).size > 1)
      report('split_cart', `the orders of cart ${cartId} have parted: ${fates.join(' and ')}`);
  }
}

function contentsOf(wanted: { sku: string; quantity: number }[]): string {
  return wanted
    .map(({ sku, quantity }) => `${quantity} ${sku}`)
    .sort()
    .join(', ');
}

export function cancels(history: History, { orders }: Books, report: Report): void {
  const ordersById = byId(orders);
  const attemptsById = attemptsAt('cancel', history);
  for (const [id, attempts] of attemptsById) {
    const status = ordersById.get(id)?.status;
    if (status !== 'cancelled' && attempts.some((attempt) => succeeded(attempt) && attempt.body.status === 'cancelled'))
      report('lost', `order ${id} was cancelled, but is ${status ?? 'not stored'}`);
  }
  for (const [id, cart] of cartsOf(orders)) {
    if (cart[0].status === 'cancelled' && cart.flatMap((order) => attemptsById.get(order.id) ?? []).every(refused))
      report('unasked', `order ${id} is cancelled, but its cancel was refused or never sent`);
  }
}

/** In this workload a buyer enters a line at most once. */
export function line(history: History, { orders, entries }: Books, report: Report): void {
  const entriesByBuyer = new Map(entries.map((entry) => [entry.buyerId, entry]));
  const ordersByBuyer = groupBy(orders.filter(isFromLine), ({ buyerId }) => buyerId);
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

export function expiry({ paymentGraceMs }: History, { orders }: Books, report: Report): void {
  for (const { id, status, expiresAt, expiredAt } of orders) {
    if (status === 'pending_payment') report('expiry', `order ${id} never expired`);
    if (expiredAt !== null && expiredAt < expiresAt + paymentGraceMs) report('expiry', `order ${id} expired early`);
  }
}

/** A 404 is sound only for an order or an entry that was lost, and that loss is judged above. */
export function replies({ exchanges }: History, { orders, entries }: Books, report: Report): void {
  const ordersById = byId(orders);
  const isUnknown = ({ action, intent, request }: Exchange) =>
    (['cancel', 'adjust'].includes(action) && !ordersById.has(intent)) ||
    (['pay', 'checkout'].includes(action) && !ordersById.has(request.orderId)) ||
    (action === 'withdraw' && !entries.some(({ buyerId }) => buyerId === intent));
  for (const exchange of exchanges) {
    const { action, intent, status, body } = exchange;
    if (status === 'broken') report('broken', `${action} ${intent} was not answered by an instance`);
    if (
      [200, 201, 409, 503, 'broken'].includes(status) ||
      body?.code === 'not_eligible' ||
      (status === 404 && isUnknown(exchange))
    )
      continue;
    // An old primary knows nothing of what the new one has sold.
    report(status === 404 ? 'winner_refused' : 'reply', `${action} ${intent} got ${status} ${body?.detail ?? ''}`);
  }
}
