import { type CallHandler, type ExecutionContext, Injectable, type NestInterceptor } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Observable } from 'rxjs';
import { compileValidator } from '../validation/compiled-validation.js';
import { MAX_FIELD_VALUES } from './json-bounds.js';
import { handlerReads, jsonOf, requestOf } from '../request.js';

class Nothing {}

const refuseFields = compileValidator(Nothing);

/** Refuses a query or a body that a route with a token does not take, and keeps replies out of caches by default. */
@Injectable()
export class StrictRequests implements NestInterceptor {
  intercept(context: ExecutionContext, next: CallHandler): Observable<unknown> {
    const request = requestOf(context);
    const reply = context.switchToHttp().getResponse<FastifyReply>();
    if (!reply.hasHeader('cache-control')) void reply.header('cache-control', 'no-store');
    if (request.caller !== undefined) {
      if (!handlerReads(context.getHandler(), 'query')) refuseQuery(request);
      if (!handlerReads(context.getHandler(), 'body')) refuseFields(jsonOf(request, MAX_FIELD_VALUES));
    }
    return next.handle();
  }
}

export function refuseQuery(request: FastifyRequest): void {
  if (request.url.includes('?')) refuseFields(request.query);
}
