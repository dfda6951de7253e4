import type { BuyerClient } from './buyer-client.js';
import { aheadOf, lotOf, pollSecondsOf, waitSecondsOf } from './places.js';
import type { Problem, Refusal, Result } from './results.js';
import type { Pass, Room, RoomProgress, Ticket } from './room-resources.js';
import { backOffMs, type CallOptions, isPassing, pause } from './transport.js';

export interface SolveOptions extends CallOptions {
  /** Shows the provider's captcha, and gives its response. Needed for a sale whose `challenge` is `captcha`. */
  solveCaptcha?: (siteKey: string) => Promise<string>;
}

export interface WaitOptions extends SolveOptions {
  onProgress?: (progress: RoomProgress) => void;
  /** Store it, and give it back as `ticket` to keep the place over a reload. */
  onTicket?: (ticket: Ticket) => void;
  ticket?: Ticket;
  /** For an access rule that has one. */
  code?: string;
}

// At the start everyone needs the key. So many ask for it in each second.
const POLLS_PER_SECOND_AT_START = 100_000;
const JITTER = 0.3;

/** One buyer's way from outside the room to a pass. */
export class RoomWait {
  private ticket?: Ticket;
  private clockOffsetMs?: number;
  private hasAskedForPass = false;
  private readonly call: CallOptions;

  constructor(
    private readonly client: BuyerClient,
    private readonly saleId: string,
    private readonly options: WaitOptions,
  ) {
    this.ticket = options.ticket;
    this.call = { signal: options.signal };
  }

  async run(): Promise<Result<Pass>> {
    for (let failures = 0; ;) {
      const outcome = await this.look();
      if (typeof outcome === 'number') failures = 0;
      else if (outcome.ok || !(isPassing(outcome) || outcome.problem.code === 'waiting')) return outcome;
      await pause(typeof outcome === 'number' ? outcome * 1000 : pauseAfter(outcome, failures++), this.call.signal);
    }
  }

  /** A result, or the seconds until the next look. */
  private async look(): Promise<Result<Pass> | number> {
    const shown = await this.client.getRoom(this.saleId, this.call);
    if (!shown.ok) return shown;
    const room = shown.data;
    const { state, waiting } = room;
    if (state === 'ended' || state === 'sold_out') return over(state);
    const report = (progress?: Partial<RoomProgress>): void =>
      this.options.onProgress?.({ state, waiting, ahead: null, waitSeconds: null, ...progress });

    if (!this.ticket && state !== 'not_open') {
      const joined = await this.join(() => report({ state: 'solving' }));
      if (!joined.ok) return joined;
      this.ticket = joined.data;
      this.options.onTicket?.(joined.data);
    }
    if (!this.ticket) {
      report();
      return this.secondsUntil(room.opensAt, room);
    }

    const { ticket, buyerId, lotId = buyerId, startId } = this.ticket;
    const start = startId ? room.laterStarts?.find(({ id }) => id === startId) : { ...room, wave: 0 };
    // Its access rule has changed, so only the service knows what the ticket is worth.
    if (!start) return this.client.getPass(this.saleId, ticket, this.call);
    if (start.key === null) {
      report(state === 'not_open' ? {} : { state: 'gathering' });
      return this.secondsUntil(start.startsAt, room);
    }

    const place = this.ticket.place ?? start.wave + lotOf(start.key, lotId);
    const ahead = Math.round(aheadOf(room.curve, place));
    const estimate = waitSecondsOf(ahead, room);
    // One who is still here after asking for the pass stands at a crowded door, where nobody counts those ahead.
    report({ ahead, waitSeconds: room.isWaitKnown && !this.hasAskedForPass ? estimate : null });
    this.hasAskedForPass = state === 'admitting' && place < room.front;
    if (this.hasAskedForPass) return this.client.getPass(this.saleId, ticket, this.call);
    return jittered(pollSecondsOf(estimate ?? ahead, room.passSeconds));
  }

  private async join(onSolving: () => void): Promise<Result<Ticket>> {
    const sale = await this.client.getSale(this.saleId, this.call);
    if (!sale.ok) return sale;
    const { code } = this.options;
    if (sale.data.challenge === 'off') return this.client.joinRoom(this.saleId, { code }, this.call);

    const solveAndJoin = async (): Promise<Result<Ticket>> => {
      onSolving();
      const solved = await this.client.solveChallenge(this.saleId, this.options);
      return solved.ok ? this.client.joinRoom(this.saleId, { code, solution: solved.data }, this.call) : solved;
    };
    const first = await solveAndJoin();
    // A captcha's response is good once, and a try whose reply was lost may have used it up.
    return !first.ok && first.problem.code === 'challenge_failed' ? solveAndJoin() : first;
  }

  /** Looks now and then, since the time may be moved, and once more just after it. */
  private async secondsUntil(time: string, { waiting, passSeconds }: Room): Promise<Refusal | number> {
    if (this.clockOffsetMs === undefined) {
      const clock = await this.client.getTime(this.call);
      if (!clock.ok) return clock;
      this.clockOffsetMs = Date.parse(clock.data.now) - Date.now();
    }
    const leftSeconds = (Date.parse(time) - Date.now() - this.clockOffsetMs) / 1000;
    const spreadSeconds = Math.random() * Math.max(1, waiting / POLLS_PER_SECOND_AT_START);
    return Math.min(Math.max(leftSeconds, JITTER) + spreadSeconds, jittered(pollSecondsOf(Infinity, passSeconds)));
  }
}

function jittered(seconds: number): number {
  return seconds * (1 + JITTER * (2 * Math.random() - 1));
}

/** One whose turn it is comes back soon, however often the door was crowded. */
function pauseAfter(refusal: Refusal, failures: number): number {
  return backOffMs(refusal.problem.code === 'waiting' ? 0 : failures, refusal);
}

/** What the service would answer, without a million buyers asking it. */
function over(code: 'ended' | 'sold_out'): Refusal {
  const [title, fields] = code === 'ended' ? ['Sale has ended', {}] : ['Sold out', { mayReturn: false }];
  const problem = { type: `urn:flashsale:problem:${code}`, title, status: 409, detail: `${title}.`, code, ...fields };
  return { ok: false, status: 409, problem: problem as Problem };
}
