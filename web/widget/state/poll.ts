import { pause } from '../../../src/client/transport.js';

export const RETRY_MS = 2000;
const HIDDEN_MS = 30_000;
const LONGEST_MS = 3_600_000;

/** Runs `read` until the signal aborts. Each run says how long to rest, and the rests are spread so that a crowd does not ask as one. */
export class Poll {
  private rest = new AbortController();

  constructor(read: () => Promise<number>, signal: AbortSignal) {
    signal.addEventListener('abort', () => this.wake());
    queueMicrotask(async () => {
      while (!signal.aborted) {
        this.rest = new AbortController();
        const restMs = Math.max(await read(), document.hidden ? HIDDEN_MS : 0);
        await pause(Math.min(restMs, LONGEST_MS) * (1 + Math.random() / 4), this.rest.signal);
      }
    });
  }

  /** Reads now, or again as soon as the present read ends. */
  wake(): void {
    this.rest.abort();
  }
}
