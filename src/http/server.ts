import type { Socket } from 'node:net';
import type { Type } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { fastify, type FastifyInstance, type FastifyReply, type FastifyRequest, type RouteOptions } from 'fastify';
import type { Settings } from '../config/settings.js';
import { createAdapter } from './adapter.js';
import { allowOrigins } from './cors.js';
import type { DirectTarget } from './direct.js';
import { Problem } from './problem.js';
import { ProblemFilter } from './problem-filter.js';
import { StrictRequests } from './strict-requests.js';

const BUYER_BODY_BYTES = 64 * 1024;
const OTHER_BODY_BYTES = 5 * 1024 * 1024;
const HEADERS_TIMEOUT_MS = 30_000;
const REQUEST_TIMEOUT_MS = 45_000;
// Longer than the 60 s after which common load balancers drop an idle connection, so that they close it first.
const IDLE_TIMEOUT_MS = 65_000;

type Module = Parameters<typeof NestFactory.create>[0];
type DirectController = Record<string, (request: FastifyRequest, reply: FastifyReply) => void>;

export async function createServer(module: Module, settings: Settings): Promise<NestFastifyApplication> {
  const instance = createFastify(settings);
  const app = await NestFactory.create<NestFastifyApplication>(module, createAdapter(instance), {
    logger: false,
    abortOnError: false,
    bodyParser: false,
  });
  app.useGlobalFilters(app.get(ProblemFilter));
  app.useGlobalInterceptors(new StrictRequests());
  instance.addHook('onRoute', (route) => fitRoute(route, settings, (controller) => app.get(controller)));
  await allowOrigins(instance, settings.corsOrigins);
  return app;
}

function createFastify(settings: Settings): FastifyInstance {
  const instance = fastify({
    trustProxy: settings.trustProxy.length > 0 && settings.trustProxy,
    bodyLimit: BUYER_BODY_BYTES,
    requestTimeout: REQUEST_TIMEOUT_MS,
    keepAliveTimeout: IDLE_TIMEOUT_MS,
    return503OnClosing: false,
    http: { headersTimeout: HEADERS_TIMEOUT_MS, connectionsCheckingInterval: 2000 },
    routerOptions: { maxParamLength: 2048 },
    frameworkErrors: (_error, _request, reply) => Problem.notFound('route').send(reply),
    clientErrorHandler: answerMalformed,
  });
  instance.decorateRequest('caller', undefined);
  instance.removeAllContentTypeParsers();
  // JSON is named because Fastify remembers the match of a named type, and parses the header each time for `*`.
  for (const type of ['application/json', '*']) {
    instance.addContentTypeParser(type, { parseAs: 'buffer' }, (_request, bytes, done) => done(null, bytes));
  }
  return instance;
}

function fitRoute(route: RouteOptions, settings: Settings, resolve: (controller: Type<object>) => object): void {
  if (/^\/v1\/(admin|payment-notifications)\//.test(route.url)) route.bodyLimit = OTHER_BODY_BYTES;
  const { direct } = (route.config ?? {}) as { direct?: DirectTarget };
  if (!settings.servesApi && !['/healthz', '/readyz', '/metrics'].includes(route.url)) {
    route.handler = (_request, reply) => Problem.notFound('route on a worker').send(reply);
  } else if (direct) {
    const controller = resolve(direct.controller) as DirectController;
    route.handler = controller[direct.method]!.bind(controller);
  }
}

function answerMalformed(error: NodeJS.ErrnoException, socket: Socket): void {
  const isMalformed = error.code?.startsWith('HPE_') && socket.writable && socket.bytesWritten === 0;
  if (!isMalformed) return void socket.destroy();
  const { status, headers, body } =
    error.code === 'HPE_HEADER_OVERFLOW'
      ? new Problem('too_large', 'The headers are too large.')
      : Problem.invalidField('request', 'is not well-formed HTTP');
  const head = Object.entries({ ...headers, 'content-length': body.length, connection: 'close' })
    .map(([name, value]) => `${name}: ${value}\r\n`)
    .join('');
  socket.end(`HTTP/1.1 ${status} Refused\r\n${head}\r\n${body}`, () => socket.destroy());
}
