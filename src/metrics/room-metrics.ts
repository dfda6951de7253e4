import { Injectable } from '@nestjs/common';
import type { RoomFigures } from '../client/room-resources.js';
import { DatabaseMonitor } from '../database/database-monitor.js';
import { Database } from '../database/database.js';
import { roomFigures } from '../room/room-view.js';
import { Rooms } from '../room/rooms.js';
import { Log } from '../runtime/log.js';
import { within } from '../runtime/within.js';
import type { MetricData } from './metric-data.js';

const PATIENCE_MS = 1000;

const GAUGES: [figure: Exclude<keyof RoomFigures, 'state'>, name: string, help: string][] = [
  ['waiting', 'waiting', 'Tickets whose turn has not come.'],
  ['letIn', 'let_in', 'Tickets whose turn has come.'],
  ['came', 'came', 'Passes given.'],
  ['waitSeconds', 'wait_seconds', 'The expected wait of one who joins now.'],
  ['admitPerSecond', 'admit_per_second', 'The rate that is set.'],
];

/** The figures of each open sale's waiting room. They are missing while Redis or MySQL is down. */
@Injectable()
export class RoomMetrics {
  constructor(
    private readonly rooms: Rooms,
    private readonly database: Database,
    private readonly monitor: DatabaseMonitor,
    private readonly log: Log,
  ) {}

  async read(): Promise<MetricData[]> {
    const rooms = await within(PATIENCE_MS, 'reading the rooms', this.figures()).catch((error: unknown) => {
      this.log.fault('reading the rooms', error);
      return [];
    });
    return GAUGES.map(([figure, name, help]) => ({
      name: `flashsale_room_${name}`,
      help,
      type: 'gauge',
      aggregator: 'first',
      values: rooms.flatMap(({ sale, [figure]: value }) => (value === null ? [] : [{ labels: { sale }, value }])),
    }));
  }

  private async figures(): Promise<(RoomFigures & { sale: string })[]> {
    if (!this.monitor.isUp) return [];
    const rows = await this.database.query<{ saleId: string }>(
      "SELECT DISTINCT sale_id AS saleId FROM room_fronts JOIN ledgers USING (sale_id) WHERE state = 'open'",
    );
    const readings = await Promise.all(rows.map(({ saleId }) => this.rooms.read(saleId)));
    return readings.flatMap((room) => (typeof room === 'string' ? [] : [{ sale: room.saleId, ...roomFigures(room) }]));
  }
}
