import { Injectable } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import type { AdminCaller } from '../../http/caller.js';
import { isPlainObject, isSlug } from '../../http/validation/formats.js';
import { Problem } from '../../http/problems/problem.js';
import { Unavailable } from '../../runtime/unavailable.js';
import { detailsOf, isNameless } from './activity-details.js';
import type { Action } from './activity-entry.js';
import { ActivityLog } from './activity-log.js';

const MAX_PATH_LENGTH = 2000;

/** Turns an admin's request into an entry of the log. `action` is the route's operation id. */
@Injectable()
export class RequestActivity {
  constructor(private readonly log: ActivityLog) {}

  async record(action: string, request: FastifyRequest, status: number, result?: unknown): Promise<void> {
    const details = detailsOf(action, request, result);
    if (details !== 'unchanged') await this.log.record({ ...actionOf(action, request, status, result), details });
  }

  /** After a 503 the change may have been made. */
  noteFailure(action: string, request: FastifyRequest, error: unknown): void {
    const isUnavailable = error instanceof Unavailable || (error instanceof Problem && error.status === 503);
    if (isUnavailable) void this.record(action, request, 503);
  }

  tally(action: string, request: FastifyRequest, status: number): void {
    this.log.tally(actionOf(action, request, status));
  }
}

function actionOf(action: string, request: FastifyRequest, status: number, result?: unknown): Action {
  const { keyId, name, role } = request.caller as AdminCaller;
  const { id: requestId, method, url, params } = request;
  const common = { keyId, name, role, action, method, status, requestId, details: {} };
  if (isNameless(request)) return { ...common, path: request.routeOptions.url!, saleId: null, resourceId: null };
  const path = url.split('?', 1)[0]!.slice(0, MAX_PATH_LENGTH);
  const fields = isPlainObject(result) ? result : {};
  const resourceId = typeof fields.id === 'string' ? fields.id : null;
  const named = (params as { saleId?: string }).saleId ?? (action === 'createSale' ? resourceId : fields.saleId);
  const saleId = isSlug(named) ? named : null;
  return { ...common, path, saleId, resourceId };
}
