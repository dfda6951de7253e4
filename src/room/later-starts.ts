import { createHmac } from 'node:crypto';
import type { SaleRecord } from '../ledger/records/records.js';
import { firstWaveFrom, waveAt } from './front/front.js';

type Sale = Pick<SaleRecord, 'seed' | 'startsAt' | 'access'>;

/** An access rule that starts after its sale. All who join before it share one wave, as others share wave 0. */
export interface LaterStart {
  /** The same whatever the rule's time, so that its tickets follow an edit. */
  id: string;
  fromMs: number;
  wave: number;
}

/** Soonest first. */
export function laterStartsOf({ seed, startsAt, access }: Sale): LaterStart[] {
  const starts = access.flatMap(({ startsAt: fromMs = startsAt, ...rule }) => {
    if (fromMs <= startsAt) return [];
    const id = createHmac('sha256', seed).update(JSON.stringify(rule)).digest('hex').slice(0, 8);
    return [{ id, fromMs, wave: firstWaveFrom(fromMs, startsAt) }];
  });
  return starts.sort((left, right) => left.fromMs - right.fromMs);
}

/** Decides the lots in the wave of a later start. It is secret until that wave begins. */
export function keyOfWave({ seed }: Sale, wave: number): string {
  return createHmac('sha256', seed).update(`room ${wave}`).digest('hex').slice(0, 16);
}

/** The wave of one who joins after their own start. It is behind all who have waited for a start that has come. */
export function waveOfArrival(atMs: number, startsAtMs: number, laterStarts: LaterStart[]): number {
  const passed = laterStarts.findLast(({ fromMs }) => fromMs <= atMs);
  return Math.max(waveAt(atMs, startsAtMs), passed ? passed.wave + 1 : 0);
}
