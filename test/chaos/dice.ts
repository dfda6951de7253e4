import { createHash } from 'node:crypto';

/** Choices that follow from a name alone, so that a seed gives each shopper the same ones however the run is timed. */
export class Dice {
  private throws = 0;

  constructor(private readonly name: string) {}

  fork(part: string | number): Dice {
    return new Dice(`${this.name}/${part}`);
  }

  chance(probability: number): boolean {
    return this.next() < probability;
  }

  /** A whole number, with both ends included. */
  between(min: number, max: number): number {
    return min + Math.floor(this.next() * (max - min + 1));
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.between(0, choices.length - 1)]!;
  }

  shuffle<T>(values: readonly T[]): T[] {
    const ranked = values.map((value) => ({ value, rank: this.next() }));
    return ranked.sort((a, b) => a.rank - b.rank).map(({ value }) => value);
  }

  private next(): number {
    return createHash('sha256').update(`${this.name}#${this.throws++}`).digest().readUInt32BE() / 2 ** 32;
  }
}
