import type { Books, History, StoredOrder } from '../history.js';
import { amountOf, attemptsAt, byId, cartsOf, groupBy, refused, type Report, succeeded } from './common.js';

export function payments(history: History, books: Books, report: Report): void {
  const paymentsById = byId(books.payments);
  const attemptsByReference = attemptsAt('pay', history);
  const notified = attemptsAt('notify', history);
  const appliesById = attemptsAt('apply', history);
  for (const [reference, attempts] of attemptsByReference) {
    for (const [id, [{ request, body }]] of groupBy(attempts.filter(succeeded), ({ body }) => body.id)) {
      const stored = paymentsById.get(id);
      const applies = appliesById.get(id) ?? [];
      const reasons = applies.some(succeeded) ? [null] : applies.every(refused) ? [body.reason] : [body.reason, null];
      if (stored?.amount !== request.amount || stored?.orderId !== body.orderId || !reasons.includes(stored?.reason))
        report('lost_payment', `payment ${reference} is not stored as it was acknowledged`);
    }
  }

  for (const [reference, stored] of groupBy(books.payments, ({ reference }) => reference)) {
    if (stored.length > 1) report('doubled', `payment ${reference} is stored ${stored.length} times`);
    if ((attemptsByReference.get(reference) ?? notified.get(reference) ?? []).every(refused))
      report('unasked', `payment ${reference} is stored, but was refused or never sent`);
  }

  const carts = cartsOf(books.orders);
  for (const { reference, orderId, amount, adjustment, status, reason } of books.payments) {
    const cart = carts.get(orderId) ?? [];
    const isBought = (order: StoredOrder) =>
      order.status === 'refunded' || (order.status === 'paid' && status === 'applied');
    if (cart.length === 0 || !(reason === null ? cart.every(isBought) : status !== 'applied'))
      report(
        'lost_payment',
        `payment ${reference} is ${status}, but its order is ${cart.map((order) => order.status).join()}`,
      );
    else if (reason === null && amount - adjustment !== amountOf(history.terms, cart))
      report('books', `payment ${reference} has bought order ${orderId} for the wrong amount`);
  }

  const buying = groupBy(
    books.payments.filter(({ reason }) => reason === null),
    ({ orderId }) => orderId,
  );
  for (const { id, cartId, status } of books.orders) {
    const count = buying.get(cartId ?? id)?.length ?? 0;
    if (count > 1) report('doubled', `order ${id} was paid for ${count} times`);
    if (count === 0 && (status === 'paid' || status === 'refunded')) report('books', `order ${id} has no payment`);
  }
}

/** A provider has the money whatever became of the order, so each notification must be taken in the end. */
export function notifications(history: History, { orders, payments, strayReferences }: Books, report: Report): void {
  const ordersById = byId(orders);
  const storedByReference = groupBy(payments, ({ reference }) => reference);
  for (const [reference, attempts] of attemptsAt('notify', history)) {
    if (attempts.some(refused)) report('reply', `notification ${reference} was refused`);
    const { orderId, amount } = attempts[0]!.request;
    const [order, stored] = [ordersById.get(orderId), storedByReference.get(reference)?.[0]];
    const isStored = order
      ? stored?.amount === amount && stored?.orderId === (order.cartId ?? order.id)
      : strayReferences?.includes(reference);
    if (attempts.some(succeeded) && !isStored)
      report('lost_payment', `notification ${reference} is not stored as it was acknowledged`);
  }
}

/** What is stored must be at least what was acknowledged, and at most what was asked for and not refused. */
export function refunds({ exchanges }: History, books: Books, report: Report): void {
  const carts = cartsOf(books.orders);
  const attemptsById = groupBy(
    exchanges.filter((exchange) => exchange.action === 'refund' && !refused(exchange)),
    ({ request }) => request.paymentId,
  );
  for (const { id, orderId, amount, refundedAmount, reason } of books.payments) {
    const attempts = attemptsById.get(id) ?? [];
    const hold = (
      what: string,
      stored: number | boolean,
      askedBy: (request: Record<string, any>) => number | boolean,
    ) => {
      const mostOf = (some: typeof attempts) => Math.max(0, ...some.map(({ request }) => Number(askedBy(request))));
      if (Number(stored) < mostOf(attempts.filter(succeeded)))
        report('lost_payment', `${what} is not stored as it was acknowledged`);
      if (Number(stored) > mostOf(attempts)) report('unasked', `${what} is stored, but was refused or never sent`);
    };

    hold(`the refund of payment ${id}`, refundedAmount, (request) => request.refundedAmount ?? amount);
    const fromNothing = attempts.filter((one) => succeeded(one) && one.request.previousRefundedAmount === 0);
    if (new Set(fromNothing.map(({ intent }) => intent)).size > 1)
      report('doubled', `two refunds of payment ${id} were both recorded as its first`);

    for (const order of reason === null ? (carts.get(orderId) ?? []) : []) {
      const unitsBack = (request: Record<string, any>): number =>
        request.returns?.find((one: any) => one.orderId === order.id)?.quantity ?? 0;
      hold(`the return of a unit of order ${order.id}`, order.returnedPart ?? 0, unitsBack);
      const restocks = attempts.filter(({ request }) => request.restock === true);
      if (
        restocks.some((one) => succeeded(one) && unitsBack(one.request) > 0) &&
        !order.backOnSale &&
        !order.restockedPart
      )
        report('lost_payment', `the restock of a unit of order ${order.id} is not stored as it was acknowledged`);
      if (order.restockedPart && restocks.length === 0)
        report('unasked', `a unit of order ${order.id} is restocked, but that was refused or never sent`);

      const takesBack = (request: Record<string, any>) =>
        request.refundedAmount === undefined || request.orderIds?.includes(order.id) === true;
      hold(`the return of order ${order.id}`, order.status === 'refunded', takesBack);
      hold(
        `the restock of order ${order.id}`,
        order.backOnSale,
        (request) => takesBack(request) && request.restock === true,
      );
    }
  }
}

/** An adjustment is the shop's change, so it is answered only once MySQL has it. */
export function adjustments(history: History, { orders }: Books, report: Report): void {
  const ordersById = byId(orders);
  for (const [id, attempts] of attemptsAt('adjust', history)) {
    const done = attempts.find(succeeded);
    if (done && ordersById.get(id)?.checkoutAdjustment !== done.request.checkoutAdjustment)
      report('lost_payment', `the checkout adjustment of order ${id} is not stored as it was acknowledged`);
  }
}
