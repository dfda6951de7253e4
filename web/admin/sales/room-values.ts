import type { FormErrors } from '@mantine/form';
import { type Count, numberOf } from '../../shared/count.js';
import { t } from '../../shared/text.js';
import type { RoomRules } from '../api/types.js';
import { countFrom, type Duration, durationOf, required, secondsOf } from '../parts/fields.js';
import { instantOf, msOf, timeError } from '../parts/time-field.js';

// A waiting room as a form holds it, and the way back.

const MAX_ADMIT_PER_SECOND = 100_000;
const MAX_PASS_SECONDS = 3600;

export interface RoomValues extends Pick<RoomRules, 'opensAt'> {
  admitPerSecond: Count;
  passSeconds: Duration;
}

export const BLANK_ROOM: RoomValues = { opensAt: '', admitPerSecond: '', passSeconds: durationOf(300) };

export const rateError = countFrom(0, { max: MAX_ADMIT_PER_SECOND });

export function roomValues(room: RoomRules): RoomValues {
  return { ...room, passSeconds: durationOf(room.passSeconds) };
}

export function roomBody({ opensAt, admitPerSecond, passSeconds }: RoomValues): Partial<RoomRules> {
  return { opensAt: instantOf(opensAt), admitPerSecond: numberOf(admitPerSecond), passSeconds: secondsOf(passSeconds) };
}

/** The service would read an emptied opening time of a saved room as no change. */
export function roomErrors(
  { opensAt, admitPerSecond, passSeconds }: RoomValues,
  endsAt: string,
  isSaved: boolean,
): FormErrors {
  const seconds = secondsOf(passSeconds);
  const isPassGood = Number.isInteger(seconds) && seconds >= 1 && seconds <= MAX_PASS_SECONDS;
  const opensTooLate = msOf(opensAt) >= msOf(endsAt);
  return {
    'room.opensAt': opensTooLate
      ? t('The room must open before the sale ends')
      : (timeError(opensAt) ?? (isSaved ? required(opensAt) : null)),
    'room.admitPerSecond': rateError(admitPerSecond),
    'room.passSeconds': isPassGood ? null : t('Enter a time of up to an hour'),
  };
}
