import type { Settings } from '../config/settings.js';
import { timeMs } from '../http/validation/formats.js';
import { type FieldError, Problem } from '../http/problems/problem.js';
import type { RoomRules, SaleRecord } from '../ledger/records/records.js';
import type { RoomEdit } from './sale-rules.dto.js';

const DEFAULT_PASS_SECONDS = 300;

/** The given fields over those of the present room. */
export function editedRoom(room: RoomRules | null, edit: RoomEdit, nowMs: number): RoomRules {
  const admitPerSecond = edit.admitPerSecond ?? room?.admitPerSecond;
  if (admitPerSecond === undefined) throw Problem.invalidField('room.admitPerSecond', 'is required', 'required');
  return {
    opensAt: timeMs(edit.opensAt) ?? room?.opensAt ?? nowMs,
    admitPerSecond,
    passSeconds: edit.passSeconds ?? room?.passSeconds ?? DEFAULT_PASS_SECONDS,
  };
}

export function roomErrors({ room, challenge, line, endsAt }: SaleRecord): FieldError[] {
  if (room && line === 'draw') return [{ field: 'room', message: 'cannot go with a draw', code: 'room_with_draw' }];
  if (room && room.opensAt >= endsAt) {
    return [{ field: 'room.opensAt', message: 'must be before endsAt', code: 'before_end' }];
  }
  if (challenge !== 'off' && !room && line === 'off') {
    return [{ field: 'challenge', message: 'needs a room or a line', code: 'challenge_alone' }];
  }
  return [];
}

export function refuseUnsetCaptcha({ challenge }: Partial<Pick<SaleRecord, 'challenge'>>, { captcha }: Settings): void {
  if (challenge !== 'captcha' || captcha) return;
  const message = 'needs the settings CAPTCHA_VERIFY_URL, CAPTCHA_SECRET and CAPTCHA_SITE_KEY';
  throw Problem.invalidField('challenge', message, 'captcha_not_set');
}
