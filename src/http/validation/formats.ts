const CONTROL_OR_LONE_SURROGATE = /[\p{Cc}\p{Cs}]/u;
const RFC_3339 = /^(\d{4}-\d\d-\d\d)[Tt ](\d\d):(\d\d):(\d\d)(?:\.(\d+))?(?:[Zz]|([+-])(\d\d):(\d\d))$/;
export const LAST_TIME_MS = Date.UTC(9999, 11, 31, 23, 59, 59, 999);
const MAX_ID = 2n ** 63n - 1n;

export const SLUG = /^[a-z0-9][a-z0-9-]{0,63}$/;
export const MAX_BUYER_ID_LENGTH = 128;
export const MAX_SKU_LENGTH = 64;

function hasLength(text: string, min: number, max: number): boolean {
  if (text.length < min || text.length > 2 * max) return false;
  return text.length <= max || Array.from(text).length <= max;
}

/** Whole Unicode text. Lengths count code points. */
export function isText(value: unknown, min: number, max: number): value is string {
  return typeof value === 'string' && hasLength(value, min, max) && value.isWellFormed();
}

/** Text that names something. It holds no control characters, so tabs and newlines can separate such names. */
export function isName(value: unknown, max: number): value is string {
  return typeof value === 'string' && hasLength(value, 1, max) && !CONTROL_OR_LONE_SURROGATE.test(value);
}

export function isSlug(value: unknown): value is string {
  return typeof value === 'string' && SLUG.test(value);
}

export function isSnowflake(value: unknown): value is string {
  return typeof value === 'string' && /^[1-9]\d{0,18}$/.test(value) && BigInt(value) <= MAX_ID;
}

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Milliseconds since 1970, or undefined unless the text is an RFC 3339 time that exists, with its zone. */
export function parseTime(text: string): number | undefined {
  const match = RFC_3339.exec(text);
  if (!match) return undefined;
  const [, date, hour, minute, second, fraction = '', sign, offsetHour = '0', offsetMinute = '0'] = match;
  const local = `${date}T${hour}:${minute}:${second}.${fraction.padEnd(3, '0').slice(0, 3)}Z`;
  const localMs = Date.parse(local);
  // Date.parse rolls 30 February over into March.
  if (Number.isNaN(localMs) || new Date(localMs).toISOString() !== local) return undefined;
  if (Number(offsetHour) > 23 || Number(offsetMinute) > 59) return undefined;
  const timeMs = localMs - (sign === '-' ? -1 : 1) * (Number(offsetHour) * 60 + Number(offsetMinute)) * 60_000;
  return timeMs >= 0 && timeMs <= LAST_TIME_MS ? timeMs : undefined;
}

/** For a time that a DTO has checked. */
export function timeMs(text: string): number;
export function timeMs(text: string | undefined): number | undefined;
export function timeMs(text: string | undefined): number | undefined {
  return text === undefined ? undefined : parseTime(text);
}
