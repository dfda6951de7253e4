import type { RequestMethod } from '@nestjs/common';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import type { FastifyInstance } from 'fastify';

/** Nest's adapter, whose hooks slow every request. They serve middleware, so they are added only once there is some. */
export function createAdapter(instance: FastifyInstance): FastifyAdapter {
  const addHook = instance.addHook.bind(instance) as (...hook: unknown[]) => FastifyInstance;
  const heldHooks: unknown[][] = [];

  class Adapter extends FastifyAdapter {
    private isUseCalled = false;
    private middlewareReady?: Promise<void>;

    override async init(): Promise<void> {
      if (this.isUseCalled) await this.prepareMiddleware();
    }

    override use(...middleware: unknown[]): unknown {
      this.isUseCalled = true;
      return super.use(...middleware);
    }

    override async createMiddlewareFactory(
      method: RequestMethod,
    ): ReturnType<FastifyAdapter['createMiddlewareFactory']> {
      await this.prepareMiddleware();
      return super.createMiddlewareFactory(method);
    }

    private prepareMiddleware(): Promise<void> {
      for (const hook of heldHooks.splice(0)) addHook(...hook);
      return (this.middlewareReady ??= super.init());
    }
  }

  instance.addHook = (...hook: unknown[]) => {
    heldHooks.push(hook);
    return instance;
  };
  const adapter = new Adapter(instance as never);
  instance.addHook = addHook;
  return adapter;
}
