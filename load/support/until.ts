import { setTimeout as sleep } from 'node:timers/promises';

/** False if the condition still fails when the time is up. */
export async function within(timeoutMs: number, condition: () => Promise<boolean>, pollMs = 25): Promise<boolean> {
  const deadline = performance.now() + timeoutMs;
  while (!(await condition())) {
    if (performance.now() > deadline) return false;
    await sleep(pollMs);
  }
  return true;
}

export async function until(what: string, condition: () => Promise<boolean>, timeoutMs = 120_000): Promise<void> {
  if (!(await within(timeoutMs, condition))) throw new Error(`Waited ${timeoutMs / 1000} s in vain until ${what}`);
}
