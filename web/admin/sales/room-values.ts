import type { FormErrors } from '@mantine/form';
import { type Count, numberOf } from '../../shared/count.js';
import { t } from '../../shared/text.js';
import type { RoomRules } from '../api/types.js';
import { countFrom, required } from '../parts/fields.js';

// A waiting room as a form holds it, and the way back.

const MAX_ADMIT_PER_SECOND = 100_000;
const MAX_PASS_SECONDS = 3600;

export interface RoomValues extends Omit<RoomRules, 'admitPerSecond'> {
  admitPerSecond: Count;
}

export const BLANK_ROOM: RoomValues = { opensAt: '', admitPerSecond: '', passSeconds: 300 };

export const rateError = countFrom(0, { max: MAX_ADMIT_PER_SECOND });

export function roomBody({ opensAt, admitPerSecond, passSeconds }: RoomValues): Partial<RoomRules> {
  return { ...(opensAt && { opensAt }), admitPerSecond: numberOf(admitPerSecond), passSeconds };
}

/** The service would read an emptied opening time of a saved room as no change. */
export function roomErrors(
  { opensAt, admitPerSecond, passSeconds }: RoomValues,
  endsAt: string,
  isSaved: boolean,
): FormErrors {
  const isPassGood = Number.isInteger(passSeconds) && passSeconds >= 1 && passSeconds <= MAX_PASS_SECONDS;
  const opensTooLate = Date.parse(opensAt) >= Date.parse(endsAt);
  return {
    'room.opensAt': opensTooLate ? t('The room must open before the sale ends') : isSaved ? required(opensAt) : null,
    'room.admitPerSecond': rateError(admitPerSecond),
    'room.passSeconds': isPassGood ? null : t('Enter a time of up to an hour'),
  };
}
