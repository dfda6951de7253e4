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

/** Runs the job now and after each pause. A failed run is logged, and the next one follows. Gives the way to stop it. */
export function repeat(job: Job, log: Log): () => Promise<void> {
  const stopping = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  let running = runOnce();

  async function runOnce(): Promise<void> {
    try {
      await job.run(stopping.signal);
    } catch (error) {
      log.fault(job.name, error);
    }
    if (!stopping.signal.aborted) timer = setTimeout(() => (running = runOnce()), job.everyMs);
  }

  return () => {
    stopping.abort();
    clearTimeout(timer);
    return running;
  };
}
