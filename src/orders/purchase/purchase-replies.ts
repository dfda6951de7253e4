import { Injectable } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { LoadShedder } from '../../http/load-shedder.js';
import { JSON_TYPE, markReplayed } from '../../http/json-reply.js';
import { ProblemFilter } from '../../http/problem-filter.js';
import { OVERLOADED, type ProblemCode } from '../../http/problem.js';
import { orderView } from '../../ledger/views.js';
import { RedisClock } from '../../redis/redis-clock.js';
import { Signal } from '../../runtime/signal.js';
import type { PurchaseOutcome } from './purchase.js';
import { problemOf } from './refusals.js';

export type PurchaseResult = 'created' | 'replayed' | ProblemCode;

type Decide = () => PurchaseOutcome | Promise<PurchaseOutcome>;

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

/** Takes purchases in turn, answers them, and says how each one went. */
@Injectable()
export class PurchaseReplies {
  /** On the hottest path: a listener must only count. `saleId` is as the request named it, so it may be made up. */
  readonly answered = new Signal<[saleId: string, result: PurchaseResult, elapsedMs: number]>();

  constructor(
    private readonly shedder: LoadShedder,
    private readonly clock: RedisClock,
    private readonly problems: ProblemFilter,
  ) {}

  /** `decide` may also throw, or reject. */
  answer(saleId: string, reply: FastifyReply, decide: Decide): void {
    const arrivedMs = performance.now();
    this.shedder.enter({
      arrivedMs,
      serve: () => this.serve(saleId, reply, arrivedMs, decide),
      shed: () => this.fail(saleId, reply, arrivedMs, OVERLOADED),
    });
  }

  private serve(saleId: string, reply: FastifyReply, arrivedMs: number, decide: Decide): boolean {
    try {
      const outcome = decide();
      if (outcome instanceof Promise) {
        outcome.then(
          (decided) => this.send(saleId, reply, arrivedMs, decided),
          (error: unknown) => this.fail(saleId, reply, arrivedMs, error),
        );
        return true;
      }
      this.send(saleId, reply, arrivedMs, outcome);
    } catch (error) {
      this.fail(saleId, reply, arrivedMs, error);
    }
    return false;
  }

  private send(saleId: string, reply: FastifyReply, arrivedMs: number, outcome: PurchaseOutcome): void {
    if ('order' in outcome) {
      markReplayed(reply, outcome.kind === 'replayed');
      void reply
        .code(201)
        .headers({ 'content-type': JSON_TYPE, 'cache-control': 'no-store', location: `/v1/orders/${outcome.order.id}` })
        .send(JSON.stringify(orderView(saleId, outcome.order)));
      this.answered.send(saleId, outcome.kind, performance.now() - arrivedMs);
    } else {
      const problem = problemOf(outcome, this.clock);
      problem.send(reply);
      this.answered.send(saleId, problem.code, performance.now() - arrivedMs);
    }
  }

  private fail(saleId: string, reply: FastifyReply, arrivedMs: number, error: unknown): void {
    this.answered.send(saleId, this.problems.answer(error, reply).code, performance.now() - arrivedMs);
  }
}
