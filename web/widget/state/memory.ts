import type { Kept } from '../screen/facts.js';

/** What one buyer's tabs share about one sale, and keep over a reload. Where storage is off or full, it lasts as long as the page. */
export class Memory {
  kept: Kept = {};
  private isStored = true;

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
      this.isStored = false;
    }
  }

  load(): void {
    try {
      if (this.isStored) this.kept = { ...(JSON.parse(localStorage.getItem(this.key) ?? '{}') as Kept) };
    } catch {
      // Storage is off, or what it holds is not ours.
    }
  }
}
