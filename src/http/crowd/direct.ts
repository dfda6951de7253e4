import type { Type } from '@nestjs/common';
import { RouteConfig } from '@nestjs/platform-fastify';
import type { FastifyReply, FastifyRequest, RouteOptions } from 'fastify';
import type { LoadShedder } from './load-shedder.js';
import type { RequestWithBody } from '../server/small-bodies.js';
import { mayHaveLargeBody } from '../server/uploads.js';

export type DirectHandler = (request: FastifyRequest, reply: FastifyReply) => void;

const PLAIN_JSON = /^application\/json(; ?charset=utf-8)?$/i;

export interface DirectTarget {
  controller: Type<object>;
  method: string;
}

/**
 * Has Fastify call this controller method itself, with the request and the reply. Nest still declares the route and
 * builds the controller, but its guards, pipes and interceptors are skipped: for the routes that take the crowd, their
 * promises cost as much as the work. The method checks its own input, sends its own reply, and may throw a `Problem`.
 */
export function Direct(): MethodDecorator {
  return (target, method, descriptor) => {
    const direct: DirectTarget = { controller: target.constructor as Type<object>, method: String(method) };
    RouteConfig({ direct })(target, method, descriptor);
  };
}

export function serveDirectly(route: RouteOptions, handle: DirectHandler, shedder: LoadShedder): void {
  const handler: DirectHandler = (request, reply) => {
    // A reply gets the socket once those before it are sent. So this client does not wait for its replies.
    if (reply.raw.socket === null) shedder.holdBack(request.raw.socket);
    handle(request, reply);
  };
  route.handler = handler;
  if (route.method !== 'POST') return;
  // The usual request is served from here. Any other goes on to Fastify's own reader, and from there to the handler.
  route.preParsing = (request, reply, _body, done) => {
    const raw = request.raw as RequestWithBody;
    const isUsual =
      raw.isBodyToCome && !mayHaveLargeBody(request) && PLAIN_JSON.test(raw.headers['content-type'] ?? '');
    if (!isUsual) return done();
    raw.takeBody((bytes) => {
      request.body = bytes;
      try {
        handler(request, reply);
      } catch (error) {
        done(error as Error);
      }
    });
  };
}
