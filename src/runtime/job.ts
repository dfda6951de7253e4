import { setTimeout as sleep } from 'node:timers/promises';
import type { Log } from './log.js';

/** Background work that is done again and again. */
export interface Job {
  /** Names it in the log. */
  name: string;
  /** The pause between the end of one run and the start of the next. */
  everyMs: number;
  /** A long run should end early once `stopping` is aborted. */
  run(stopping: AbortSignal): unknown;
}

/** Runs the job now and after each pause, until `stopping` is aborted. A failed run is logged, and the next one follows. */
export async function repeat(job: Job, stopping: AbortSignal, log: Log): Promise<void> {
  while (!stopping.aborted) {
    try {
      await job.run(stopping);
    } catch (error) {
      log.fault(job.name, error);
    }
    await sleep(job.everyMs, undefined, { signal: stopping }).catch(() => undefined);
  }
}
