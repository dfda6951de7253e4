import type { Deployment } from './deployment.js';

const FROZEN_MS = 60_000;

const keyOf = ({ prefix }: Deployment) => `${prefix}:{_payments}:pulses`;

/** What the API processes have said in Redis. */
export async function pulses(deployment: Deployment) {
  const { outageEndedAt: _, busyEndedAt = 0, ...said } = await deployment.redis.hgetall(keyOf(deployment));
  const processes = Object.entries(said).map(([id, pulse]) => ({ id, seenAtMs: parseInt(pulse) }));
  return { busyEndedAtMs: Number(busyEndedAt), processes };
}

/** Ends now the minute in which processes that have been silent for so long count as frozen. The grace follows as usual. */
export async function endFrozenMinute(deployment: Deployment, silentMs: number): Promise<void> {
  for (const { id, seenAtMs } of (await pulses(deployment)).processes) {
    const longAgoMs = Date.now() - FROZEN_MS;
    if (Date.now() - seenAtMs > silentMs)
      await deployment.redis.hset(keyOf(deployment), id, `${longAgoMs} ${longAgoMs} able`);
  }
}
