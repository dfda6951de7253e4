import cluster from 'node:cluster';
import { Injectable } from '@nestjs/common';
import { OVERLOADED } from '../problems/problem.js';

// A payment needs several turns of the event loop, so a turn must stay short, however many sockets are ready.
// It must not be shorter than this, since its purchases share the fixed cost of a script and a commit.
const COST_PER_TURN = 128;
const MAX_TURN_MS = 10;
// Node accepts one connection a turn, and a payment may be behind thousands in the kernel. So while connections come
// in, only one turn in this time serves requests. A few in each turn would cost a script and a commit each.
const ACCEPTING_MS = 20;
// With several processes, the primary hands over the next connection only when it has heard that the last was taken.
const HAND_OVER_MS = cluster.isWorker ? 0.5 : 0;
const MAX_WAITING = 20_000;
const MAX_WAITING_BYTES = 64 * 1024 * 1024;
const MAX_WAIT_MS = 5000;
const LONG_QUEUE = 1000;

export interface QueuedRequest {
  /** Handles the request, once its turn has come. */
  serve(): void;
  /** Answers with what `serve` threw, or with the 503 of an overload. */
  fail(error: unknown): void;
  readonly arrivedMs: number;
  /** Of the body that it holds meanwhile. */
  readonly bytes?: number;
  /** In purchases, and 1 by default. It stands for work that goes on after `serve` has returned, and cannot be timed. */
  readonly cost?: number;
}

/** Where every request waits that has not proved itself with an admin's token. */
@Injectable()
export class LoadShedder {
  private readonly crowd = new Lane(MAX_WAIT_MS);
  private readonly urgent = new Lane(Infinity);
  private readonly tasks: (() => void)[] = [];
  private isTurnScheduled = false;
  private acceptedAtMs = -Infinity;
  private turnEndedAtMs = -Infinity;
  private servedAtMs = -Infinity;

  get isQueueLong(): boolean {
    return this.crowd.length > LONG_QUEUE;
  }

  /** Even the first waits for the end of the turn: the same step for many requests in a row is far cheaper. */
  enter(request: QueuedRequest): void {
    this.scheduleTurn();
    if (!this.crowd.add(request)) request.fail(OVERLOADED);
  }

  /**
   * For notifications and health checks. Anyone can send them, so they take turns too, but in a lane of their own.
   * None is shed: a payment that is refused unread could not hold its order.
   */
  enterUrgent(request: QueuedRequest): void {
    this.scheduleTurn();
    if (!this.urgent.add(request)) serve(request);
  }

  /** A connection was accepted, so more may be waiting. */
  noteConnection(): void {
    this.acceptedAtMs = performance.now();
  }

  /** Runs before the next requests are served. By then, every connection of those served so far has been read again. */
  atNextTurn(task: () => void): void {
    this.tasks.push(task);
    this.scheduleTurn();
  }

  private scheduleTurn(): void {
    if (this.isTurnScheduled) return;
    this.isTurnScheduled = true;
    setImmediate(() => this.endTurn());
  }

  private endTurn(): void {
    for (const task of this.tasks.splice(0)) task();
    const isAccepting = this.acceptedAtMs + HAND_OVER_MS > this.turnEndedAtMs;
    if (!isAccepting || performance.now() - this.servedAtMs >= ACCEPTING_MS) {
      this.urgent.serve();
      this.crowd.serve();
      this.servedAtMs = performance.now();
    }
    this.turnEndedAtMs = performance.now();
    this.isTurnScheduled = false;
    if (this.urgent.length + this.crowd.length + this.tasks.length > 0) this.scheduleTurn();
  }
}

class Lane {
  private waiting: (QueuedRequest | undefined)[] = [];
  private head = 0;
  private bytes = 0;

  constructor(private readonly maxWaitMs: number) {}

  get length(): number {
    return this.waiting.length - this.head;
  }

  /** False if there is no room. */
  add(request: QueuedRequest): boolean {
    if (this.length >= MAX_WAITING || this.bytes >= MAX_WAITING_BYTES) return false;
    this.bytes += request.bytes ?? 0;
    this.waiting.push(request);
    return true;
  }

  serve(): void {
    const startedMs = performance.now();
    for (let allowance = COST_PER_TURN; allowance > 0 && this.length > 0;) {
      const request = this.waiting[this.head]!;
      this.waiting[this.head++] = undefined;
      this.bytes -= request.bytes ?? 0;
      allowance -= request.cost ?? 1;
      if (startedMs - request.arrivedMs > this.maxWaitMs) request.fail(OVERLOADED);
      else serve(request);
      if (performance.now() - startedMs > MAX_TURN_MS) break;
    }
    if (this.head > 0 && this.head * 2 >= this.waiting.length) {
      this.waiting = this.waiting.slice(this.head);
      this.head = 0;
    }
  }
}

function serve(request: QueuedRequest): void {
  try {
    request.serve();
  } catch (error) {
    request.fail(error);
  }
}
