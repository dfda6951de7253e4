export interface TimingWheelOptions {
  /** Milliseconds, on the same scale as the deadlines. It may stall or step back. */
  clock: () => number;
  tickMs: number;
  slotsPerLevel?: number;
  levels?: number;
}

export interface Timer<T> {
  readonly dueMs: number;
  readonly value: T;
}

interface Entry<T> extends Timer<T> {
  slot?: Slot<T>;
}

type Slot<T> = Set<Entry<T>>;

interface Level<T> {
  slotMs: number;
  slots: Slot<T>[];
}

/**
 * A hierarchical timing wheel. A slot of the first level is one tick wide, and a slot of each further level is as wide
 * as the whole level below. A timer moves down when time reaches its slot. The wheel runs no timer of its own.
 */
export class TimingWheel<T> {
  private readonly clock: () => number;
  private readonly slotsPerLevel: number;
  private readonly levels: Level<T>[];
  /** The latest time that the wheel has turned to. */
  private handMs: number;
  private count = 0;

  constructor({ clock, tickMs, slotsPerLevel = 64, levels = 4 }: TimingWheelOptions) {
    requireAtLeast('tickMs', tickMs, 1);
    requireAtLeast('slotsPerLevel', slotsPerLevel, 2);
    requireAtLeast('levels', levels, 1);
    this.clock = clock;
    this.slotsPerLevel = slotsPerLevel;
    this.levels = Array.from({ length: levels }, (_, depth) => ({
      slotMs: tickMs * slotsPerLevel ** depth,
      slots: Array.from({ length: slotsPerLevel }, () => new Set()),
    }));
    this.handMs = clock();
  }

  get size(): number {
    return this.count;
  }

  add(dueMs: number, value: T): Timer<T> {
    if (Number.isNaN(dueMs)) throw new RangeError('dueMs must be a number');
    const entry: Entry<T> = { dueMs, value, slot: undefined };
    this.place(entry);
    this.count++;
    return entry;
  }

  /** Does nothing to a timer that has fired or was cancelled. */
  cancel(timer: Timer<T>): void {
    if ((timer as Entry<T>).slot?.delete(timer)) this.count--;
  }

  /** Removes and returns everything that is due by now, in no set order. */
  advance(): T[] {
    const nowMs = this.clock();
    const fromMs = this.handMs;
    this.handMs = Math.max(fromMs, nowMs);
    if (this.count === 0) return [];

    const due: T[] = [];
    for (const entry of this.takeSlotsReachedSince(fromMs)) {
      if (entry.dueMs <= nowMs) due.push(entry.value);
      else this.place(entry);
    }
    this.count -= due.length;
    return due;
  }

  /** Visits each slot at most once, so a long stall costs no more than one turn of every level. */
  private takeSlotsReachedSince(fromMs: number): Entry<T>[] {
    const taken: Entry<T>[] = [];
    for (const level of this.levels) {
      const last = Math.floor(this.handMs / level.slotMs);
      const first = Math.max(Math.floor(fromMs / level.slotMs), last - this.slotsPerLevel + 1);
      for (let position = first; position <= last; position++) {
        const slot = this.slotAt(level, position);
        if (slot.size === 0) continue;
        for (const entry of slot) taken.push(entry);
        slot.clear();
      }
    }
    return taken;
  }

  /** An overdue timer waits under the hand, and one beyond the span in the farthest slot, to be placed again from there. */
  private place(entry: Entry<T>): void {
    const dueMs = Math.max(entry.dueMs, this.handMs);
    for (const level of this.levels) {
      const position = Math.floor(dueMs / level.slotMs);
      const farthest = Math.floor(this.handMs / level.slotMs) + this.slotsPerLevel - 1;
      if (position <= farthest || level === this.levels.at(-1)) {
        entry.slot = this.slotAt(level, Math.min(position, farthest)).add(entry);
        return;
      }
    }
  }

  private slotAt(level: Level<T>, position: number): Slot<T> {
    return level.slots.at(position % this.slotsPerLevel)!;
  }
}

function requireAtLeast(name: string, value: number, min: number): void {
  if (!Number.isInteger(value) || value < min) {
    throw new RangeError(`${name} must be a whole number of ${min} or more, not ${value}`);
  }
}
