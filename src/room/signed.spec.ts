import type { RedisClock } from '../redis/redis-clock.js';
import { Passes } from './passes.js';
import { RoomSecrets } from './room-secrets.js';
import { Tickets } from './tickets.js';

// As version 0.1.0 signed them. Buyers hold theirs through an upgrade.
const SECRET = 'a-room-secret-of-thirty-two-bytes';
const HOLDER = { saleId: 'drop', saleCreatedAt: 1_790_000_000_000, buyerId: '小明' };
const PLACE = { wave: 3, issuedAtMs: 1_790_000_001_000 };
const TICKET = '3-1790000001000.P-rk93zfM4O-jLQnmFu8vgpglf7i9eJA5VoH8wSKIl8';
const PASS_ENDS_MS = 1_790_000_060_000;
const PASS =
  'eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9.eyJzdWIiOiLlsI_mmI4iLCJhdWQiOiJkcm9wIiwiZXhwIjoxNzkwMDAwMDYwLCJzYWxlX2NyZWF0ZWRfYXQiOjE3OTAwMDAwMDAwMDB9.fM0iMeeO0ii_qwmoR8LzYwXHPyOvbzbaTNVaMVpzOg0';

const [same, rotated, other] = [[SECRET], ['the-next-secret', SECRET], ['the-next-secret']].map(
  (secrets) => new RoomSecrets(secrets),
) as [RoomSecrets, RoomSecrets, RoomSecrets];

it('reads a ticket of an earlier version, for its holder and while its secret is accepted', () => {
  expect(new Tickets(same).sign(HOLDER, PLACE)).toBe(TICKET);
  const tickets = new Tickets(rotated);
  expect(tickets.read(TICKET, HOLDER)).toEqual(PLACE);
  expect(tickets.read(TICKET, { ...HOLDER, buyerId: 'bob' })).toBeUndefined();
  expect(new Tickets(other).read(TICKET, HOLDER)).toBeUndefined();
  const altered = [`2${TICKET.slice(1)}`, TICKET.slice(0, -1), `${TICKET}A`, `${TICKET.slice(0, -1)}9`, ''];
  expect(altered.filter((text) => tickets.read(text, HOLDER))).toEqual([]);
});

it('takes a pass of an earlier version, for its holder, until it ends or its secret is withdrawn', () => {
  const isGood = (secrets: RoomSecrets, nowMs: number, holder = HOLDER) =>
    new Passes(secrets, { of: () => ({ nowMs: () => nowMs }) } as unknown as RedisClock).isGood(PASS, holder);
  expect(isGood(rotated, PASS_ENDS_MS - 1)).toBe(true);
  expect(isGood(rotated, PASS_ENDS_MS - 1, { ...HOLDER, buyerId: 'bob' })).toBe(false);
  expect(isGood(rotated, PASS_ENDS_MS)).toBe(false);
  expect(isGood(other, PASS_ENDS_MS - 1)).toBe(false);
});
