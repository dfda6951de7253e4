import { Injectable } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { JSON_TYPE, markReplayed } from '../http/json-reply.js';
import { ProblemFilter } from '../http/problem-filter.js';
import type { ProblemCode } from '../http/problem.js';
import { orderView } from '../ledger/views.js';
import { RedisClock } from '../redis/redis-clock.js';
import { Signal } from '../runtime/signal.js';
import type { PurchaseOutcome } from './purchase.js';
import { problemOf } from './refusals.js';

export type PurchaseResult = 'created' | 'replayed' | ProblemCode;

export const PURCHASE_REFUSALS: ProblemCode[] = [
  'banned',
  'outside_region',
  'not_started',
  'paused',
  'ended',
  'limit_reached',
  'sold_out',
  'insufficient_stock',
  'idempotency_conflict',
];

/** Answers purchases, and says how each one went. */
@Injectable()
export class PurchaseReplies {
  /** On the hottest path: a listener must only count. `saleId` is as the request named it, so it may be made up. */
  readonly answered = new Signal<[saleId: string, result: PurchaseResult, elapsedMs: number]>();

  constructor(
    private readonly clock: RedisClock,
    private readonly problems: ProblemFilter,
  ) {}

  /** `decide` may also throw, or reject. */
  answer(saleId: string, reply: FastifyReply, decide: () => PurchaseOutcome | Promise<PurchaseOutcome>): void {
    const startedMs = performance.now();
    try {
      const outcome = decide();
      if (!(outcome instanceof Promise)) return this.send(saleId, reply, startedMs, outcome);
      outcome.then(
        (decided) => this.send(saleId, reply, startedMs, decided),
        (error: unknown) => this.fail(saleId, reply, startedMs, error),
      );
    } catch (error) {
      this.fail(saleId, reply, startedMs, error);
    }
  }

  private send(saleId: string, reply: FastifyReply, startedMs: number, outcome: PurchaseOutcome): void {
    if ('order' in outcome) {
      markReplayed(reply, outcome.kind === 'replayed');
      void reply
        .code(201)
        .headers({ 'content-type': JSON_TYPE, 'cache-control': 'no-store', location: `/v1/orders/${outcome.order.id}` })
        .send(JSON.stringify(orderView(saleId, outcome.order)));
      this.answered.send(saleId, outcome.kind, performance.now() - startedMs);
    } else {
      const problem = problemOf(outcome, this.clock);
      problem.send(reply);
      this.answered.send(saleId, problem.code, performance.now() - startedMs);
    }
  }

  private fail(saleId: string, reply: FastifyReply, startedMs: number, error: unknown): void {
    this.answered.send(saleId, this.problems.answer(error, reply).code, performance.now() - startedMs);
  }
}
