import { setImmediate as yieldToEvents } from 'node:timers/promises';

export const INTERVAL_SECONDS = { second: 1, minute: 60, hour: 3600, day: 86_400 } as const;

export type Interval = keyof typeof INTERVAL_SECONDS;

// Each asks the time zone database several times.
const PERIODS_PER_TURN = 25;

/** The zone's own spelling, or undefined if there is no such zone. */
export function canonicalZone(name: unknown): string | undefined {
  if (typeof name !== 'string') return undefined;
  // The default is asked for often, and a formatter is slow to make.
  if (name === 'UTC') return name;
  try {
    return new Intl.DateTimeFormat('en', { timeZone: name }).resolvedOptions().timeZone;
  } catch {
    return undefined;
  }
}

/**
 * The first second of each period that overlaps the seconds from `from` up to but not including `to`, as the zone's
 * clocks cut them. Undefined if there are more than `max`.
 */
export async function periodStarts(
  interval: Interval,
  zone: string,
  from: number,
  to: number,
  max: number,
): Promise<number[] | undefined> {
  const length = INTERVAL_SECONDS[interval];
  if (from >= to) return [];
  if ((to - from) / length > max + 2) return undefined;
  if (interval === 'second' || interval === 'minute' || zone === 'UTC') {
    const first = from - (from % length);
    const count = Math.ceil((to - first) / length);
    return count > max ? undefined : Array.from({ length: count }, (_, at) => first + at * length);
  }

  const { DateTime } = await import('luxon');
  const starts: number[] = [];
  let start = DateTime.fromSeconds(from, { zone }).startOf(interval);
  while (start.toSeconds() < to) {
    if (starts.push(start.toSeconds()) > max) return undefined;
    const next = start.plus({ [interval]: 1 }).startOf(interval);
    // Where clocks go back by half an hour, an hour later is still in the same hour.
    start = next > start ? next : start.plus({ [interval]: 2 }).startOf(interval);
    if (starts.length % PERIODS_PER_TURN === 0) await yieldToEvents();
  }
  return starts;
}
