import type { BuyerClient, Pass, Problem, Result, RoomProgress } from '../../../src/client/index.js';
import { refusalOfThrown } from './captcha.js';
import type { Memory } from './memory.js';
import { RETRY_MS } from './poll.js';
import type { SaleFeed } from './sale-feed.js';

const RESTOCK_MS = 30_000;

export interface RoomHost {
  /** Whether to take a ticket unasked. */
  wantsTurn(): boolean;
  solveCaptcha(siteKey: string): Promise<string>;
  onChange(): void;
}

/** Takes a buyer through the waiting room. The ticket and the pass are in `memory`, so a reload or a second tab goes on from there. */
export class RoomWait {
  progress?: RoomProgress;
  /** Why the wait has stopped. */
  problem?: Problem;
  private retryAtMs = 0;
  private isAsked = false;
  private waiting?: AbortController;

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
    const { pass } = this.memory.kept;
    return pass && !this.feed.hasPassed(pass.expiresAt) ? pass : undefined;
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

  /** A code may give an earlier start. Until the buyer's own has come, a new ticket loses nothing. */
  tryCode(): void {
    if (!this.memory.kept.ticket?.startId || this.progress?.state !== 'gathering') return;
    this.stop();
    this.memory.keep({ ticket: undefined });
    this.join();
  }

  stop(): void {
    this.waiting?.abort();
    this.waiting = this.progress = this.problem = undefined;
    this.isAsked = false;
  }

  private async wait(): Promise<void> {
    const { signal } = (this.waiting = new AbortController());
    this.problem = undefined;
    const result = await this.client
      .waitForPass(this.feed.saleId, {
        signal,
        ticket: this.memory.kept.ticket,
        code: this.memory.kept.code,
        solveCaptcha: (siteKey) => this.host.solveCaptcha(siteKey),
        // If two tabs have joined, the earlier ticket is the better one.
        onTicket: (ticket) => this.memory.keep({ ticket: this.memory.kept.ticket ?? ticket }),
        onProgress: (progress) => {
          this.progress = progress;
          this.host.onChange();
        },
      })
      .catch(refusalOfThrown);
    if (signal.aborted) return;
    this.waiting = this.progress = undefined;
    this.retryAtMs = this.settle(result);
    this.host.onChange();
  }

  /** Gives when to try again unasked. With no result, the page gave no token. */
  private settle(result: Result<Pass> | undefined): number {
    const nowMs = this.feed.nowMs();
    if (!result) return nowMs + RETRY_MS;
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
    this.problem = problem;
    this.feed.refresh();
    if (problem.code === 'not_started') return Date.parse(problem.startsAt);
    if (problem.code === 'sold_out') return nowMs + RESTOCK_MS;
    return ['not_eligible', 'banned', 'challenge_failed'].includes(problem.code) ? Infinity : nowMs + RETRY_MS * 2;
  }
}
