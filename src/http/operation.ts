import { applyDecorators, HttpCode } from '@nestjs/common';
import { ApiExtension, ApiOperation, ApiResponse } from '@nestjs/swagger';
import type { ProblemCode } from './problems/problem.js';
import type { Schema } from './schemas.js';

export interface OperationOptions {
  /** The name of the method in a generated client. */
  id: string;
  summary: string;
  description?: string;
  /** Default 200. */
  status?: number;
  reply?: Schema;
  /** Default JSON. */
  mediaType?: string;
  /** Beyond those that follow from the route's token, body, query and path. */
  refusals?: ProblemCode[];
  /** Whether the route takes `Idempotency-Key`. */
  retryKey?: 'optional' | 'required';
}

/** Sets a route's status, and describes it for the OpenAPI document. */
export function Operation(options: OperationOptions): MethodDecorator {
  const { id, summary, description, status = 200, reply, mediaType = 'application/json', refusals = [] } = options;
  return applyDecorators(
    HttpCode(status),
    ApiOperation({ operationId: id, summary, description }),
    ApiResponse({ status, description: summary, ...(reply && { content: { [mediaType]: { schema: reply } } }) }),
    ApiExtension('x-refusals', refusals),
    ...(options.retryKey ? [ApiExtension('x-retry-key', options.retryKey)] : []),
  );
}
