import { lotOf } from '../client/places.js';
import type { Ticket } from '../client/room-resources.js';
import type { BuyerCaller } from '../http/caller.js';
import { People } from '../people/people.js';
import type { AccessRule, SaleRecord } from '../ledger/records/records.js';
import { newFront } from './front/front.js';
import { laterStartsOf } from './later-starts.js';
import { RoomSecrets } from './room-secrets.js';
import type { Room } from './rooms.js';
import { Tickets } from './tickets.js';
import { Visits } from './visits.js';

const STARTS_AT = 600_000;
const BUYERS = Array.from({ length: 1000 }, (_, n) => String(100_000 + n));

/** The places with which the buyers reach the door, when each joins at the given time. */
function placesOf(
  key: string,
  joinsAtMs: (n: number) => number,
  access: AccessRule[] = [],
  claimsOf = (_n: number): object => ({}),
): number[] {
  const places: number[] = [];
  let nowMs = 0;
  const door = { admit: (_room: Room, _buyerId: string, place: number) => new Promise(() => places.push(place)) };
  const others = [
    {},
    {},
    { count: () => {} },
    door,
    new Set(),
    { of: () => ({ nowMs: () => nowMs }) },
    Reflect.construct(People, []),
  ];
  const visits: Visits = Reflect.construct(Visits, [new Tickets(new RoomSecrets(['secret'])), ...others]);
  const sale = { startsAt: STARTS_AT, seed: key, access, challenge: 'off', personKey: null };
  const front = { ...newFront(0), curve: [[Infinity, 0]] };
  const room = {
    saleId: 'sale',
    saleCreatedAt: 0,
    sale,
    rules: { opensAt: 0 },
    key,
    laterStarts: laterStartsOf(sale as SaleRecord),
    nowMs,
    front,
  } as unknown as Room;
  for (const [n, buyerId] of BUYERS.entries()) {
    nowMs = Math.floor(joinsAtMs(n));
    const { ticket } = visits.join(room, { buyerId, claims: claimsOf(n) } as BuyerCaller, {}) as Ticket;
    void visits.passFor({ ...room, nowMs: Infinity }, buyerId, ticket);
  }
  return places;
}

const inTurn = (n: number): number => (n * STARTS_AT) / BUYERS.length;

// Chi-squared with 90 degrees of freedom, which chance exceeds once in a thousand times.
const BY_CHANCE = 137;

/** Of each tenth of the arrivals against each tenth of their wave. */
function unevennessOf(places: number[]): number {
  const cells: number[] = Array(100).fill(0);
  for (const [n, place] of places.entries())
    cells[Math.floor((10 * n) / places.length) * 10 + Math.floor(10 * (place % 1))]!++;
  const expected = places.length / 100;
  return cells.reduce((sum, count) => sum + (count - expected) ** 2 / expected, 0);
}

describe.each(['00c0ffee00c0ffee', '0123456789abcdef', 'fedcba9876543210'])('with the key %s', (key) => {
  it('gives an early buyer the same place, whenever they join', () => {
    const places = placesOf(key, inTurn);
    expect(places).toHaveLength(BUYERS.length);
    expect(placesOf(key, () => STARTS_AT - 1)).toEqual(places);
    expect(placesOf(key, (n) => lotOf('seed', String(n)) * STARTS_AT)).toEqual(places);
  });

  it('spreads each tenth of the early arrivals evenly over the line', () => {
    expect(unevennessOf(placesOf(key, inTurn))).toBeLessThan(BY_CHANCE);
  });

  it('puts later buyers behind them, in order of arrival to within a second', () => {
    const places = placesOf(key, (n) => STARTS_AT + 100 * n);
    expect(Math.min(...places)).toBeGreaterThanOrEqual(1);
    expect(places.slice(10).filter((place, n) => place <= places[n]!)).toEqual([]);
  });

  describe.each([900_000, 900_001, 900_499])('and members first, until %d', (forAllMs) => {
    const access = [{ claim: 'tier', values: ['member'] }, { startsAt: forAllMs }];
    const publicPlaces = (joinsAtMs: (n: number) => number) => placesOf(key, joinsAtMs, access);
    const memberPlaces = (atMs: number) =>
      placesOf(
        key,
        () => atMs,
        access,
        () => ({ tier: 'member' }),
      );

    it('gives the public the same places, however early they join', () => {
      const places = publicPlaces((n) => (n * forAllMs) / BUYERS.length);
      expect(places).toHaveLength(BUYERS.length);
      expect(publicPlaces(() => forAllMs - 1)).toEqual(places);
      expect(publicPlaces((n) => lotOf('seed', String(n)) * forAllMs)).toEqual(places);
      expect(unevennessOf(places)).toBeLessThan(BY_CHANCE);
    });

    it('puts them behind all who wait already, and ahead of all who join later', () => {
      const places = publicPlaces(() => 0);
      expect(Math.min(...places)).toBeGreaterThan(Math.max(...memberPlaces(forAllMs - 1)));
      expect(Math.max(...places)).toBeLessThan(Math.min(...memberPlaces(forAllMs), ...publicPlaces(() => forAllMs)));
    });

    it("draws their lots apart from the members' key, which is out before their start", () => {
      const places = publicPlaces(() => 0);
      const asMembers = memberPlaces(0);
      const inMembersOrder = [...places.keys()].sort((left, right) => asMembers[left]! - asMembers[right]!);
      expect(unevennessOf(inMembersOrder.map((n) => places[n]!))).toBeLessThan(BY_CHANCE);
      expect(unevennessOf(inMembersOrder.map((n) => asMembers[n]!))).toBeGreaterThan(BY_CHANCE);
    });
  });
});
