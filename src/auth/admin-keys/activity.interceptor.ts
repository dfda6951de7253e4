import { type CallHandler, type ExecutionContext, Injectable, type NestInterceptor } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { catchError, mergeMap, type Observable, tap } from 'rxjs';
import { requestOf } from '../../http/request.js';
import { ActivityLog } from './activity-log.js';

const OPERATION_METADATA = 'swagger/apiOperation';
const PURCHASES = ['buyForBuyer', 'buyCartForBuyer'];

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
      return next.handle().pipe(tap(() => hasChanged() && this.activity.tally(name, request, reply.statusCode)));
    }
    return next.handle().pipe(
      mergeMap(async (result: unknown) => {
        if (hasChanged()) await this.activity.record(name, request, reply.statusCode, result);
        return result;
      }),
      catchError((error: unknown) => {
        this.activity.noteFailure(name, request, error);
        throw error;
      }),
    );
  }
}
