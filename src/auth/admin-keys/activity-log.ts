import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { Repository } from 'typeorm';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { DatabaseMonitor } from '../../database/database-monitor.js';
import { Database } from '../../database/database.js';
import { isRejectedData } from '../../database/mysql-errors.js';
import type { AdminCaller } from '../../http/caller.js';
import { newestFirst, type Page } from '../../http/paging.js';
import { Problem } from '../../http/problems/problem.js';
import { markReplayed, sendJson } from '../../http/server/json-reply.js';
import { isPlainObject, isSlug } from '../../http/validation/formats.js';
import { Ids } from '../../ids/ids.js';
import { RedisClock } from '../../redis/redis-clock.js';
import { isoTime } from '../../runtime/iso-time.js';
import { Log } from '../../runtime/log.js';
import { SingleFlight } from '../../runtime/single-flight.js';
import { Unavailable } from '../../runtime/unavailable.js';
import { within } from '../../runtime/within.js';
import { detailsOf, isNameless } from './activity-details.js';
import type { Action, ActivityEntry } from './activity-entry.js';
import { Activity } from './activity.entity.js';
import type { ActivityQuery } from './key.dto.js';

const WRITE_PATIENCE_MS = 1000;
// So that the payments of one commit share a write.
const GATHER_MS = 1;
const ROWS_PER_WRITE = 200;
const MAX_UNWRITTEN = 10_000;
const MAX_PATH_LENGTH = 2000;
const TALLY_MS = 60_000;

/** Who changed what. Entries wait in memory while MySQL is down, and never fail the change that they describe. */
@Injectable()
export class ActivityLog implements OnApplicationShutdown {
  private readonly unwritten = new Set<Activity>();
  private readonly tallies = new Map<string, Activity>();
  private readonly writes = new SingleFlight<void>();

  constructor(
    @InjectRepository(Activity) private readonly stored: Repository<Activity>,
    private readonly database: Database,
    private readonly monitor: DatabaseMonitor,
    private readonly ids: Ids,
    private readonly clock: RedisClock,
    private readonly log: Log,
  ) {}

  async onApplicationShutdown(): Promise<void> {
    await this.writeNow();
  }

  /** Resolves once the entry is stored, or once MySQL has had its chance. Callers that wait together share a write. */
  async record(name: string, request: FastifyRequest, status: number, result?: unknown): Promise<void> {
    const details = detailsOf(name, request, result);
    if (details === 'unchanged') return;
    this.add(Object.assign(actionOf(name, request, status, result), { details }));
    await this.writeNow();
  }

  /** For a crowd route, which no interceptor sees: sends the result of `work`, after logging it unless it is a repeat. */
  async logAndSend(
    name: string,
    { request, reply }: { request: FastifyRequest; reply: FastifyReply },
    status: 200 | 201,
    work: () => Promise<{ view: object; isChanged: boolean }>,
  ): Promise<void> {
    const { view, isChanged } = await work().catch((error: unknown) => {
      this.noteFailure(name, request, error);
      throw error;
    });
    if (isChanged) await this.record(name, request, status, view);
    markReplayed(reply, !isChanged);
    sendJson(reply, status, view);
  }

  /** After a 503 the change may have been made. */
  noteFailure(action: string, request: FastifyRequest, error: unknown): void {
    const isUnavailable = error instanceof Unavailable || (error instanceof Problem && error.status === 503);
    if (isUnavailable) void this.record(action, request, 503);
  }

  /** For what comes in crowds: counts in memory, into one entry a minute. */
  tally(name: string, request: FastifyRequest, status: number): void {
    const action = actionOf(name, request, status);
    const key = `${action.keyId ?? action.name} ${action.path}`;
    const entry = this.tallies.get(key);
    if (entry && this.clock.nowMs() - entry.createdAt < TALLY_MS) {
      entry.count++;
      this.unwritten.add(entry);
      return;
    }
    if (this.tallies.size >= MAX_UNWRITTEN) this.tallies.clear();
    const added = this.add(action);
    if (added) this.tallies.set(key, added);
  }

  async list(query: ActivityQuery): Promise<Page<ActivityEntry>> {
    await this.writeNow();
    const { saleId, keyId, action, resourceId, requestId } = query;
    const view = ({ id, createdAt, ...rest }: Activity): ActivityEntry => ({
      id,
      createdAt: isoTime(createdAt),
      ...rest,
    });
    return newestFirst(this.stored, 'id', query, view, { saleId, keyId, action, resourceId, requestId });
  }

  private add(action: Action): Activity | undefined {
    if (this.unwritten.size >= MAX_UNWRITTEN || !this.ids.usable) {
      this.log.fault('keeping an activity entry', new Unavailable('MySQL has been away for too long'));
      return undefined;
    }
    const entry = { id: this.ids.next(), createdAt: this.clock.nowMs(), count: 1, ...action };
    this.unwritten.add(entry);
    return entry;
  }

  private writeNow(): Promise<void> {
    return within(WRITE_PATIENCE_MS, 'the write', this.write()).catch((error: unknown) =>
      this.log.fault('writing the activity log', error),
    );
  }

  write(): Promise<void> {
    return this.writes.runNext('', () => this.writeAll(), GATHER_MS);
  }

  private async writeAll(): Promise<void> {
    const entries = this.monitor.isUp ? [...this.unwritten] : [];
    while (entries.length > 0) await this.writeBatch(entries.splice(0, ROWS_PER_WRITE));
  }

  /** Safe to repeat. An entry that is counted up meanwhile is marked unwritten again. */
  private async writeBatch(entries: Activity[]): Promise<void> {
    for (const entry of entries) this.unwritten.delete(entry);
    try {
      // Each payment waits for its entry, and the query builder would cost more than the payment's own row.
      const { columns } = this.stored.metadata;
      const rows = entries.map((entry) => {
        const row: Record<string, unknown> = { ...entry, details: JSON.stringify(entry.details) };
        return columns.map(({ propertyName }) => row[propertyName]);
      });
      await this.database.reserved.execute(
        'INSERT INTO admin_activity (??) VALUES ? ON DUPLICATE KEY UPDATE count = VALUES(count)',
        [columns.map(({ databaseName }) => databaseName), rows],
      );
    } catch (error) {
      // Rows that MySQL will never take must not block the later ones.
      if (!isRejectedData(error)) for (const entry of entries) this.unwritten.add(entry);
      throw error;
    }
  }
}

/** `action` is the route's operation id. */
function actionOf(action: string, request: FastifyRequest, status: number, result?: unknown): Action {
  const { keyId, name, role } = request.caller as AdminCaller;
  const { id: requestId, method, url, params } = request;
  const common = { keyId, name, role, action, method, status, requestId, details: {} };
  if (isNameless(request)) return { path: request.routeOptions.url!, saleId: null, resourceId: null, ...common };
  const path = url.split('?', 1)[0]!.slice(0, MAX_PATH_LENGTH);
  const fields = isPlainObject(result) ? result : {};
  const resourceId = typeof fields.id === 'string' ? fields.id : null;
  const named = (params as { saleId?: string }).saleId ?? (action === 'createSale' ? resourceId : fields.saleId);
  const saleId = isSlug(named) ? named : null;
  return { path, saleId, resourceId, ...common };
}
