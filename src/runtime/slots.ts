import pLimit, { type LimitFunction } from 'p-limit';
import { Unavailable } from './unavailable.js';

const USUAL_MAX_WAITING = 2000;

/** Lets at most so many pieces of work run at once. The rest wait in order, up to a bound. */
export class Slots {
  private readonly limit: LimitFunction;

  constructor(
    atOnce: number,
    private readonly maxWaiting = USUAL_MAX_WAITING,
  ) {
    this.limit = pLimit(atOnce);
  }

  async run<T>(work: () => Promise<T>): Promise<T> {
    if (this.limit.pendingCount >= this.maxWaiting) throw new Unavailable('too much work is waiting');
    return this.limit(work);
  }
}
