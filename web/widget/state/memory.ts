import type { Pass, Ticket } from '../../../src/client/index.js';

export interface Kept {
  code?: string;
  cart?: { sku: string; quantity: number }[];
  ticket?: Ticket;
  pass?: Pass;
  /** The room has let them in, or called them in vain. They join again only if they ask to. */
  hadTurn?: boolean;
  follows?: boolean;
  /** Of the items that they asked for, since a sale that has been hidden gives none. */
  titles?: [sku: string, title: string][];
  /** Changes with each order or entry, so that other tabs read theirs again. */
  actedAtMs?: number;
}

/** What one buyer's tabs share about one sale, and keep over a reload. Where storage is off or full, it lasts as long as the page. */
export class Memory {
  kept: Kept = {};

  constructor(
    private readonly key: string,
    onOtherTab: (before: Kept) => void,
    signal: AbortSignal,
  ) {
    this.load();
    const onStorage = (event: StorageEvent): void => {
      if (event.key !== key) return;
      const before = this.kept;
      this.load();
      onOtherTab(before);
    };
    addEventListener('storage', onStorage, { signal });
  }

  keep(changes: Kept): void {
    this.kept = { ...this.kept, ...changes };
    try {
      localStorage.setItem(this.key, JSON.stringify(this.kept));
    } catch {
      // See above.
    }
  }

  private load(): void {
    try {
      this.kept = { ...(JSON.parse(localStorage.getItem(this.key) ?? '{}') as Kept) };
    } catch {
      // See above.
    }
  }
}
