export interface TimingWheelOptions {
  /** Milliseconds, on the same scale as the deadlines. It may stall or step back. */
  clock: () => number;
  tickMs: number;
  slotsPerLevel?: number;
  levels?: number;
}

/** Deadlines by key. */
type Slot<T> = Map<T, number>;

interface Level<T> {
  slotMs: number;
  slots: Slot<T>[];
}

/**
 * A hierarchical timing wheel with one deadline for each key. A slot of the first level is one tick wide, and a slot of
 * each further level is as wide as the whole level below. A deadline moves down when time reaches its slot.
 * The wheel runs no timer of its own.
 */
export class TimingWheel<T> {
  private readonly clock: () => number;
  private readonly slotsPerLevel: number;
  private readonly levels: Level<T>[];
  /** The latest time that the wheel has turned to. */
  private handMs: number;
  private readonly slotsByKey = new Map<T, Slot<T>>();

  constructor({ clock, tickMs, slotsPerLevel = 64, levels = 4 }: TimingWheelOptions) {
    requireAtLeast('tickMs', tickMs, 1);
    requireAtLeast('slotsPerLevel', slotsPerLevel, 2);
    requireAtLeast('levels', levels, 1);
    this.clock = clock;
    this.slotsPerLevel = slotsPerLevel;
    this.levels = Array.from({ length: levels }, (_, depth) => ({
      slotMs: tickMs * slotsPerLevel ** depth,
      slots: Array.from({ length: slotsPerLevel }, () => new Map()),
    }));
    this.handMs = clock();
  }

  get size(): number {
    return this.slotsByKey.size;
  }

  /** An overdue deadline waits under the hand, and one beyond the span in the farthest slot, to be set again from there. */
  set(key: T, dueMs: number): void {
    if (Number.isNaN(dueMs)) throw new RangeError('dueMs must be a number');
    this.delete(key);
    for (const level of this.levels) {
      const position = Math.floor(Math.max(dueMs, this.handMs) / level.slotMs);
      const farthest = Math.floor(this.handMs / level.slotMs) + this.slotsPerLevel - 1;
      if (position <= farthest || level === this.levels.at(-1)) {
        this.slotsByKey.set(key, this.slotAt(level, Math.min(position, farthest)).set(key, dueMs));
        return;
      }
    }
  }

  delete(key: T): void {
    this.slotsByKey.get(key)?.delete(key);
    this.slotsByKey.delete(key);
  }

  /** Removes and returns the keys that are due by now, in no set order. */
  advance(): T[] {
    const nowMs = this.clock();
    const fromMs = this.handMs;
    this.handMs = Math.max(fromMs, nowMs);

    const due: T[] = [];
    for (const [key, dueMs] of this.reachedSince(fromMs)) {
      if (dueMs <= nowMs) due.push(key);
      else this.set(key, dueMs);
    }
    for (const key of due) this.delete(key);
    return due;
  }

  /** Visits each slot at most once, so a long stall costs no more than one turn of every level. */
  private reachedSince(fromMs: number): [key: T, dueMs: number][] {
    const slots: Slot<T>[] = [];
    for (const level of this.levels) {
      const last = Math.floor(this.handMs / level.slotMs);
      const first = Math.max(Math.floor(fromMs / level.slotMs), last - this.slotsPerLevel + 1);
      for (let position = first; position <= last; position++) slots.push(this.slotAt(level, position));
    }
    return slots.flatMap((slot) => [...slot]);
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
