import { TextInput } from '@mantine/core';
import { IconCalendar } from '@tabler/icons-react';
import { formatTime } from '../../shared/format.js';
import { preferences } from '../../shared/preferences.js';
import { t } from '../../shared/text.js';
import { instantIn, shownIn, type TypedTime, wallClockOf } from '../../shared/typed-time.js';
import type { Controlled } from './fields.js';

/** Undefined for an empty field, and for one that `timeError` refuses. */
export function instantOf(time: TypedTime): string | undefined {
  return time === '' ? undefined : instantIn(preferences.timeZone, time);
}

/** NaN where `instantOf` has nothing, so that every comparison is false. */
export function msOf(time: TypedTime): number {
  return Date.parse(instantOf(time) ?? '');
}

export function timeError(time: TypedTime): string | null {
  if (time.trim() === '' || instantOf(time)) return null;
  return wallClockOf(time, preferences.timeZone)
    ? t('The clocks skip this time')
    : t('Enter a date and a time, such as 2027-11-11 20:00');
}

/** Plain text, since a browser's own field tells nobody what is half typed in it. That one only lends its calendar. */
export function TimeField({ value = '', onChange, error, ...input }: Controlled<TypedTime>) {
  const zone = preferences.timeZone;
  const instant = instantOf(value);
  const isSkipped = !instant && wallClockOf(value, zone);
  const calendar = (
    <>
      <IconCalendar size={16} />
      <input
        type="datetime-local"
        className="calendar"
        form="none"
        tabIndex={-1}
        aria-hidden
        value={instant ? formatTime(instant, "yyyy-MM-dd'T'HH:mm") : ''}
        onClick={(event) => event.currentTarget.showPicker()}
        onChange={({ target }) => onChange(instantOf(target.value) ?? target.value)}
      />
    </>
  );
  return (
    <TextInput
      autoComplete="off"
      placeholder={t('yyyy-mm-dd hh:mm')}
      description={instant ? `${zone} (UTC${formatTime(instant, 'ZZ')})` : zone}
      rightSection={!input.disabled && calendar}
      rightSectionPointerEvents="all"
      {...input}
      value={shownIn(zone, value)}
      error={isSkipped ? timeError(value) : error}
      onChange={(event) => onChange(event.target.value)}
      // From here on it is an instant, which another choice of zone does not move.
      onBlur={() => instant && instant !== value && onChange(instant)}
    />
  );
}
