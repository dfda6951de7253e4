import { Injectable } from '@nestjs/common';
import { Problem } from '../http/problems/problem.js';
import { LEASE_MS } from '../ledger/sale-script.js';
import type { Purchase } from '../orders/purchase/purchase.js';
import { roomIn } from '../room/room-problems.js';
import { type Reading, type Room, Rooms } from '../room/rooms.js';
import { Visits } from '../room/visits.js';
import { FreshCache } from '../runtime/fresh-cache.js';

// A held door must not keep a crowd for ever.
const PATIENCE_MS = 600_000;
const MAX_PAUSE_SECONDS = 30;
const CACHED_ROOMS = 10;

/** Takes a simulated buyer through a sale's waiting room. */
@Injectable()
export class RoomQueue {
  // Not the buyers' readings, which leave out a hidden sale.
  private readonly readings = new FreshCache<Reading>(LEASE_MS, CACHED_ROOMS);

  constructor(
    private readonly rooms: Rooms,
    private readonly visits: Visits,
  ) {}

  /** Throws the `Problem` that turns the buyer away, or the last one before they give up. */
  async passFor(
    { saleId, buyerId, claims = {}, code }: Purchase,
    wait: (ms: number) => Promise<void>,
  ): Promise<string> {
    const leavesAtMs = performance.now() + PATIENCE_MS;
    let ticket: string | undefined;
    for (;;) {
      try {
        const room = roomIn(await this.readings.get(saleId, (stale) => this.rooms.read(saleId, { stale })));
        ticket ??= (await this.visits.join(unchallenged(room), { buyerId, claims, isSimulated: true }, { code }))
          .ticket;
        return (await this.visits.passFor(room, buyerId, ticket)).pass;
      } catch (error) {
        const retryAfter = error instanceof Problem ? error.headers['retry-after'] : undefined;
        if (retryAfter === undefined || performance.now() > leavesAtMs) throw error;
        await wait(Math.min(Number(retryAfter), MAX_PAUSE_SECONDS) * 1000 * (0.5 + Math.random()));
      }
    }
  }
}

/** A crowd's work would be done on the service's own cores, and it can solve no captcha. */
function unchallenged(room: Room): Room {
  return { ...room, sale: { ...room.sale, challenge: 'off' } };
}
