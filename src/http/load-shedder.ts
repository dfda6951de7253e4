import { Injectable } from '@nestjs/common';
import { OVERLOADED } from './problem.js';

// Node accepts one connection in each turn of the event loop, and a payment needs several turns.
// So a turn must stay short, however many sockets are ready.
const REQUESTS_PER_TURN = 64;
const MAX_WAITING = 20_000;
const MAX_WAIT_MS = 5000;
// A burst is worth waiting out. Only a long queue that does not go away is an overload.
const LONG_QUEUE = 1000;
const OVERLOAD_AFTER_MS = 2000;
// A 503 costs a good part of an order, and the loser sends it again. Shedding more would crowd out the orders.
const ORDERS_PER_SHED = 8;

export interface Visitor {
  /** Handles the request, once its turn has come. */
  serve(): void;
  /** Answers with what `serve` threw, or with the 503 of an overload. */
  fail(error: unknown): void;
  readonly arrivedMs: number;
}

/** The queue of the routes that take the crowd. All other routes go past it. */
@Injectable()
export class LoadShedder {
  private waiting: Visitor[] = [];
  private head = 0;
  private allowance = REQUESTS_PER_TURN;
  private isTurnScheduled = false;
  private longSinceMs = Infinity;
  private ordersSinceShed = 0;

  get isQueueLong(): boolean {
    return this.longSinceMs < Infinity;
  }

  enter(visitor: Visitor): void {
    this.scheduleTurn();
    const length = this.waiting.length - this.head;
    if (length === 0 && this.allowance > 0) return this.serve(visitor);
    const isOverloaded = visitor.arrivedMs - this.longSinceMs > OVERLOAD_AFTER_MS;
    if (length >= MAX_WAITING || (isOverloaded && this.ordersSinceShed >= ORDERS_PER_SHED)) {
      this.ordersSinceShed = Math.max(0, this.ordersSinceShed - ORDERS_PER_SHED);
      return visitor.fail(OVERLOADED);
    }
    this.waiting.push(visitor);
  }

  /** A purchase has gone on to Redis. Only such work is saved by shedding. */
  noteOrder(): void {
    if (this.ordersSinceShed < REQUESTS_PER_TURN * ORDERS_PER_SHED) this.ordersSinceShed++;
  }

  private serve(visitor: Visitor): void {
    this.allowance--;
    try {
      visitor.serve();
    } catch (error) {
      visitor.fail(error);
    }
  }

  private scheduleTurn(): void {
    if (this.isTurnScheduled) return;
    this.isTurnScheduled = true;
    setImmediate(() => this.endTurn());
  }

  private endTurn(): void {
    const nowMs = performance.now();
    while (this.allowance > 0 && this.head < this.waiting.length) {
      const visitor = this.waiting[this.head++]!;
      if (nowMs - visitor.arrivedMs > MAX_WAIT_MS) visitor.fail(OVERLOADED);
      else this.serve(visitor);
    }
    if (this.head * 2 >= this.waiting.length) {
      this.waiting = this.waiting.slice(this.head);
      this.head = 0;
    }
    const length = this.waiting.length - this.head;
    this.longSinceMs = length > LONG_QUEUE ? Math.min(this.longSinceMs, nowMs) : Infinity;
    this.allowance = REQUESTS_PER_TURN;
    this.isTurnScheduled = false;
    if (length > 0) this.scheduleTurn();
  }
}
