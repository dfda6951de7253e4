import { Injectable } from '@nestjs/common';
import type { RoomFigures } from '../client/room-resources.js';
import { Settings } from '../config/settings.js';
import { DatabaseMonitor } from '../database/database-monitor.js';
import { Database } from '../database/database.js';
import { Pulse } from '../expiry/pulse.js';
import { Readiness } from '../health/readiness.js';
import { HAS_STATUS_SQL } from '../ledger/records/payment-sql.js';
import { roomFigures } from '../room/room-view.js';
import { Rooms } from '../room/rooms.js';
import { Log } from '../runtime/log.js';
import { within } from '../runtime/within.js';
import type { MetricData } from './metric-data.js';
import { Vitals } from './vitals.js';

const MAX_COUNTED_REFUNDS = 10_000;
const COUNT_TIMEOUT_MS = 1000;

const ROOMS_PATIENCE_MS = 1000;

const ROOM_GAUGES: [figure: Exclude<keyof RoomFigures, 'state'>, name: string, help: string][] = [
  ['waiting', 'waiting', 'Tickets whose turn has not come.'],
  ['letIn', 'let_in', 'Tickets whose turn has come.'],
  ['came', 'came', 'Passes given.'],
  ['waitSeconds', 'wait_seconds', 'The expected wait of one who joins now.'],
  ['admitPerSecond', 'admit_per_second', 'The rate that is set.'],
];

/** Read from Redis and MySQL at each scrape, so any instance shows a backlog also when every worker is dead. */
@Injectable()
export class DeploymentMetrics {
  constructor(
    private readonly vitals: Vitals,
    private readonly readiness: Readiness,
    private readonly database: Database,
    private readonly settings: Settings,
    private readonly monitor: DatabaseMonitor,
    private readonly rooms: Rooms,
    private readonly pulse: Pulse,
    private readonly log: Log,
  ) {}

  async read(): Promise<MetricData[]> {
    const [signs, obstacle] = await Promise.all([this.vitals.read(), this.readiness.obstacle()]);
    const refundsDue = signs.isMysqlUp ? await this.refundsDue() : undefined;
    return [
      gauge('ready', 'Whether this instance can take purchases.', Number(obstacle === undefined)),
      gauge('redis_up', 'Whether Redis answers this instance.', Number(signs.isRedisUp)),
      gauge('mysql_up', 'Whether MySQL answers this instance.', Number(signs.isMysqlUp)),
      gauge('open_sales', 'Sales that are not closed.', signs.openSales),
      gauge('backlog_changes', 'Changes that MySQL does not have yet.', signs.backlog),
      gauge(
        'backlog_ratio',
        'The largest backlog of one sale over MAX_BACKLOG. At 1 its purchases get 503.',
        signs.largestBacklog / this.settings.maxBacklog,
      ),
      gauge('parked_changes', 'Changes that MySQL has rejected.', signs.parked),
      gauge('expiry_overdue_seconds', 'How long the most overdue order has waited to expire.', signs.overdueMs / 1000),
      gauge('expiry_grace_seconds', 'What is left of the grace after the last stall.', this.pulse.graceLeftMs / 1000),
      gauge('refunds_due', `Real payments that wait for a refund, counted up to ${MAX_COUNTED_REFUNDS}.`, refundsDue),
    ];
  }

  /** The figures of each open sale's waiting room. They are missing while Redis or MySQL is down. */
  async readRooms(): Promise<MetricData[]> {
    const rooms = await within(ROOMS_PATIENCE_MS, 'reading the rooms', this.roomsNow()).catch((error: unknown) => {
      this.log.fault('reading the rooms', error);
      return [];
    });
    return ROOM_GAUGES.map(([figure, name, help]) => ({
      ...gauge(`room_${name}`, help, undefined),
      values: rooms.flatMap(({ sale, [figure]: value }) => (value === null ? [] : [{ labels: { sale }, value }])),
    }));
  }

  private async roomsNow(): Promise<(RoomFigures & { sale: string })[]> {
    if (!this.monitor.isUp) return [];
    const rows = await this.database.query<{ saleId: string }>(
      "SELECT DISTINCT sale_id AS saleId FROM room_fronts JOIN ledgers USING (sale_id) WHERE state = 'open'",
    );
    const readings = await Promise.all(rows.map(({ saleId }) => this.rooms.read(saleId)));
    return readings.flatMap((room) => (typeof room === 'string' ? [] : [{ sale: room.saleId, ...roomFigures(room) }]));
  }

  private async refundsDue(): Promise<number | undefined> {
    try {
      const [row] = await this.database.query<{ count: string }>(
        `SELECT COUNT(*) AS count FROM (SELECT 1 FROM payments
           WHERE ${HAS_STATUS_SQL.refund_due} AND test IS NOT TRUE LIMIT ${MAX_COUNTED_REFUNDS}) AS due`,
        [],
        COUNT_TIMEOUT_MS,
      );
      return Number(row?.count);
    } catch (error) {
      this.log.fault('counting the refunds due', error);
      return undefined;
    }
  }
}

function gauge(name: string, help: string, value: number | undefined): MetricData {
  const values = value === undefined ? [] : [{ labels: {}, value }];
  return { name: `flashsale_${name}`, help, type: 'gauge', aggregator: 'first', values };
}
