import { waitSecondsOf } from '../client/places.js';
import * as schema from '../http/schemas.js';
import type { Room as RoomView, RoomFigures } from '../client/room-resources.js';
import { isoTime } from '../runtime/iso-time.js';
import { thinned } from './front/curve.js';
import { placeOf, waitingIn, waveStartMs } from './front/front.js';
import { paceOf } from './front/waits.js';
import { keyOfWave } from './later-starts.js';
import { type Room, ROOM_STATES } from './rooms.js';

// A million buyers fetch it again and again.
const SHOWN_POINTS = 12;

const described = (base: schema.Schema, description: string): schema.Schema => ({ ...base, description });

const COMMON = {
  state: schema.choice(ROOM_STATES),
  waiting: described(schema.integer, 'Tickets whose turn has not come. An estimate.'),
  admitPerSecond: schema.integer,
};

export const ROOM_SCHEMA = schema.named(
  'Room',
  schema.object(
    {
      ...COMMON,
      passSeconds: schema.integer,
      opensAt: schema.time,
      startsAt: schema.time,
      key: described(schema.nullable(schema.text), 'Gives the places of early tickets. Null before the start.'),
      front: described(schema.number, 'The turn of every place below this has come.'),
      curve: described(schema.listOf(schema.listOf(schema.number)), 'Pairs of a place and the tickets ahead of it.'),
      turnout: described(schema.number, 'The share of tickets that have lately come for their pass.'),
      isWaitKnown: described(schema.boolean, 'Whether `turnout` and `admitPerSecond` tell how long a wait is.'),
      laterStarts: described(
        schema.listOf(
          schema.object({
            id: schema.text,
            startsAt: schema.time,
            wave: schema.integer,
            key: schema.nullable(schema.text),
          }),
        ),
        'Of access rules that start after the sale. Each has a wave and a key for those who joined before it.',
      ),
    },
    ['laterStarts'],
  ),
);

export const ROOM_FIGURES_SCHEMA = schema.named(
  'RoomFigures',
  schema.object({
    ...COMMON,
    letIn: described(schema.integer, 'Tickets whose turn has come. An estimate.'),
    came: described(schema.integer, 'Passes given.'),
    waitSeconds: described(schema.nullable(schema.integer), 'For one who joins now. Null while it is not known.'),
  }),
);

export function roomView(room: Room): RoomView {
  const { sale, rules, front } = room;
  return {
    state: room.state,
    waiting: waitingIn(front),
    passSeconds: rules.passSeconds,
    opensAt: isoTime(rules.opensAt),
    startsAt: isoTime(sale.startsAt),
    key: room.nowMs >= sale.startsAt ? room.key : null,
    front: placeOf(front),
    curve: thinned(front.curve, SHOWN_POINTS).map(([place, ahead]) => [place, Math.round(ahead)]),
    ...paceOf(room),
    laterStarts: room.laterStarts.length > 0 ? laterStartViews(room) : undefined,
  };
}

function laterStartViews({ sale, laterStarts, nowMs }: Room): RoomView['laterStarts'] {
  return laterStarts.map(({ id, wave }) => {
    const startsAtMs = waveStartMs(wave, sale.startsAt);
    return { id, startsAt: isoTime(startsAtMs), wave, key: nowMs >= startsAtMs ? keyOfWave(sale, wave) : null };
  });
}

export function roomFigures(room: Room): RoomFigures {
  const { state, front } = room;
  const pace = paceOf(room);
  const waiting = waitingIn(front);
  return {
    state,
    waiting,
    letIn: Math.max(Math.round(front.letIn), front.came),
    came: front.came,
    admitPerSecond: pace.admitPerSecond,
    // Before the start it is what the operator must plan for, if all come.
    waitSeconds: pace.isWaitKnown || state === 'gathering' ? waitSecondsOf(waiting, pace) : null,
  };
}
