import pLimit, { type LimitFunction } from 'p-limit';
import { Unavailable } from './unavailable.js';

const MAX_WAITING = 2000;

/** Lets at most so many pieces of work run at once. The rest wait in order, up to a bound. */
export class Slots {
  private readonly limit: LimitFunction;

  constructor(atOnce: number) {
    this.limit = pLimit(atOnce);
  }

  async run<T>(work: () => Promise<T>): Promise<T> {
    if (this.limit.pendingCount >= MAX_WAITING) throw new Unavailable('too much work is waiting');
    return this.limit(work);
  }
}
