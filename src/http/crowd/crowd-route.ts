import { applyDecorators, type Type } from '@nestjs/common';
import { RouteConfig } from '@nestjs/platform-fastify';
import { ApiBearerAuth, ApiBody, ApiExtension } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { BuyerCaller, CallerKind } from '../caller.js';
import { compileValidator } from '../validation/compiled-validation.js';

export interface CrowdRouteOptions {
  /** Whose token the route needs. Without it the route is public, and lets any query pass. */
  caller?: CallerKind;
  /** The DTO of its JSON body. */
  body?: Type<object>;
  /** For the OpenAPI document. An empty body always counts as `{}`. */
  isBodyOptional?: boolean;
}

/** The one argument of a crowd route's method. */
export interface CrowdCall<Params = unknown, Body = undefined> {
  request: FastifyRequest<{ Params: Params }>;
  reply: FastifyReply;
  /** On the clock of `performance.now`. */
  arrivedMs: number;
  body: Body;
}

/** Of a route whose caller is `buyer`. */
export type BuyerCall<Params, Body = undefined> = CrowdCall<Params, Body> & { request: { caller: BuyerCaller } };

/** For a controller that answers its crowd routes' errors itself, also those of the queue and the checks. */
export interface AnswersFailures {
  fail(call: CrowdCall<unknown, unknown>, error: unknown): void;
}

export interface DeclaredCrowdRoute extends CrowdRouteOptions {
  controller: Type<object>;
  method: string;
  validate?: (body: unknown) => object;
}

/**
 * Marks a route that takes the crowd. Nest declares it and builds its controller, but `serveCrowdRoute` serves it, with
 * no guard, pipe or interceptor: their promises cost as much as the work. The method gets a `CrowdCall` that has
 * passed the checks, and sends its own reply. It may throw a `Problem`, or return a promise that rejects with one.
 */
export function CrowdRoute(options: CrowdRouteOptions = {}): MethodDecorator {
  const { caller, body, isBodyOptional } = options;
  const docs: MethodDecorator[] = [];
  if (caller === 'buyer') docs.push(ApiBearerAuth('buyer'));
  else if (caller) docs.push(ApiBearerAuth('admin'), ApiExtension('x-role', caller));
  if (body) docs.push(ApiBody({ type: body, required: !isBodyOptional }));
  return (target, method, descriptor) => {
    const crowd: DeclaredCrowdRoute = {
      ...options,
      controller: target.constructor as Type<object>,
      method: String(method),
      validate: body && compileValidator(body),
    };
    applyDecorators(RouteConfig({ crowd }), ...docs)(target, method, descriptor);
  };
}
