import { LRUCache } from 'lru-cache';

type Load<T> = (stale?: T) => Promise<T>;

/** Values that are at most `maxAgeMs` old, counted from before they were asked for. Callers share a key's running load. */
export class FreshCache<T> {
  // The library's own `ttl` would count from the end of a load.
  private readonly entries: LRUCache<string, { value: T; freshUntilMs: number }, Load<T>>;

  constructor(maxAgeMs: number, maxEntries: number) {
    this.entries = new LRUCache({
      max: maxEntries,
      // A load that is pushed out of a full cache still answers its callers.
      ignoreFetchAbort: true,
      noDeleteOnFetchRejection: true,
      fetchMethod: async (_key, stale, { context: load }) => {
        const freshUntilMs = performance.now() + maxAgeMs;
        return { value: await load(stale?.value), freshUntilMs };
      },
    });
  }

  /** A fresh value comes without a promise. `load` is given the value that went stale, if there is one. */
  get(key: string, load: Load<T>): T | Promise<T> {
    const entry = this.entries.get(key);
    if (entry && performance.now() < entry.freshUntilMs) return entry.value;
    return this.entries.forceFetch(key, { context: load, forceRefresh: true }).then(({ value }) => value);
  }
}
