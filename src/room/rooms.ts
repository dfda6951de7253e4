import { createHmac } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { DatabaseMonitor } from '../database/database-monitor.js';
import { Database } from '../database/database.js';
import { Ledger } from '../ledger/ledger.js';
import { type RoomRules, SALE, type SaleRecord } from '../ledger/records/records.js';
import { LEASE_MS, saleScript } from '../ledger/sale-script.js';
import { FreshCache } from '../runtime/fresh-cache.js';
import { Unavailable } from '../runtime/unavailable.js';
import { Sales } from '../sales/sales.js';
import { type OfRoom, StoredFront } from './front/front.entity.js';
import { afterSoldOut, type DoorCounts, type Front, newest, newFront } from './front/front.js';
import { type LaterStart, laterStartsOf } from './later-starts.js';

const CACHED_ROOMS = 1000;
const NOTE_SOLD_OUT_EVERY_MS = 400;

const READ = saleScript(import.meta.url, 'read-room');
const NOTE_SOLD_OUT = saleScript(import.meta.url, 'note-sold-out');

export const ROOM_STATES = ['ended', 'sold_out', 'not_open', 'gathering', 'held', 'admitting'] as const;

export type RoomState = (typeof ROOM_STATES)[number];

/** A sale's room at one instant. */
export interface Room extends OfRoom {
  sale: SaleRecord;
  rules: RoomRules;
  /** Decides the lots. It is secret until the start. */
  key: string;
  laterStarts: LaterStart[];
  state: RoomState;
  nowMs: number;
  /** How many may come in a second, as far as units are free. */
  rate: number;
  front: Front;
  door: DoorCounts;
  /** Missing once the sale has closed. */
  epoch?: number;
  /** Whether Redis has a front of this epoch. */
  isPublished: boolean;
}

export type Reading = Room | 'no_sale' | 'no_room';

/** Reads rooms, so that a whole crowd shares one reading. */
@Injectable()
export class Rooms {
  private readonly readings = new FreshCache<Reading>(LEASE_MS, CACHED_ROOMS);

  constructor(
    private readonly ledger: Ledger,
    private readonly sales: Sales,
    private readonly database: Database,
    private readonly monitor: DatabaseMonitor,
  ) {}

  /** At most one lease old, and then without a promise. A hidden sale does not count. */
  shown(saleId: string): Reading | Promise<Reading> {
    return this.readings.get(saleId, (stale) => this.read(saleId, { forBuyers: true, stale }));
  }

  async read(
    saleId: string,
    { forBuyers = false, stale }: { forBuyers?: boolean; stale?: Reading } = {},
  ): Promise<Reading> {
    const answer = await this.ledger.run(saleId, READ);
    const [definition, state = 'ended', rate = 0, published, isPublished, passes = 0, queuedMs = 0, soldOutAt = 0] =
      answer?.values ?? [];
    const sale = definition ? SALE.decode(definition) : (await this.sales.closed(saleId))?.sale;
    if (!sale || (forBuyers && sale.visibility === 'hidden')) return 'no_sale';
    if (!sale.room) return 'no_room';

    const ofRoom = { saleId, saleCreatedAt: sale.createdAt };
    const nowMs = answer?.nowMs ?? Date.now();
    const seen = typeof stale === 'object' && stale.saleCreatedAt === sale.createdAt ? stale.front : undefined;
    // A Redis that has been verified since may have come back with an older front.
    const stored = isPublished ? undefined : await this.stored(ofRoom);
    const front = newest(published ? (JSON.parse(published) as Front) : undefined, stored, seen) ?? newFront(nowMs);
    if (state === 'sold_out' && nowMs - Number(soldOutAt) > NOTE_SOLD_OUT_EVERY_MS) {
      // It is only a hint for the front, and the next reading tries again.
      this.ledger.run(saleId, NOTE_SOLD_OUT, [nowMs]).catch(() => undefined);
    }
    return {
      ...ofRoom,
      sale,
      rules: sale.room,
      key: createHmac('sha256', sale.seed).update('room').digest('hex').slice(0, 16),
      laterStarts: laterStartsOf(sale),
      state: state as RoomState,
      nowMs,
      rate: Number(rate),
      front: afterSoldOut(front, Number(soldOutAt), sale.startsAt),
      door: { passes: Number(passes), queuedMs: Number(queuedMs) },
      epoch: answer?.epoch,
      isPublished: isPublished === '1',
    };
  }

  private async stored(where: OfRoom): Promise<Front | undefined> {
    if (!this.monitor.isUp) throw new Unavailable("MySQL is down, and Redis does not have the room's front");
    return (await this.database.manager.findOneBy(StoredFront, where))?.front;
  }
}
