import { setTimeout as sleep } from 'node:timers/promises';

// Quick at first, and slower in a long wait, where the questions would take the CPU from the work that is waited for.
const FIRST_POLL_MS = 20;
const SLOWEST_POLL_MS = 100;

/**
 * Polls until `condition` neither throws nor returns false, null or undefined, and gives what it returned.
 * A timeout shows the last thing that it threw. For assertions that return nothing, use `eventually`.
 */
export async function until<T>(condition: () => T | Promise<T>, timeoutMs = 20_000): Promise<NonNullable<Awaited<T>>> {
  const timeout = new Error(`Still not so after ${timeoutMs} ms`);
  const deadlineMs = performance.now() + timeoutMs;
  let lastFailure: string;
  let pollMs = FIRST_POLL_MS;
  do {
    try {
      const result = await condition();
      if (result !== false && result !== null && result !== undefined) return result;
      lastFailure = `${String(result)} from ${condition.toString()}`;
    } catch (error) {
      lastFailure = (error as Error).message;
    }
    await sleep(pollMs);
    pollMs = Math.min(pollMs * 1.25, SLOWEST_POLL_MS);
  } while (performance.now() < deadlineMs);
  timeout.stack = timeout.stack?.replace(timeout.message, () => `${timeout.message}: ${lastFailure}`);
  timeout.message += `: ${lastFailure}`;
  throw timeout;
}

/** Polls until `assertions` no longer throws. */
export async function eventually(assertions: () => void | Promise<void>, timeoutMs?: number): Promise<void> {
  await until(async () => {
    // A question passed by mistake would otherwise succeed at once, whatever its answer.
    if (typeof (await assertions()) === 'boolean') throw new Error('A question belongs in `until`');
    return true;
  }, timeoutMs);
}

/** Waits for a moment that the service named, such as a deadline. */
export async function untilTime(time: string, offsetMs = 0): Promise<void> {
  const atMs = Date.parse(time) + offsetMs;
  while (Date.now() < atMs) await sleep(atMs - Date.now());
}

/** An RFC 3339 time so many seconds from now. */
export function inSeconds(seconds: number): string {
  return new Date(Date.now() + seconds * 1000).toISOString();
}
