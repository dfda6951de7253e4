import type { BuyerClient, Pass, Result, RoomProgress } from '../../../src/client/index.js';
import { type Cause, passOf } from '../screen/facts.js';
import { failureOfThrown } from './challenges.js';
import type { Memory } from './memory.js';
import { RETRY_MS } from './poll.js';
import type { SaleFeed } from './sale-feed.js';

const RESTOCK_MS = 30_000;
/** Trying again unasked would not help. */
const FINAL: Cause['code'][] = ['not_eligible', 'banned', 'challenge_failed', 'insecure_page', 'no_solver'];

export interface RoomHost {
  /** Whether to take a ticket unasked. */
  wantsTurn(): boolean;
  solveCaptcha(siteKey: string): Promise<string>;
  onRefusal(cause: Cause): void;
  onChange(): void;
}

/** Takes a buyer through the waiting room. The ticket and the pass are in `memory`, so a reload or a second tab goes on from there. */
export class RoomWait {
  progress?: RoomProgress;
  /** Why the wait has stopped. */
  cause?: Cause;
  private retryAtMs = 0;
  private isAsked = false;
  private isCatchingUp = false;
  private waiting?: AbortController;
  /** The code that the present wait joins with. */
  private code?: string;

  constructor(
    private readonly client: BuyerClient,
    private readonly feed: SaleFeed,
    private readonly memory: Memory,
    private readonly host: RoomHost,
  ) {}

  get isWaiting(): boolean {
    return this.waiting !== undefined;
  }

  /** While it lasts. */
  pass(): Pass | undefined {
    return passOf({ nowMs: this.feed.nowMs() }, this.memory.kept);
  }

  isAdmitted(): boolean {
    return !this.feed.sale?.room || this.pass() !== undefined;
  }

  /** Starts or stops the wait, as things stand now. */
  tend(): void {
    if (this.isAdmitted() || this.feed.status() === 'ended') return this.stop();
    if (this.waiting || this.feed.nowMs() < this.retryAtMs) return;
    const { ticket, hadTurn } = this.memory.kept;
    if (ticket || this.isAsked || (!hadTurn && this.host.wantsTurn())) void this.wait();
  }

  join(): void {
    this.isAsked = true;
    this.retryAtMs = 0;
    this.tend();
  }

  /** The buyer may take part. A code may give an earlier start, and until their own has come a new ticket loses nothing. */
  noteAccess(hasCode: boolean): void {
    if (this.cause?.code === 'not_eligible' || this.cause?.code === 'banned') return this.join();
    const { ticket, code, ticketCode } = this.memory.kept;
    const isEarly = ticket ? ticket.startId !== undefined && this.progress?.state === 'gathering' : this.isWaiting;
    if (!hasCode || !isEarly || code === (ticket ? ticketCode : this.code)) return;
    this.stop();
    this.memory.keep({ ticket: undefined });
    this.join();
  }

  /** Looks at the room now. The timers of a page that was frozen go on where they stopped. */
  catchUp(): void {
    const { progress } = this;
    if (!this.waiting || !progress || progress.state === 'solving' || this.isCatchingUp) return;
    this.isCatchingUp = true;
    this.waiting.abort();
    void this.wait();
  }

  stop(): void {
    this.waiting?.abort();
    this.waiting = this.progress = this.cause = undefined;
    this.isAsked = false;
  }

  private async wait(): Promise<void> {
    const { signal } = (this.waiting = new AbortController());
    const { cause: before } = this;
    const { ticket, code } = this.memory.kept;
    this.code = code;
    this.cause = undefined;
    const result = await this.client
      .waitForPass(this.feed.saleId, {
        signal,
        ticket,
        code,
        solveCaptcha: (siteKey) => this.host.solveCaptcha(siteKey),
        // If two tabs have joined, the earlier ticket is the better one.
        onTicket: (taken) => this.memory.keep(this.memory.kept.ticket ? {} : { ticket: taken, ticketCode: code }),
        onProgress: (progress) => {
          this.progress = progress;
          this.isCatchingUp = false;
          this.host.onChange();
        },
      })
      .catch(failureOfThrown);
    if (signal.aborted) return;
    this.waiting = this.progress = undefined;
    this.retryAtMs = this.settle(result, before);
    this.host.onChange();
  }

  /** Gives when to try again unasked. */
  private settle(result: Result<Pass> | { ok: false; problem: Cause }, before: Cause | undefined): number {
    const nowMs = this.feed.nowMs();
    if (result.ok) {
      this.memory.keep({ pass: result.data, ticket: undefined, hadTurn: true });
      this.feed.refresh();
      return 0;
    }
    const { problem } = result;
    if (problem.code === 'invalid_ticket' || problem.code === 'ticket_lapsed') {
      // An invalid one is from an earlier sale with this id, or from before a change of secret or of its rule. It was no turn.
      this.isAsked = problem.code === 'invalid_ticket';
      this.memory.keep({ ticket: undefined, hadTurn: !this.isAsked });
      return 0;
    }
    this.cause = problem;
    if (problem.code !== before?.code) this.host.onRefusal(problem);
    this.feed.refresh();
    if (problem.code === 'not_started') return Date.parse(problem.startsAt);
    if (problem.code === 'sold_out') return nowMs + RESTOCK_MS;
    return FINAL.includes(problem.code) ? Infinity : nowMs + RETRY_MS * 2;
  }
}
