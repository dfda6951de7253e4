import { LRUCache } from 'lru-cache';
import { SingleFlight } from './single-flight.js';

/** Values that are at most `maxAgeMs` old, counted from before they were asked for. One load runs at a time for a key. */
export class FreshCache<T> {
  private readonly entries: LRUCache<string, { value: T; freshUntilMs: number }>;
  private readonly loads = new SingleFlight<T>();

  constructor(
    private readonly maxAgeMs: number,
    maxEntries: number,
  ) {
    this.entries = new LRUCache({ max: maxEntries });
  }

  /** `load` is given the value that went stale, if there is one. */
  get(key: string, load: (stale?: T) => Promise<T>): T | Promise<T> {
    const entry = this.entries.get(key);
    const nowMs = performance.now();
    if (entry && nowMs < entry.freshUntilMs) return entry.value;
    return this.loads.run(key, async () => {
      const value = await load(entry?.value);
      this.entries.set(key, { value, freshUntilMs: nowMs + this.maxAgeMs });
      return value;
    });
  }
}
