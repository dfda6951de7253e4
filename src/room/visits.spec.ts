import { lotOf } from '../client/places.js';
import type { Ticket } from '../client/room-resources.js';
import type { BuyerCaller } from '../http/caller.js';
import { newFront } from './front/front.js';
import { RoomSecrets } from './room-secrets.js';
import type { Room } from './rooms.js';
import { Tickets } from './tickets.js';
import { Visits } from './visits.js';

const STARTS_AT = 600_000;
const BUYERS = Array.from({ length: 1000 }, (_, n) => String(100_000 + n));

/** The places with which the buyers reach the door, when each joins at the given time. */
function placesOf(key: string, joinsAtMs: (n: number) => number): number[] {
  const places: number[] = [];
  let nowMs = 0;
  const door = { admit: (_room: Room, _buyerId: string, place: number) => new Promise(() => places.push(place)) };
  const others = [{}, {}, { count: () => {} }, door, new Set(), { of: () => ({ nowMs: () => nowMs }) }];
  const visits: Visits = Reflect.construct(Visits, [new Tickets(new RoomSecrets(['secret'])), ...others]);
  const sale = { startsAt: STARTS_AT, access: [], challenge: 'off' };
  const front = { ...newFront(0), curve: [[Infinity, 0]] };
  const room = { saleId: 'sale', saleCreatedAt: 0, sale, rules: { opensAt: 0 }, key, nowMs, front } as unknown as Room;
  for (const [n, buyerId] of BUYERS.entries()) {
    nowMs = Math.floor(joinsAtMs(n));
    const { ticket } = visits.join(room, { buyerId } as BuyerCaller, {}) as Ticket;
    void visits.passFor(room, buyerId, ticket);
  }
  return places;
}

const inTurn = (n: number): number => (n * STARTS_AT) / BUYERS.length;

describe.each(['00c0ffee00c0ffee', '0123456789abcdef', 'fedcba9876543210'])('with the key %s', (key) => {
  it('gives an early buyer the same place, whenever they join', () => {
    const places = placesOf(key, inTurn);
    expect(places).toHaveLength(BUYERS.length);
    expect(placesOf(key, () => STARTS_AT - 1)).toEqual(places);
    expect(placesOf(key, (n) => lotOf('seed', String(n)) * STARTS_AT)).toEqual(places);
  });

  it('spreads each tenth of the early arrivals evenly over the line', () => {
    const cells: number[] = Array(100).fill(0);
    for (const [n, place] of placesOf(key, inTurn).entries()) {
      cells[Math.floor((10 * n) / BUYERS.length) * 10 + Math.floor(10 * place)]!++;
    }
    const expected = BUYERS.length / 100;
    // Chi-squared with 90 degrees of freedom, which chance exceeds once in a thousand times.
    expect(cells.reduce((sum, count) => sum + (count - expected) ** 2 / expected, 0)).toBeLessThan(137);
  });

  it('puts later buyers behind them, in order of arrival to within a second', () => {
    const places = placesOf(key, (n) => STARTS_AT + 100 * n);
    expect(Math.min(...places)).toBeGreaterThanOrEqual(1);
    expect(places.slice(10).filter((place, n) => place <= places[n]!)).toEqual([]);
  });
});
