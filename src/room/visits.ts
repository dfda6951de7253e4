import { Injectable } from '@nestjs/common';
import { WrongCodes } from '../abuse/wrong-codes.js';
import { Bans } from '../bans/bans.js';
import { lotOf } from '../client/places.js';
import type { Pass, Ticket } from '../client/room-resources.js';
import type { BuyerCaller } from '../http/caller.js';
import { RedisClock } from '../redis/redis-clock.js';
import { isoTime } from '../runtime/iso-time.js';
import { accessFromMs } from '../sales/access.js';
import { Challenges } from './challenges/challenges.js';
import { Door } from './door.js';
import { placeOf, waveAt } from './front/front.js';
import { JoinCounts } from './front/join-counts.js';
import type { Holder } from './holder.js';
import { Passes } from './passes.js';
import { CHALLENGE_FAILED, notOpen, REFUSALS, waiting } from './room-problems.js';
import type { NewTicket } from './room.dto.js';
import type { Room } from './rooms.js';
import { Tickets } from './tickets.js';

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
    private readonly wrongCodes: WrongCodes,
  ) {}

  /** Only a challenge makes a promise. */
  join(room: Room, { buyerId, claims }: BuyerCaller, { code, solution }: NewTicket): Ticket | Promise<Ticket> {
    const { sale, rules } = room;
    const nowMs = Math.max(room.nowMs, this.clock.of(room.saleId).nowMs());
    const fromMs = accessFromMs(sale, { buyerId, claims, code }, this.wrongCodes);
    if (this.bans.has(buyerId)) throw REFUSALS.banned;
    if (fromMs === undefined) throw REFUSALS.not_eligible;
    if (room.state === 'ended') throw REFUSALS.ended;
    const opensAtMs = Math.max(rules.opensAt, fromMs > sale.startsAt ? fromMs : 0);
    if (nowMs < opensAtMs) throw notOpen(opensAtMs, nowMs);

    const holder = holderIn(room, buyerId);
    if (sale.challenge === 'off') return this.issue(room, holder);
    return this.challenges.isSolved(sale.challenge, holder, solution).then((isSolved) => {
      if (!isSolved) throw CHALLENGE_FAILED;
      return this.issue(room, holder);
    });
  }

  /** Before its turn, a ticket is refused without a promise. */
  passFor(room: Room, buyerId: string, text: string): Promise<Pass> {
    const holder = holderIn(room, buyerId);
    const ticket = this.tickets.read(text, holder);
    if (!ticket) throw REFUSALS.invalid_ticket;
    if (this.bans.has(buyerId)) throw REFUSALS.banned;
    if (room.state === 'ended' || room.state === 'sold_out') throw REFUSALS[room.state];
    const place = ticket.wave + lotOf(room.key, buyerId);
    if (place >= placeOf(room.front)) throw waiting(room, place);

    return this.door.admit(room, buyerId, place, ticket.issuedAtMs).then((admission) => {
      if (typeof admission === 'string') throw admission === 'waiting' ? waiting(room, place) : REFUSALS[admission];
      return { pass: this.passes.sign(holder, admission), expiresAt: isoTime(admission) };
    });
  }

  private issue(room: Room, holder: Holder): Ticket {
    const { buyerId } = holder;
    const { startsAt } = room.sale;
    // The reading's own time makes sure that a slow clock gives no early ticket once the key is out.
    const issuedAtMs = Math.max(room.nowMs, this.clock.of(room.saleId).nowMs());
    const wave = issuedAtMs < startsAt ? 0 : waveAt(issuedAtMs, startsAt);
    const lot = lotOf(room.key, buyerId);
    this.counts.count(room, wave, lot);
    return { ticket: this.tickets.sign(holder, { wave, issuedAtMs }), buyerId, place: wave === 0 ? null : wave + lot };
  }
}

function holderIn({ saleId, saleCreatedAt }: Room, buyerId: string): Holder {
  return { saleId, saleCreatedAt, buyerId };
}
