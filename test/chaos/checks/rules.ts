import { type Books, type History, phoneOf, type Terms } from '../history.js';
import { amountOf, attemptsAt, groupBy, isFromLine, itemOf, type Report, succeeded } from './common.js';

export function access(history: History, { orders }: Books, report: Report): void {
  const { terms, exchanges } = history;
  for (const exchange of exchanges.filter(({ action }) => action === 'purchase' || action === 'enter')) {
    const isEligible = eligibleFromMs(terms, exchange.request) < Infinity;
    if (isEligible ? exchange.body?.code === 'not_eligible' : succeeded(exchange))
      report('against_rules', `${exchange.action} ${exchange.intent} got ${exchange.status} against the access rules`);
  }
  const attemptsByKey = attemptsAt('purchase', history);
  for (const { id, retryKey, createdAt } of orders) {
    const request = attemptsByKey.get(retryKey ?? '')?.[0].request;
    if (request && createdAt < eligibleFromMs(terms, request))
      report('against_rules', `order ${id} was made before its buyer might buy`);
  }
}

function eligibleFromMs({ access = [{}] }: Terms, request: Record<string, any>): number {
  const matching = access.filter(({ claim, values, code }) =>
    claim ? values!.includes(request[claim]) : code === undefined || code === request.code,
  );
  return Math.min(...matching.map(({ startsAt }) => (startsAt ? Date.parse(startsAt) : -Infinity)));
}

export function people({ terms }: History, { orders, entries }: Books, report: Report): void {
  if (!terms.onePer) return;
  const buyerIds = new Set([...orders, ...entries].map(({ buyerId }) => buyerId));
  for (const accounts of groupBy([...buyerIds], phoneOf).values()) {
    if (accounts.length > 1) report('over_limit', `${accounts.join(' and ')} got in with one phone`);
  }
}

export function slots({ terms }: History, { orders }: Books, report: Report): void {
  for (const { id, sku, createdAt } of orders) {
    const { startsAt, endsAt } = itemOf(terms, sku);
    if ((startsAt && createdAt < Date.parse(startsAt)) || (endsAt && createdAt >= Date.parse(endsAt)))
      report('against_rules', `order ${id} was made outside the slot of ${sku}`);
  }
}

/** Prices never change here. */
export function expectedAmounts({ terms, exchanges }: History, _books: Books, report: Report): void {
  for (const exchange of exchanges.filter(({ action }) => action === 'purchase')) {
    const { request, intent, status, body } = exchange;
    const amount = amountOf(terms, request.items ?? [request]);
    if ((request.expectedAmount ?? amount) === amount ? body?.code === 'price_changed' : succeeded(exchange))
      report('against_rules', `purchase ${intent} of ${amount} expected ${request.expectedAmount}, and got ${status}`);
  }
}

export function pace({ terms: { linePerSecond = Infinity } }: History, { orders }: Books, report: Report): void {
  const times = orders.filter(isFromLine).map(({ createdAt }) => createdAt);
  for (const fromMs of times) {
    const count = times.filter((atMs) => atMs >= fromMs && atMs < fromMs + 1000).length;
    if (count > linePerSecond) report('against_rules', `the line made ${count} orders in the second from ${fromMs}`);
  }
}
