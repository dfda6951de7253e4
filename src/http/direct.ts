import type { Type } from '@nestjs/common';
import { RouteConfig } from '@nestjs/platform-fastify';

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
