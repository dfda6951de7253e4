import { aheadOf, pollSecondsOf, waitSecondsOf } from '../client/places.js';
import { Problem } from '../http/problems/problem.js';
import { isoTime } from '../runtime/iso-time.js';
import { NO_SALE } from '../sales/sales.js';
import { placeOf } from './front/front.js';
import { paceOf } from './front/waits.js';
import type { Reading, Room } from './rooms.js';

export const REFUSALS = {
  no_room: Problem.notFound('waiting room'),
  no_sale: NO_SALE,
  ended: new Problem('ended', 'The sale has ended.'),
  sold_out: new Problem('sold_out', 'No unit is left.', { mayReturn: false }),
  banned: new Problem('banned', 'This buyer may not buy.'),
  not_eligible: new Problem('not_eligible', 'This sale is not open to this buyer, or needs a `code`.'),
  invalid_ticket: new Problem('invalid_ticket', 'This ticket was not issued to this buyer for this sale.'),
  lapsed: new Problem('ticket_lapsed', "The ticket's turn, or its pass, is over. Join again."),
  taken: new Problem(
    'ticket_lapsed',
    'Another account of the same person, or with the same code, has taken this turn.',
  ),
  rule_changed: new Problem('invalid_ticket', 'The access rule that this ticket waits for has changed. Join again.'),
};

export const CHALLENGE_FAILED = new Problem(
  'challenge_failed',
  "This needs the `solution` of this buyer's own, fresh challenge.",
);

export function roomIn(reading: Reading): Room {
  if (typeof reading === 'string') throw REFUSALS[reading];
  return reading;
}

export function notOpen(opensAtMs: number, nowMs: number): Problem {
  const waitSeconds = Math.max(1, Math.ceil((opensAtMs - nowMs) / 1000));
  const detail = 'The waiting room is not open yet.';
  return new Problem('not_started', detail, { startsAt: isoTime(opensAtMs) }, waitSeconds);
}

/** Until the ticket's own start, its place is secret. */
export function waiting(room: Room, place: number, startsAtMs: number): Problem {
  const { rules, front, nowMs } = room;
  const ahead = nowMs < startsAtMs ? null : Math.round(aheadOf(front.curve, place));
  const pace = paceOf(room);
  const estimate = ahead === null ? null : waitSecondsOf(ahead, pace);
  const pollSeconds = pollSecondsOf(estimate ?? ahead ?? (startsAtMs - nowMs) / 1000, rules.passSeconds);
  // One who has been called waits at a crowded door, where nobody counts those ahead.
  const waitSeconds = pace.isWaitKnown && place >= placeOf(front) ? estimate : null;
  return new Problem('waiting', "The ticket's turn has not come.", { ahead, waitSeconds }, pollSeconds);
}
