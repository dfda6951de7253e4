import { Injectable } from '@nestjs/common';
import { type EntityManager, In } from 'typeorm';
import { DatabaseMonitor } from '../../database/database-monitor.js';
import { Database } from '../../database/database.js';
import { Ledger } from '../../ledger/ledger.js';
import { saleScript } from '../../ledger/sale-script.js';
import { Sweep } from '../../ledger/sweep.js';
import { Log } from '../../runtime/log.js';
import { SingleFlight } from '../../runtime/single-flight.js';
import { type Room, Rooms } from '../rooms.js';
import { Joins, StoredFront } from './front.entity.js';
import { advance, type Front, newest, waveStartMs } from './front.js';

// Every worker's sweep offers a step, and the first one takes it.
const MIN_STEP_MS = 400;
const WARM_UP_MS = 10_000;
const WAVES_PER_STEP = 1000;
const FOR_UPDATE = { mode: 'pessimistic_write' } as const;

const PUBLISH = saleScript(import.meta.url, 'publish');

/** Moves the front of each room in MySQL, and only then shows it in Redis. */
@Injectable()
export class FrontMover {
  private readonly steps = new SingleFlight<void>();

  constructor(
    private readonly rooms: Rooms,
    private readonly ledger: Ledger,
    private readonly database: Database,
    monitor: DatabaseMonitor,
    log: Log,
    sweep: Sweep,
  ) {
    sweep.on('surveyed', ({ saleId, hasRoom }) => {
      if (!hasRoom || !monitor.isUp) return;
      this.steps
        .run(saleId, () => this.step(saleId))
        .catch((error: unknown) => log.fault("moving a room's front", error, { saleId }));
    });
  }

  private async step(saleId: string): Promise<void> {
    const room = await this.rooms.read(saleId);
    if (typeof room === 'string' || room.epoch === undefined) return;
    const isIdle = room.state === 'not_open' || (room.state === 'ended' && room.front.door.passes === room.door.passes);
    if (room.isPublished && (isIdle || isFresh(room.front, room))) return;
    const front = await this.database.transaction((sql) => this.store(sql.manager, room));
    const lapsedMs = waveStartMs(Math.floor(front.lapsed), room.sale.startsAt);
    await this.ledger.run(saleId, PUBLISH, [room.epoch, front.step, JSON.stringify(front), lapsedMs]);
  }

  private async store(manager: EntityManager, room: Room): Promise<Front> {
    const where = { saleId: room.saleId, saleCreatedAt: room.saleCreatedAt };
    const stored = await manager.findOne(StoredFront, { where, lock: FOR_UPDATE });
    if (!stored) {
      // Another worker may be doing the same. From the next step on there is a row to lock.
      const row = { ...where, front: room.front };
      await manager.createQueryBuilder().insert().into(StoredFront).values(row).orIgnore().execute();
      return room.front;
    }
    // Redis is ahead if MySQL was restored from a backup.
    const last = newest(room.front, stored.front)!;
    if (last.step > room.front.step) return last;

    const rows = await manager.find(Joins, { where, order: { wave: 'ASC' }, take: WAVES_PER_STEP, lock: FOR_UPDATE });
    // A room may gather for weeks, and should not fill the binary log meanwhile.
    if (rows.length === 0 && room.nowMs < room.sale.startsAt - WARM_UP_MS) return last;
    if (rows.length > 0) await manager.delete(Joins, { ...where, wave: In(rows.map(({ wave }) => wave)) });
    const front = advance(last, {
      nowMs: room.nowMs,
      startsAtMs: room.sale.startsAt,
      passSeconds: room.rules.passSeconds,
      rate: room.rate,
      door: room.door,
      joins: rows.map(({ wave, tickets }) => [wave, tickets]),
    });
    await manager.update(StoredFront, where, { front });
    return front;
  }
}

/** A new primary's clock may be behind the old one's. */
function isFresh({ atMs }: Front, { nowMs }: Room): boolean {
  return Math.abs(nowMs - atMs) < MIN_STEP_MS;
}
