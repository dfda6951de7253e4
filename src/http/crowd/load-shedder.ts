import type { Socket } from 'node:net';
import { Injectable } from '@nestjs/common';
import { OVERLOADED } from '../problems/problem.js';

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
// Enough to fill the next turns, while a connection that was held back is read.
const SHORT_QUEUE = 256;
// One read can bring three turns' requests. So those held back get a share, and the others keep theirs.
const TURNS_PER_RELEASE = 16;
// So many purchases wait for the stores only when those have fallen behind. To read more would just fill memory.
const JAM = 2048;

export interface QueuedRequest {
  /** Handles the request, once its turn has come. */
  serve(): void;
  /** Answers with what `serve` threw, or with the 503 of an overload. */
  fail(error: unknown): void;
  readonly arrivedMs: number;
}

/** The queue of the routes that take the crowd. All other routes go past it. */
@Injectable()
export class LoadShedder {
  private waiting: QueuedRequest[] = [];
  private head = 0;
  /** How to release each, oldest first. */
  private readonly held = new Map<Socket, () => void>();
  private readonly tasks: (() => void)[] = [];
  private turnsSinceRelease = 0;
  private isTurnScheduled = false;
  private longSinceMs = Infinity;
  private ordersSinceShed = 0;
  private isJammed = false;

  get isQueueLong(): boolean {
    return this.longSinceMs < Infinity;
  }

  private get length(): number {
    return this.waiting.length - this.head;
  }

  /** Even the first waits for the end of the turn: the same step for many requests in a row is far cheaper. */
  enter(request: QueuedRequest): void {
    this.scheduleTurn();
    const isOverloaded = request.arrivedMs - this.longSinceMs > OVERLOAD_AFTER_MS;
    if (this.length >= MAX_WAITING || (isOverloaded && this.ordersSinceShed >= ORDERS_PER_SHED)) {
      this.ordersSinceShed = Math.max(0, this.ordersSinceShed - ORDERS_PER_SHED);
      return request.fail(OVERLOADED);
    }
    this.waiting.push(request);
  }

  /** Stops reading a connection until the queue is short. What it sends meanwhile waits in the kernel, at no cost. */
  holdBack(socket: Socket): void {
    if ((this.length < SHORT_QUEUE && !this.isJammed) || this.held.has(socket)) return;
    const release = (): void => {
      this.held.delete(socket);
      socket.off('resume', pause).off('close', release).resume();
    };
    this.held.set(socket, release);
    // A closed one would keep all its unsent replies in memory until its turn.
    socket.on('close', release);
    // Node resumes it after each request that it has parsed.
    socket.on('resume', pause).pause();
  }

  /** Runs before the next requests are served. By then, every connection of those served so far has been read again. */
  atNextTurn(task: () => void): void {
    this.tasks.push(task);
    this.scheduleTurn();
  }

  /** A purchase has gone on to Redis. Only such work is saved by shedding. */
  noteOrder(): void {
    if (this.ordersSinceShed < REQUESTS_PER_TURN * ORDERS_PER_SHED) this.ordersSinceShed++;
  }

  /** How many purchases have left this queue and have no answer yet. */
  noteUnanswered(count: number): void {
    if (this.isJammed && count < JAM) this.scheduleTurn();
    this.isJammed = count >= JAM;
  }

  private serve(request: QueuedRequest): void {
    try {
      request.serve();
    } catch (error) {
      request.fail(error);
    }
  }

  private scheduleTurn(): void {
    if (this.isTurnScheduled) return;
    this.isTurnScheduled = true;
    setImmediate(() => this.endTurn());
  }

  private endTurn(): void {
    for (const task of this.tasks.splice(0)) task();
    const nowMs = performance.now();
    for (let served = 0; served < REQUESTS_PER_TURN && this.length > 0;) {
      const request = this.waiting[this.head++]!;
      if (nowMs - request.arrivedMs > MAX_WAIT_MS) {
        request.fail(OVERLOADED);
      } else {
        served++;
        this.serve(request);
      }
    }
    if (this.head * 2 >= this.waiting.length) {
      this.waiting = this.waiting.slice(this.head);
      this.head = 0;
    }
    this.longSinceMs = this.length > LONG_QUEUE ? Math.min(this.longSinceMs, nowMs) : Infinity;
    if (this.length < SHORT_QUEUE || ++this.turnsSinceRelease >= TURNS_PER_RELEASE) this.releaseOne();
    this.isTurnScheduled = false;
    if (this.length > 0 || (this.held.size > 0 && !this.isJammed) || this.tasks.length > 0) this.scheduleTurn();
  }

  private releaseOne(): void {
    const [release] = this.held.values();
    if (!release || this.isJammed) return;
    this.turnsSinceRelease = 0;
    release();
  }
}

function pause(this: Socket): void {
  this.pause();
}
