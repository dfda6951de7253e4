import ipaddr from 'ipaddr.js';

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

  constructor(perSecond: number) {
    this.intervalMs = 1000 / perSecond;
  }

  allows(caller: string): boolean {
    const nowMs = performance.now();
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

/** One IPv6 subscriber holds a whole /64, so that counts as one address. Some proxies append the client's port. */
export function networkOf(forwarded: string | undefined = ''): string {
  if (!forwarded.includes(':')) return forwarded.slice(0, 64);
  const address = forwarded.replace(/^\[(.*)\](?::\d+)?$/, '$1').replace(/^([\d.]+):\d+$/, '$1');
  if (!ipaddr.isValid(address)) return address.slice(0, 64);
  const parsed = ipaddr.process(address);
  return parsed instanceof ipaddr.IPv6 ? parsed.parts.slice(0, 4).join(':') : parsed.toString();
}
