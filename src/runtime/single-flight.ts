import { setTimeout as sleep } from 'node:timers/promises';

/** Runs one piece of work at a time for each key. Callers that come meanwhile share its result. */
export class SingleFlight<T> {
  private readonly running = new Map<string, Promise<T>>();
  private readonly gathering = new Map<string, Promise<T>>();

  run(key: string, work: () => Promise<T>): Promise<T> {
    let flight = this.running.get(key);
    if (!flight) {
      flight = work().finally(() => this.running.delete(key));
      this.running.set(key, flight);
    }
    return flight;
  }

  /** Shares a run that starts after this call, and so sees all that came before it. With `gatherMs` it first waits for more callers. */
  runNext(key: string, work: () => Promise<T>, gatherMs = 0): Promise<T> {
    if (gatherMs <= 0) {
      const start = (): Promise<T> => this.run(key, work);
      return this.running.get(key)?.then(start, start) ?? start();
    }
    let next = this.gathering.get(key);
    if (!next) {
      next = sleep(gatherMs).then(() => {
        this.gathering.delete(key);
        return this.runNext(key, work);
      });
      this.gathering.set(key, next);
    }
    return next;
  }

  has(key: string): boolean {
    return this.running.has(key);
  }
}
