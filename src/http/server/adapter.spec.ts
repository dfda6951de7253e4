import { Controller, Get, type MiddlewareConsumer, Module, Res } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { fastify, type FastifyReply } from 'fastify';
import type { ServerResponse } from 'node:http';
import { createAdapter } from './adapter.js';

@Controller()
class Routes {
  @Get(['marked', 'plain'])
  answer(@Res() reply: FastifyReply) {
    void reply.send('ok');
  }
}

function mark(_request: unknown, response: ServerResponse, next: () => void) {
  response.appendHeader('x-mark', 'seen');
  next();
}

@Module({ controllers: [Routes] })
class Bare {}

@Module({ controllers: [Routes] })
class WithMiddleware {
  configure(consumer: MiddlewareConsumer) {
    consumer.apply(mark).forRoutes('marked');
  }
}

async function serve(module: typeof Bare, prepare?: (app: NestFastifyApplication) => void) {
  const instance = fastify();
  const adapter = createAdapter(instance);
  const app = await NestFactory.create<NestFastifyApplication>(module, adapter, { logger: false, abortOnError: false });
  prepare?.(app);
  await app.init();
  const replies = [await instance.inject('/marked'), await instance.inject('/plain')];
  const hasHooks = /onRequest|onResponse/.test(instance.printRoutes({ includeHooks: true }));
  await app.close();
  expect(replies.map(({ body }) => body)).toEqual(['ok', 'ok']);
  return { marks: replies.map(({ headers }) => headers['x-mark']), hasHooks };
}

it("runs a module's middleware once, on the routes that it names", async () => {
  expect(await serve(WithMiddleware)).toEqual({ marks: ['seen', undefined], hasHooks: true });
});

it('runs middleware that is given to the application', async () => {
  expect(await serve(Bare, (app) => app.use(mark))).toEqual({ marks: ['seen', 'seen'], hasHooks: true });
});

it('adds no hook to a request when there is no middleware', async () => {
  expect(await serve(Bare)).toEqual({ marks: [undefined, undefined], hasHooks: false });
});
