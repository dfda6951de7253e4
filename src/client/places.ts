// The arithmetic of the waiting room, which the service and its clients must do alike.
// A place is the number of the ticket's wave plus the buyer's lot. Wave 0 holds all who joined before the start,
// and each access rule that starts later has such a wave too.

/** Rising points of a place and the number of tickets between the front and it. The first is the front. */
export type Curve = [place: number, ahead: number][];

export const MAX_POLL_SECONDS = 30;

/**
 * A buyer's place within a wave, from 0 to 1. It only has to be even, since nothing made from the key is shown before the
 * key itself. So it is MurmurHash3's mixing step, which also runs on pages that have no WebCrypto.
 * `lotId` is the ticket's, or else the buyer id.
 */
export function lotOf(key: string, lotId: string): number {
  const text = key + lotId + key;
  let hash = 0;
  for (let at = 0; at < text.length; at++) {
    hash ^= text.charCodeAt(at);
    hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
    hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
    hash ^= hash >>> 16;
  }
  return (hash >>> 0) / 2 ** 32;
}

export function aheadOf(curve: Curve, place: number): number {
  const next = curve.findIndex(([at]) => at > place);
  if (next <= 0) return curve[next === 0 ? 0 : curve.length - 1]![1];
  const [[from, before], [to, after]] = [curve[next - 1]!, curve[next]!];
  return before + ((after - before) * (place - from)) / (to - from);
}

/** `turnout` is the share of tickets that come for their pass. Show the result only if the room says `isWaitKnown`. */
export function waitSecondsOf(ahead: number, room: { admitPerSecond: number; turnout: number }): number | null {
  return room.admitPerSecond === 0 ? null : Math.ceil((ahead * room.turnout) / room.admitPerSecond);
}

/** How long a buyer can look away. The front may speed up meanwhile, and a turn may last only `passSeconds`. */
export function pollSecondsOf(waitSeconds: number, passSeconds: number): number {
  return Math.max(1, Math.floor(Math.min(waitSeconds / 3, passSeconds / 2, MAX_POLL_SECONDS)));
}
