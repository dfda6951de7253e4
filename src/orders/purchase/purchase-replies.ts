import { EventEmitter } from 'node:events';
import { Injectable } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { LRUCache } from 'lru-cache';
import { Problem, type ProblemCode } from '../../http/problems/problem.js';
import { CREATED, markReplayed } from '../../http/server/json-reply.js';
import { ProblemFilter } from '../../http/problems/problem-filter.js';
import { orderView } from '../../ledger/views.js';
import { CODE_USED, lackingClaim } from '../../people/people-problems.js';
import { type Clock, RedisClock } from '../../redis/redis-clock.js';
import type { Asker } from '../../room/join-requests.js';
import { REFUSALS } from '../../room/room-problems.js';
import { isoTime } from '../../runtime/iso-time.js';
import { NO_SALE } from '../../sales/sales.js';
import { cartView } from '../cart-view.js';
import type { PurchaseOutcome, Refusal } from './purchase.js';

export type PurchaseResult = 'created' | 'replayed' | ProblemCode;

export const PURCHASE_REFUSALS: ProblemCode[] = [
  'banned',
  'not_eligible',
  'pass_required',
  'outside_region',
  'not_started',
  'paused',
  'ended',
  'price_changed',
  'limit_reached',
  'sold_out',
  'insufficient_stock',
  'idempotency_conflict',
];

// The commonest replies are serialized once.
const PREPARED = {
  no_sale: NO_SALE,
  no_item: Problem.notFound('item'),
  no_carts: new Problem('invalid_state', 'This sale takes no carts.'),
  not_eligible: REFUSALS.not_eligible,
  code_used: CODE_USED,
  removed: new Problem('not_eligible', "The shop has removed this buyer's entry.", { reason: 'removed' }),
  edited: Problem.unavailable('The sale has just been changed.'),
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
    case 'lacking_claim':
      return lackingClaim(refusal.claim);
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

/** A purchase that has not been answered yet. */
export interface OpenPurchase {
  /** As the request named it, so it may be made up. */
  saleId: string;
  reply: FastifyReply;
  arrivedMs: number;
  asker: Asker;
}

/** Turns the outcome of a purchase into its reply, and says how each one went. */
@Injectable()
export class PurchaseReplies extends EventEmitter<{
  /** On the hottest path: a listener must only count. */
  answered: [saleId: string, result: PurchaseResult, elapsedMs: number, asker: Asker];
}> {
  constructor(
    private readonly clock: RedisClock,
    private readonly problems: ProblemFilter,
  ) {
    super();
  }

  send(open: OpenPurchase, outcome: PurchaseOutcome | Promise<PurchaseOutcome>): void {
    const { saleId, reply, arrivedMs, asker } = open;
    if (outcome instanceof Promise) {
      outcome.then(
        (decided) => this.send(open, decided),
        (error: unknown) => this.fail(open, error),
      );
    } else if ('orders' in outcome) {
      const first = outcome.orders[0]!;
      const isCart = first.cartId !== null;
      markReplayed(reply, outcome.kind === 'replayed');
      const view = isCart ? cartView(saleId, outcome.orders) : orderView(saleId, first);
      CREATED.send(reply, JSON.stringify(view), `/v1/${isCart ? 'carts' : 'orders'}/${first.id}`);
      this.emit('answered', saleId, outcome.kind, performance.now() - arrivedMs, asker);
    } else {
      const problem = problemOf(outcome, this.clock.of(saleId));
      problem.send(reply);
      this.emit('answered', saleId, problem.code, performance.now() - arrivedMs, asker);
    }
  }

  fail({ saleId, reply, arrivedMs, asker }: OpenPurchase, error: unknown): void {
    this.emit('answered', saleId, this.problems.answer(error, reply).code, performance.now() - arrivedMs, asker);
  }
}
