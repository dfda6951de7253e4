import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { Problem } from '../http/problems/problem.js';

const MAX_WRONG_CODES = 10;
const WINDOW_MS = 60_000;
// To be forgotten early, a guesser needs this many other accounts, whose own tries would be worth far more.
const MAX_BUYERS = 20_000;

interface WrongCode {
  /** Of the same size however long the code is. */
  digest: string;
  atMs: number;
}

/** One request that shows a code. */
interface Attempt {
  buyerId: string;
}

/** Slows the guessing of codes: each buyer may show ten different wrong ones in a minute, in all sales of this process. */
export class WrongCodes {
  private readonly byBuyer = new LRUCache<string, WrongCode[]>({ max: MAX_BUYERS });
  /** A purchase may be screened twice, and must not be refused for its own try. */
  private readonly counted = new WeakSet<Attempt>();

  constructor(private readonly clock: () => number = () => performance.now()) {}

  /** Call it before a code is judged, so that the 429 says nothing about the code. */
  refuseIfTooMany(attempt: Attempt): void {
    const recent = this.recentOf(attempt);
    if (recent.length < MAX_WRONG_CODES || this.counted.has(attempt)) return;
    const waitSeconds = Math.max(1, Math.ceil((recent[0]!.atMs + WINDOW_MS - this.clock()) / 1000));
    throw new Problem('rate_limited', 'Too many wrong codes. Wait up to a minute and try again.', {}, waitSeconds);
  }

  count(attempt: Attempt, foldedCode: string): void {
    this.counted.add(attempt);
    const digest = createHash('sha256').update(foldedCode).digest('base64');
    const recent = this.recentOf(attempt);
    if (recent.some((known) => known.digest === digest)) return;
    this.byBuyer.set(attempt.buyerId, [...recent, { digest, atMs: this.clock() }].slice(-MAX_WRONG_CODES));
  }

  private recentOf({ buyerId }: Attempt): WrongCode[] {
    return this.byBuyer.get(buyerId)?.filter(({ atMs }) => atMs > this.clock() - WINDOW_MS) ?? [];
  }
}
