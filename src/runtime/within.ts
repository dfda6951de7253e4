import { Unavailable } from './unavailable.js';

/** Gives up on `work` after `timeoutMs`. The work itself goes on, unless `onTimeout` ends it. */
export function within<T>(timeoutMs: number, what: string, work: Promise<T>, onTimeout?: () => void): Promise<T> {
  return new Promise((resolve, reject) => {
    let isSettled = false;
    const giveUp = (): void => {
      if (isSettled) return;
      onTimeout?.();
      reject(new Unavailable(`${what} took more than ${timeoutMs} ms`));
    };
    // After a stall of this process the answer may be waiting in its socket, and timers run before sockets are read.
    const timer = setTimeout(() => setImmediate(giveUp), timeoutMs);
    const settle = (): void => {
      isSettled = true;
      clearTimeout(timer);
    };
    work.then(settle, settle);
    work.then(resolve, reject);
  });
}
