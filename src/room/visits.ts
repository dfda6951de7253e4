import { hash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Bans } from '../bans/bans.js';
import { lotOf } from '../client/places.js';
import type { Pass, Ticket } from '../client/room-resources.js';
import { lackingClaim } from '../people/people-problems.js';
import { type Applicant, People } from '../people/people.js';
import { firstValueOf } from '../people/person.js';
import { RedisClock } from '../redis/redis-clock.js';
import { isoTime } from '../runtime/iso-time.js';
import { Challenges } from './challenges/challenges.js';
import { Door } from './door.js';
import { placeOf, waveStartMs } from './front/front.js';
import { JoinCounts } from './front/join-counts.js';
import type { Holder } from './holder.js';
import { keyOfWave, waveOfArrival } from './later-starts.js';
import { Passes } from './passes.js';
import { CHALLENGE_FAILED, notOpen, REFUSALS, waiting } from './room-problems.js';
import type { NewTicket } from './room.dto.js';
import type { Room } from './rooms.js';
import { type Ticket as SealedTicket, Tickets } from './tickets.js';

/** A buyer's two steps through a room. What cannot be done is thrown as a `Problem`. */
@Injectable()
export class Visits {
  constructor(
    private readonly tickets: Tickets,
    private readonly passes: Passes,
    private readonly challenges: Challenges,
    private readonly counts: JoinCounts,
    private readonly door: Door,
    private readonly bans: Bans,
    private readonly clock: RedisClock,
    private readonly people: People,
  ) {}

  /** Only a challenge makes a promise. */
  join(
    room: Room,
    { buyerId, claims, isSimulated }: Applicant,
    { code, solution }: NewTicket,
  ): Ticket | Promise<Ticket> {
    const { sale, rules } = room;
    const nowMs = Math.max(room.nowMs, this.clock.of(room.saleId).nowMs());
    const shown = { buyerId, claims, code, isSimulated };
    const { fromMs, lackingClaim: claim, person } = this.people.verdictOf(room.saleId, sale, shown);
    if (this.bans.has(buyerId)) throw REFUSALS.banned;
    if (fromMs === undefined) throw claim ? lackingClaim(claim) : REFUSALS.not_eligible;
    if (room.state === 'ended') throw REFUSALS.ended;
    if (nowMs < rules.opensAt) throw notOpen(rules.opensAt, nowMs);

    const holder = holderIn(room, buyerId);
    const value = firstValueOf(person);
    // The buyer sees it, so it is not the digest that is stored.
    const lotId = value && hash('sha256', value, 'base64url').slice(0, 22);
    if (sale.challenge === 'off') return this.issue(room, holder, fromMs, lotId);
    return this.challenges.isSolved(sale.challenge, holder, solution).then((isSolved) => {
      if (!isSolved) throw CHALLENGE_FAILED;
      return this.issue(room, holder, fromMs, lotId);
    });
  }

  /** Before its turn, a ticket is refused without a promise. */
  passFor(room: Room, buyerId: string, text: string): Promise<Pass> {
    const holder = holderIn(room, buyerId);
    const ticket = this.tickets.read(text, holder);
    if (!ticket) throw REFUSALS.invalid_ticket;
    if (this.bans.has(buyerId)) throw REFUSALS.banned;
    if (room.state === 'ended' || room.state === 'sold_out') throw REFUSALS[room.state];
    const { wave, key, startsAtMs } = startOf(room, ticket);
    const place = wave + lotOf(key, ticket.lotId ?? buyerId);
    if (room.nowMs < startsAtMs || place >= placeOf(room.front)) throw waiting(room, place, startsAtMs);

    return this.door.admit(room, buyerId, place, ticket).then((admission) => {
      if (admission === 'waiting') throw waiting(room, place, startsAtMs);
      if (typeof admission === 'string') throw REFUSALS[admission];
      return { pass: this.passes.sign(holder, admission), expiresAt: isoTime(admission) };
    });
  }

  private issue(room: Room, holder: Holder, fromMs: number, lotId?: string): Ticket {
    const { buyerId } = holder;
    const { sale, laterStarts } = room;
    // The reading's own time makes sure that a slow clock gives no early ticket once the key is out.
    const issuedAtMs = Math.max(room.nowMs, this.clock.of(room.saleId).nowMs());
    const isEarly = issuedAtMs < fromMs;
    const start = isEarly ? laterStarts.find((later) => later.fromMs === fromMs) : undefined;
    const wave = isEarly ? (start?.wave ?? 0) : waveOfArrival(issuedAtMs, sale.startsAt, laterStarts);
    const lot = lotOf(room.key, lotId ?? buyerId);
    this.counts.count(room, wave, lot);
    const ticket = this.tickets.sign(holder, { wave, issuedAtMs, startId: start?.id, lotId });
    return { ticket, buyerId, place: isEarly ? null : wave + lot, lotId, startId: start?.id };
  }
}

/** A ticket's wave, the key of its lot, and when that key comes out. */
function startOf(
  room: Room,
  { wave: issuedWave, startId }: SealedTicket,
): { wave: number; key: string; startsAtMs: number } {
  const { sale } = room;
  if (!startId) return { wave: issuedWave, key: room.key, startsAtMs: sale.startsAt };
  const start = room.laterStarts.find(({ id }) => id === startId);
  const wave = start?.wave ?? issuedWave;
  const startsAtMs = waveStartMs(wave, sale.startsAt);
  // The rule is gone, and nobody should go on waiting for its time.
  if (!start && room.nowMs < startsAtMs) throw REFUSALS.rule_changed;
  return { wave, key: keyOfWave(sale, wave), startsAtMs };
}

function holderIn({ saleId, saleCreatedAt }: Room, buyerId: string): Holder {
  return { saleId, saleCreatedAt, buyerId };
}
