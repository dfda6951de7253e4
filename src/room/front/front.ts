import { aheadOf, type Curve } from '../../client/places.js';
import { movedTo, placeBehind, thinned, withWave } from './curve.js';
import {
  faded,
  isTurnoutKnown,
  measuredTurnout,
  NOTHING_RECENT,
  type Recent,
  searchingTurnout,
  WAY_SECONDS,
} from './turnout.js';

const WAVE_MS = 500;
const MAX_POINTS = 128;
// A wave is passed only when every process has had time to report its joins, which takes longer after an outage.
const REPORT_MS = 400;
const OUTAGE_MS = 3000;
const REPORT_AFTER_OUTAGE_MS = 2000;
const MAX_STEP_MS = 1500;
// The front calls a few too many, and slows as the queue at the door grows. It settles with half a second's queue.
const SURPLUS = 1.15;
const BRAKE = 0.3;
const MAX_STEADY_QUEUE_SECONDS = 2;
const TRAIL_MARKS = 20;

/** All that a room remembers. Its size does not depend on the crowd's. */
export interface Front {
  /** Rises with each step, so that of two copies the newer is known. */
  step: number;
  atMs: number;
  /** Its first place is the front: every ticket before it has had its turn. */
  curve: Curve;
  /** The turn of every ticket before this place is over. */
  lapsed: number;
  /** The time for which the room has admitted, and where the front stood at earlier readings of that clock. */
  admittedMs: number;
  trail: [admittedMs: number, place: number][];
  /** The joins up to this time are in the curve. */
  reportedMs: number;
  resumedAtMs: number;
  letIn: number;
  came: number;
  /** The share of those let in who come, and the fading sums that it follows from. */
  turnout: number;
  recent: Recent;
  door: DoorCounts;
  /** The tickets before this place were there when the room last said `sold_out`, so most of them have left. */
  leftBefore?: number;
  /** The front is among those tickets, and gains speed until somebody comes. */
  isSearching?: boolean;
  /** The door works at its rate, with a short queue, so the turnout tells how long a wait is. */
  isSteady?: boolean;
}

/** Running totals in Redis, which begin again when it loses the sale. */
export interface DoorCounts {
  passes: number;
  /** The time that tickets have stood at the door, added up. */
  queuedMs: number;
}

export interface Conditions {
  nowMs: number;
  startsAtMs: number;
  passSeconds: number;
  /** How many may come in each second. 0 unless the room is admitting. */
  rate: number;
  door: DoorCounts;
  /** New tickets by their wave. */
  joins: Iterable<[wave: number, tickets: number]>;
}

export function newFront(nowMs: number): Front {
  return {
    step: 0,
    atMs: nowMs,
    curve: [[0, 0]],
    lapsed: 0,
    admittedMs: 0,
    trail: [],
    reportedMs: 0,
    resumedAtMs: 0,
    letIn: 0,
    came: 0,
    turnout: 1,
    recent: NOTHING_RECENT,
    door: { passes: 0, queuedMs: 0 },
  };
}

export function newest(...fronts: (Front | undefined)[]): Front | undefined {
  return fronts.reduce((best, front) => (front && front.step > (best?.step ?? -1) ? front : best), undefined);
}

export function placeOf({ curve }: Front): number {
  return curve[0]![0];
}

export function waitingIn({ curve }: Front): number {
  return Math.round(curve.at(-1)![1]);
}

/** The wave of one who joins at this time, after the start. */
export function waveAt(atMs: number, startsAtMs: number): number {
  return 1 + Math.max(0, Math.floor((atMs - startsAtMs) / WAVE_MS));
}

/** The first wave that does not begin before this time. */
export function firstWaveFrom(atMs: number, startsAtMs: number): number {
  return waveAt(atMs + WAVE_MS - 1, startsAtMs);
}

export function waveStartMs(wave: number, startsAtMs: number): number {
  return startsAtMs + (wave - 1) * WAVE_MS;
}

/** Takes in that buyers heard `sold_out` at this time. Safe to repeat. */
export function afterSoldOut(front: Front, soldOutAtMs: number, startsAtMs: number): Front {
  // Before the start, those who join later share a wave with those who left.
  const leftBefore = soldOutAtMs < startsAtMs ? 0 : waveAt(soldOutAtMs, startsAtMs) + 1;
  if (leftBefore <= Math.max(front.leftBefore ?? 0, placeOf(front))) return front;
  return { ...front, leftBefore, isSearching: true, isSteady: false, turnout: 1, recent: NOTHING_RECENT };
}

export function advance(front: Front, conditions: Conditions): Front {
  const { nowMs, startsAtMs, rate, door, joins } = conditions;
  const elapsedMs = Math.max(1, nowMs - front.atMs);
  const stepMs = rate > 0 ? Math.min(elapsedMs, MAX_STEP_MS) : 0;
  const resumedAtMs = elapsedMs > OUTAGE_MS ? nowMs : front.resumedAtMs;
  const reportedMs = nowMs - resumedAtMs < REPORT_AFTER_OUTAGE_MS ? front.reportedMs : nowMs - REPORT_MS;
  const came = Math.max(0, door.passes - front.door.passes);
  const queueSeconds = rate > 0 ? Math.max(0, door.queuedMs - front.door.queuedMs) / elapsedMs / rate : 0;

  let { curve } = front;
  for (const [wave, tickets] of joins) curve = thinned(withWave(curve, wave, tickets), MAX_POINTS);

  const { leftBefore = Infinity } = front;
  const step = { seconds: stepMs / 1000, rate };
  const recent = faded(front.recent, step.seconds, came);
  const isDoorIdle = queueSeconds === 0 && came <= (rate * step.seconds) / 2;
  const isSearching = leftBefore < Infinity && isDoorIdle;
  let { turnout } = front;
  if (rate > 0) {
    turnout = isSearching
      ? searchingTurnout(turnout, aheadOf(curve, leftBefore), step)
      : measuredTurnout(turnout, recent, step);
  }
  const wanted = ((rate * step.seconds) / turnout) * (SURPLUS - BRAKE * queueSeconds);
  const mayMove = wanted > 0 && reportedMs >= startsAtMs;
  const reach = mayMove ? Math.min(placeBehind(curve, wanted), waveAt(reportedMs, startsAtMs), leftBefore) : 0;
  const place = Math.max(placeOf(front), reach);
  const called = aheadOf(curve, place);

  return {
    step: front.step + 1,
    atMs: nowMs,
    curve: movedTo(curve, place),
    // A crowded door turns away some whose turn it is, so that time is not held against them.
    ...lapsing(front, queueSeconds > 1 ? 0 : stepMs, place, conditions.passSeconds),
    reportedMs,
    resumedAtMs,
    letIn: front.letIn + called,
    came: front.came + came,
    turnout,
    recent: { ...recent, onTheWay: recent.onTheWay + called },
    door,
    leftBefore: front.leftBefore,
    isSearching,
    isSteady:
      rate > 0 &&
      leftBefore === Infinity &&
      queueSeconds < MAX_STEADY_QUEUE_SECONDS &&
      isTurnoutKnown({ turnout, recent, admittedMs: front.admittedMs }, rate),
    // Those behind have joined since, and how few came of the others says nothing about them.
    ...(place >= leftBefore && { leftBefore: undefined, isSearching: false, turnout: 1, recent: NOTHING_RECENT }),
  };
}

function lapsing(
  front: Front,
  stepMs: number,
  place: number,
  passSeconds: number,
): Pick<Front, 'admittedMs' | 'trail' | 'lapsed'> {
  const admittedMs = front.admittedMs + stepMs;
  const turnMs = (passSeconds + WAY_SECONDS) * 1000;
  const isOver = ([atMs]: Front['trail'][number]): boolean => admittedMs - atMs > turnMs;
  const trail = front.trail.filter((mark) => !isOver(mark));
  if (admittedMs - (trail.at(-1)?.[0] ?? -Infinity) >= turnMs / TRAIL_MARKS) trail.push([admittedMs, place]);
  return { admittedMs, trail, lapsed: front.trail.findLast(isOver)?.[1] ?? front.lapsed };
}
