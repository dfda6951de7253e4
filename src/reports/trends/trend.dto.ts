import { ChoiceField, DigitsField, Field, TextField, TimeField } from '../../http/validation/fields.js';
import { canonicalZone, type Interval, INTERVAL_SECONDS } from './periods.js';

export const MAX_PERIODS = 10_000;

export class TrendQuery {
  @ChoiceField(Object.keys(INTERVAL_SECONDS), { optional: true, default: 'minute' })
  interval?: Interval;

  @Field(
    'must be an IANA time zone, such as Asia/Shanghai',
    (name) => canonicalZone(name) !== undefined,
    { type: 'string' },
    { code: 'time_zone', optional: true, default: 'UTC', description: 'Whose clocks cut the hours and days.' },
  )
  timeZone?: string;

  @TimeField({ optional: true, description: "Inclusive, to the second. Defaults to the sale's `startsAt`." })
  from?: string;

  @TimeField({ optional: true, description: 'Exclusive, to the second. Defaults to now.' })
  to?: string;

  @DigitsField(1, MAX_PERIODS, { optional: true, description: 'Without it, one page holds every period.' })
  limit?: string;

  @TextField(2000, { optional: true, description: 'The `nextCursor` of the page before.' })
  cursor?: string;
}
