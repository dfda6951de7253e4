// Two generations of this many callers: about 20 MB at most with short ids.
const GENERATION_SIZE = 100_000;
const BURST_MS = 1000;

/**
 * Allows each caller `perSecond` requests a second, and as many at once. A caller is one number: the time at which its
 * allowance is whole again. A second later that says nothing any more, so old generations are dropped whole.
 */
export class RateLimiter {
  private readonly intervalMs: number;
  private current = new Map<string, number>();
  private previous = new Map<string, number>();
  private rotateAtMs = 0;

  constructor(
    perSecond: number,
    private readonly clock: () => number = () => performance.now(),
  ) {
    this.intervalMs = 1000 / perSecond;
  }

  allows(caller: string): boolean {
    const nowMs = this.clock();
    if (nowMs >= this.rotateAtMs || this.current.size >= GENERATION_SIZE) {
      this.previous = this.current;
      this.current = new Map();
      this.rotateAtMs = nowMs + BURST_MS;
    }
    const owedMs = Math.max((this.current.get(caller) ?? this.previous.get(caller) ?? 0) - nowMs, 0);
    // The small margin absorbs the rounding of the sum.
    if (owedMs + this.intervalMs > BURST_MS + Math.min(this.intervalMs / 2, 0.001)) return false;
    this.current.set(caller, nowMs + owedMs + this.intervalMs);
    return true;
  }
}
