import { DateTime } from 'luxon';
import { fault, quoted, type Reading } from '../../files/faults.js';
import type { Cell } from '../../files/sheet.js';
import { parseTime } from '../../http/validation/formats.js';
import { isoTime } from '../../runtime/iso-time.js';

// Year first, since `01/02/2027` is two different days.
const TIME =
  /^(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)(?:日 ?|[T ])(\d\d?):(\d\d)(?::(\d\d)(\.\d{1,9})?)? ?(?:(Z|UTC)|([+-]\d\d):?(\d\d))?$/i;

/** A cell's time in RFC 3339. `timeZone` is for a time that names no zone of its own. */
export function timeOf(cell: Cell, timeZone: string | undefined): Reading<string> {
  if (cell.fault && cell.time === undefined) return { fault: cell.fault };
  const text = cell.time ?? cell.text;
  const value = quoted(text);
  const message = `must be a date and a time of day, year first, such as 2027-11-11 20:00, not ${value}`;
  const malformed = fault('not_a_time', message, { value });
  const match = TIME.exec(text.normalize('NFKC').replace(/\s+/g, ' '));
  if (!match) return malformed;

  const [year, month, day, hour, minute, second] = match
    .slice(1, 7)
    .map((part?: string) => (part ?? '').padStart(2, '0'));
  const [fraction = '', utc, offsetHours, offsetMinutes] = match.slice(7);
  const clock = `${year}-${month}-${day}T${hour}:${minute}:${second}`;
  const ms = parseTime(clock + fraction + (offsetHours ? `${offsetHours}:${offsetMinutes}` : 'Z'));
  if (ms === undefined) return malformed;
  if (utc || offsetHours) return { value: isoTime(ms) };
  if (timeZone === undefined) {
    return fault('needs_time_zone', 'has no time zone. Add one such as +08:00, or name it with ?timeZone=');
  }
  const local = DateTime.fromISO(clock + fraction, { zone: timeZone });
  if (local.toISO()!.startsWith(clock) && local.getPossibleOffsets().length === 1) {
    return { value: isoTime(local.toMillis()) };
  }
  const changed = `is skipped or comes twice when the clocks change in ${timeZone}. Add its offset, such as +01:00`;
  return fault('clock_change', changed, { timeZone });
}
