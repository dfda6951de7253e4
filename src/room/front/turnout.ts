// What share of the tickets that the front calls come for their pass. The fewer come, the faster it moves.
import { MAX_POLL_SECONDS } from '../../client/places.js';

/** From a move of the front to the buyer's request, through the caches and their next poll. */
export const WAY_SECONDS = 2;
const MEMORY_SECONDS = 6;
// Below this share, those who seem to be gone may only be looking away, which they do for up to 30 seconds.
// So the front gains speed no faster than they can notice.
const LOW_TURNOUT = 0.05;
const HALVING_SECONDS = 10;
const SURPRISING_TURNOUT = 0.4;
const MIN_TURNOUT = 1e-9;
// The time in which a search passes all who heard `sold_out`, however many they are, if none of them comes.
const SEARCH_SECONDS = 6;

/** Fading sums of tickets: those called who cannot be here yet, those who could be, and those who came. */
export interface Recent {
  onTheWay: number;
  due: number;
  came: number;
}

export const NOTHING_RECENT: Recent = { onTheWay: 0, due: 0, came: 0 };

interface Step {
  seconds: number;
  /** Passes a second. */
  rate: number;
}

export function faded({ onTheWay, due, came }: Recent, seconds: number, newcomers: number): Recent {
  const kept = Math.exp(-seconds / MEMORY_SECONDS);
  const arriving = (onTheWay * seconds) / WAY_SECONDS;
  return { onTheWay: onTheWay - arriving, due: due * kept + arriving, came: came * kept + newcomers };
}

export function measuredTurnout(last: number, { came, due }: Recent, { seconds, rate }: Step): number {
  // Until there is something to go by, all are expected.
  const prior = Math.max(rate / 2, 2);
  const lowest = Math.min(LOW_TURNOUT, last * 2 ** (-seconds / HALVING_SECONDS));
  return Math.min(Math.max((came + prior) / (due + prior), lowest, MIN_TURNOUT), 1);
}

/** Among `tickets` that have probably left, each step calls a multiple of the last. */
export function searchingTurnout(last: number, tickets: number, { seconds, rate }: Step): number {
  return Math.max(last / Math.max(tickets / rate, 1) ** (seconds / SEARCH_SECONDS), MIN_TURNOUT);
}

/** It is once the door gives at least half of what it may. */
export function isTurnoutKnown(
  { turnout, recent, admittedMs }: { turnout: number; recent: Recent; admittedMs: number },
  rate: number,
): boolean {
  // At first all expect a full turnout. If it is far lower, some are called while they look away, and seem to be gone.
  const haveAllLooked = turnout > SURPRISING_TURNOUT || admittedMs > MAX_POLL_SECONDS * 1000;
  return haveAllLooked && recent.came >= (rate * MEMORY_SECONDS) / 2;
}
