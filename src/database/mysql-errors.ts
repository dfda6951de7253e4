import { Unavailable } from '../runtime/unavailable.js';

const NO_SUCH_TABLE = 1146;
const DEADLOCK = 1213;
const LOCK_WAIT_TIMEOUT = 1205;

const READ_ONLY = [1015, 1036, 1290, 1792, 1836, 1874];
// Too many connections, a full disk, a refused login, shutting down, or the connection was killed.
const OUTAGES = new Set([1021, 1040, 1044, 1045, 1049, 1053, 1114, 1203, 1317, 1927, 3032, 4031, ...READ_ONLY]);

// A null, duplicate, malformed, too long or out-of-range value, a foreign key, a CHECK, or a trigger's SIGNAL.
const REJECTED_DATA = new Set([1048, 1062, 1136, 1264, 1265, 1292, 1366, 1406, 1452, 1644, 1690, 3819, 4025]);

function errnoOf(error: unknown): number {
  return (error as { errno?: number }).errno ?? 0;
}

/** A timeout, a lost connection, or the server's own word. Any other error is a bug. */
export function isOutage(error: unknown): boolean {
  const isLost = (error as { fatal?: boolean }).fatal === true || errnoOf(error) < 0;
  return error instanceof Unavailable || isLost || OUTAGES.has(errnoOf(error));
}

export function isLockConflict(error: unknown): boolean {
  return errnoOf(error) === DEADLOCK || errnoOf(error) === LOCK_WAIT_TIMEOUT;
}

export function isMissingTable(error: unknown): boolean {
  return errnoOf(error) === NO_SUCH_TABLE;
}

export function isRejectedData(error: unknown): boolean {
  return REJECTED_DATA.has(errnoOf(error));
}
