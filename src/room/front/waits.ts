import type { Room as RoomView } from '../../client/room-resources.js';
import { type Front, waitingIn } from './front.js';

interface Admitting {
  front: Front;
  rules: { admitPerSecond: number };
  /** How many may come in a second, as far as units are free. */
  rate: number;
}

/** What a buyer needs, besides their place, to tell how long they will wait and when to look again. */
export function paceOf({
  front,
  rules,
  rate,
}: Admitting): Pick<RoomView, 'admitPerSecond' | 'turnout' | 'isWaitKnown'> {
  const { admitPerSecond } = rules;
  // With fewer units than that, a wait depends on whether those ahead buy them, and pay.
  const isSteady = front.isSteady === true && rate >= admitPerSecond;
  return {
    admitPerSecond,
    // A search may reach anyone within seconds, and this makes every client look often.
    turnout: rate > 0 && front.isSearching ? 0 : Number(front.turnout.toPrecision(2)),
    isWaitKnown: rate > 0 && (isSteady || waitingIn(front) <= rate),
  };
}
