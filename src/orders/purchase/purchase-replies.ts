import { EventEmitter } from 'node:events';
import { Injectable } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { CREATED, markReplayed } from '../../http/server/json-reply.js';
import { ProblemFilter } from '../../http/problems/problem-filter.js';
import type { ProblemCode } from '../../http/problems/problem.js';
import { orderView } from '../../ledger/views.js';
import { RedisClock } from '../../redis/redis-clock.js';
import { cartView } from '../cart-view.js';
import type { PurchaseOutcome } from './purchase.js';
import { problemOf } from './refusals.js';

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

/** A purchase that has not been answered yet. */
export interface OpenPurchase {
  /** As the request named it, so it may be made up. */
  saleId: string;
  reply: FastifyReply;
  arrivedMs: number;
}

/** Turns the outcome of a purchase into its reply, and says how each one went. */
@Injectable()
export class PurchaseReplies extends EventEmitter<{
  /** On the hottest path: a listener must only count. */
  answered: [saleId: string, result: PurchaseResult, elapsedMs: number];
}> {
  constructor(
    private readonly clock: RedisClock,
    private readonly problems: ProblemFilter,
  ) {
    super();
  }

  send(open: OpenPurchase, outcome: PurchaseOutcome | Promise<PurchaseOutcome>): void {
    const { saleId, reply, arrivedMs } = open;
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
      this.emit('answered', saleId, outcome.kind, performance.now() - arrivedMs);
    } else {
      const problem = problemOf(outcome, this.clock.of(saleId));
      problem.send(reply);
      this.emit('answered', saleId, problem.code, performance.now() - arrivedMs);
    }
  }

  fail({ saleId, reply, arrivedMs }: OpenPurchase, error: unknown): void {
    this.emit('answered', saleId, this.problems.answer(error, reply).code, performance.now() - arrivedMs);
  }
}
