import type { Exchange, History } from '../history.js';
import { attemptsAt, groupBy, type Report, succeeded } from './common.js';

// A process answers from a reading that may be this much older than another's.
const READING_AGE_MS = 1000;

/** An instance is held to what it has shown itself, and soon after to what the others have. */
export function front({ exchanges }: History, _books: unknown, report: Report): void {
  const polls = exchanges.filter((exchange) => exchange.action === 'poll' && succeeded(exchange));
  const findStepBack = (among: Exchange[], gapMs: number) =>
    among.find((later) =>
      among.some(({ answeredAtMs, body }) => answeredAtMs + gapMs < later.sentAtMs && body.front > later.body.front),
    );
  for (const [instance, own] of groupBy(polls, ({ intent }) => intent)) {
    const back = findStepBack(own, 0);
    if (back) report('front_moved_back', `${instance} went back to ${back.body.front} at ${back.sentAtMs}`);
  }
  const behind = findStepBack(polls, READING_AGE_MS);
  if (behind) report('front_behind', `${behind.intent} was still at ${behind.body.front} at ${behind.sentAtMs}`);
}

/** Every visitor stays to the end. A pass that is refused afterwards is a finding of `replies`. */
export function places(history: History, _books: unknown, report: Report): void {
  const polls = history.exchanges.filter((exchange) => exchange.action === 'poll' && succeeded(exchange));
  const exchangesByBuyer = attemptsAt('exchange', history);
  for (const buyerId of attemptsAt('join', history).keys()) {
    const tries = exchangesByBuyer.get(buyerId) ?? [];
    const given = tries.find(succeeded);
    if (!given) {
      report('lost_place', `${buyerId} joined and got no pass, but ${tries.at(-1)?.body?.code}`);
      continue;
    }
    const later = polls.filter(({ sentAtMs }) => sentAtMs > given.answeredAtMs + READING_AGE_MS);
    if (later.length > 0 && later.every(({ body }) => body.front <= given.request.place)) {
      report('lost_place', `${buyerId} was let in ahead of the front`);
    }
  }
}
