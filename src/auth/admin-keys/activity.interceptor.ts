import { type CallHandler, type ExecutionContext, Injectable, type NestInterceptor } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { catchError, mergeMap, type Observable, tap } from 'rxjs';
import type { AdminCaller } from '../../http/caller.js';
import { isPlainObject, isSlug } from '../../http/formats.js';
import { Problem } from '../../http/problem.js';
import { requestOf } from '../../http/request.js';
import { Unavailable } from '../../runtime/unavailable.js';
import { detailsOf, isNameless } from './activity-details.js';
import type { Action } from './activity-entry.js';
import { ActivityLog } from './activity-log.js';

const OPERATION_METADATA = 'swagger/apiOperation';
const PURCHASES = ['buyForBuyer', 'buyCartForBuyer'];
const MAX_PATH_LENGTH = 2000;

/** Logs every admin request that changed something or may have, so that a new route cannot forget to. */
@Injectable()
export class ActivityInterceptor implements NestInterceptor {
  constructor(private readonly activity: ActivityLog) {}

  intercept(context: ExecutionContext, next: CallHandler): Observable<unknown> {
    const request = requestOf(context);
    const { caller, method } = request;
    if (caller?.kind !== 'admin' || method === 'GET' || method === 'HEAD') return next.handle();

    const reply = context.switchToHttp().getResponse<FastifyReply>();
    const handler = context.getHandler();
    const operation = Reflect.getMetadata(OPERATION_METADATA, handler) as { operationId?: string } | undefined;
    const name = operation?.operationId ?? handler.name;
    const hasChanged = (): boolean => reply.statusCode < 300 && !reply.hasHeader('idempotent-replayed');

    if (PURCHASES.includes(name)) {
      const count = (): void => this.activity.tally(actionOf(name, caller, request, reply.statusCode));
      return next.handle().pipe(tap(() => hasChanged() && count()));
    }
    const record = async (status: number, result?: unknown): Promise<void> => {
      const details = detailsOf(name, request, result);
      if (details === 'unchanged') return;
      await this.activity.record({ ...actionOf(name, caller, request, status, result), details });
    };
    return next.handle().pipe(
      mergeMap(async (result: unknown) => {
        if (hasChanged()) await record(reply.statusCode, result);
        return result;
      }),
      catchError(async (error: unknown) => {
        if (error instanceof Unavailable || (error instanceof Problem && error.status === 503)) void record(503);
        throw error;
      }),
    );
  }
}

function actionOf(
  action: string,
  { keyId, name, role }: AdminCaller,
  request: FastifyRequest,
  status: number,
  result?: unknown,
): Action {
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
