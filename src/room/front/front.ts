import { aheadOf, type Curve } from '../../client/places.js';
import { movedTo, placeBehind, thinned, withWave } from './curve.js';

const WAVE_MS = 500;
const MAX_POINTS = 128;
// A wave is passed only when every process has had time to report its joins, which takes longer after an outage.
const REPORT_MS = 400;
const OUTAGE_MS = 3000;
const REPORT_AFTER_OUTAGE_MS = 2000;
const MAX_STEP_MS = 1500;
// From a move of the front to the buyer's request, through the caches and their next poll.
const WAY_SECONDS = 2;
const TURNOUT_MEMORY_SECONDS = 6;
const MIN_TURNOUT = 0.05;
// The front calls a few too many, and slows as the queue at the door grows. It settles with half a second's queue.
const SURPLUS = 1.15;
const BRAKE = 0.3;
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
  recent: { onTheWay: number; due: number; came: number };
  door: DoorCounts;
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
    recent: { onTheWay: 0, due: 0, came: 0 },
    door: { passes: 0, queuedMs: 0 },
  };
}

export function newest(...fronts: (Front | undefined)[]): Front | undefined {
  return fronts.reduce((best, front) => (front && front.step > (best?.step ?? -1) ? front : best), undefined);
}

export function placeOf({ curve }: Front): number {
  return curve[0]![0];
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

  const recent = faded(front.recent, stepMs / 1000, came);
  // Until there is something to go by, all are expected.
  const prior = Math.max(rate / 2, 2);
  const share = Math.min(Math.max((recent.came + prior) / (recent.due + prior), MIN_TURNOUT), 1);
  const turnout = rate > 0 ? share : front.turnout;
  const wanted = ((rate * stepMs) / 1000 / turnout) * (SURPLUS - BRAKE * queueSeconds);
  const mayMove = wanted > 0 && reportedMs >= startsAtMs;
  const reach = mayMove ? Math.min(placeBehind(curve, wanted), waveAt(reportedMs, startsAtMs)) : 0;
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
  };
}

function faded({ onTheWay, due, came }: Front['recent'], seconds: number, newcomers: number): Front['recent'] {
  const kept = Math.exp(-seconds / TURNOUT_MEMORY_SECONDS);
  const arriving = (onTheWay * seconds) / WAY_SECONDS;
  return { onTheWay: onTheWay - arriving, due: due * kept + arriving, came: came * kept + newcomers };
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
