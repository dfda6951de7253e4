import { LRUCache } from 'lru-cache';
import { Problem } from '../../http/problems/problem.js';
import { REFUSALS } from '../../room/room-problems.js';
import type { Clock } from '../../runtime/clock.js';
import { isoTime } from '../../runtime/iso-time.js';
import { NO_SALE } from '../../sales/sales.js';
import type { Refusal } from './purchase.js';

// The commonest replies are serialized once.
const PREPARED = {
  no_sale: NO_SALE,
  no_item: Problem.notFound('item'),
  no_carts: new Problem('invalid_state', 'This sale takes no carts.'),
  not_eligible: REFUSALS.not_eligible,
  paused: new Problem('paused', 'The sale is paused.'),
  ended: REFUSALS.ended,
  banned: REFUSALS.banned,
  pass_required: new Problem(
    'pass_required',
    "This sale needs a running `pass` of this buyer's from its waiting room.",
  ),
  outside_region: new Problem('outside_region', 'This sale needs a `location` within one of its regions.'),
  idempotency_conflict: new Problem('idempotency_conflict', 'This Idempotency-Key was used for another purchase.'),
  backlog: Problem.unavailable('Too many changes are waiting for the database.'),
};
const MAY_RETURN = new Problem('sold_out', 'No unit is free, but unpaid ones may return.', { mayReturn: true });

// Rules and slots give one crowd several starts.
const notStarted = new LRUCache<string, Problem>({ max: 100 });

/** The one place that turns a refusal into HTTP. */
export function problemOf(refusal: Refusal, clock: Clock): Problem {
  const problem = problemOfKind(refusal, clock);
  return refusal.sku === undefined ? problem : problem.with({ sku: refusal.sku });
}

function problemOfKind(refusal: Refusal, clock: Clock): Problem {
  switch (refusal.kind) {
    case 'sold_out':
      return refusal.mayReturn ? MAY_RETURN : REFUSALS.sold_out;
    case 'not_started': {
      const { startsAtMs } = refusal;
      const waitSeconds = Math.max(1, Math.ceil((startsAtMs - clock.nowMs()) / 1000));
      const key = `${startsAtMs} ${waitSeconds}`;
      let problem = notStarted.get(key);
      if (!problem) {
        problem = new Problem(
          'not_started',
          'The sale has not started.',
          { startsAt: isoTime(startsAtMs) },
          waitSeconds,
        );
        notStarted.set(key, problem);
      }
      return problem;
    }
    case 'price_changed':
      return new Problem('price_changed', 'The amount is not the expected one.', { amount: refusal.amount });
    case 'limit_reached':
      return new Problem('limit_reached', "This would pass the buyer's limit.", {
        limit: refusal.limit,
        orderIds: refusal.orderIds,
      });
    case 'insufficient_stock':
      return new Problem('insufficient_stock', 'Fewer units are free than were asked for.', {
        available: refusal.available,
      });
    default:
      return PREPARED[refusal.kind];
  }
}
