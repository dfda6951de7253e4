import { DateTime } from 'luxon';

/** What a time field holds: an instant as the API writes it, or else the text as it was typed, such as `2027-11-11 20:00`. */
export type TypedTime = string;

const INSTANT = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/;
// Year first, since a day and a month in front can be read both ways.
const TEXT = /^([12]\d{3}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)(?:日 *|T| +)(\d\d?):(\d\d)(?::(\d\d))?$/;

/** What the zone's clocks show, to the second. It is held as UTC, where no hour is skipped or repeated. */
export function wallClockOf(time: TypedTime, zone: string): DateTime | undefined {
  if (INSTANT.test(time))
    return DateTime.fromISO(time, { zone }).setZone('utc', { keepLocalTime: true }).startOf('second');
  const [, ...parts] = TEXT.exec(time.normalize('NFKC').trim()) ?? [];
  const [year, month, day, hour, minute, second] = parts.map((part: string | undefined) => Number(part ?? 0));
  const clock = DateTime.fromObject({ year, month, day, hour, minute, second }, { zone: 'utc' });
  return parts.length > 0 && clock.isValid ? clock : undefined;
}

/** Undefined if the text is no time, or one that the zone's clocks skip. */
export function instantIn(zone: string, time: TypedTime): string | undefined {
  if (INSTANT.test(time)) return time;
  const clock = wallClockOf(time, zone);
  const local = clock?.setZone(zone, { keepLocalTime: true });
  return local && textOf(local) === textOf(clock!) ? local.toJSDate().toISOString() : undefined;
}

export function shownIn(zone: string, time: TypedTime): string {
  return INSTANT.test(time) ? textOf(DateTime.fromISO(time, { zone })) : time;
}

/** Moves times by the wall clock, as far as it is from `from` to `to`. So 10:00 stays 10:00 across a change of the clocks. */
export function mover(from: DateTime, to: DateTime, zone: string): (time: TypedTime) => TypedTime {
  const byMs = to.toMillis() - from.toMillis();
  // A thousand items have only a few slots.
  const moved = new Map<TypedTime, TypedTime>();
  return (time) => {
    if (!moved.has(time)) {
      const clock = byMs === 0 ? undefined : wallClockOf(time, zone)?.plus(byMs);
      moved.set(time, clock ? (instantIn(zone, textOf(clock)) ?? textOf(clock)) : time);
    }
    return moved.get(time)!;
  };
}

function textOf(clock: DateTime): string {
  return clock.toFormat(clock.second === 0 ? 'yyyy-MM-dd HH:mm' : 'yyyy-MM-dd HH:mm:ss', { numberingSystem: 'latn' });
}
