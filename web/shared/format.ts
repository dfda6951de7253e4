import { DateTime, Duration } from 'luxon';
import { decimalsOf, toMajor } from './money.js';
import { locale, preferences } from './preferences.js';

export function formatCount(count: number): string {
  return count.toLocaleString(locale());
}

export function formatMoney(minor: number, currency: string): string {
  const decimals = decimalsOf(currency);
  return new Intl.NumberFormat(locale(), {
    style: 'currency',
    currency,
    minimumFractionDigits: decimals,
    maximumFractionDigits: decimals,
  }).format(toMajor(minor, currency));
}

export function formatDuration(seconds: number, unitDisplay: 'long' | 'short' = 'long'): string {
  const duration = Duration.fromObject({ seconds }, { locale: locale() });
  // Chinese puts that mark between the members of a list, but not between the parts of a time.
  return (seconds === 0 ? duration : duration.rescale()).toHuman({ unitDisplay }).replaceAll('、', '');
}

/** In the chosen zone. `pattern` is Luxon's. */
export function formatTime(time: string, pattern = 'yyyy-MM-dd HH:mm:ss'): string {
  return DateTime.fromISO(time, { zone: preferences.timeZone }).toFormat(pattern);
}
