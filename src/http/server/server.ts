import type { ServerResponse } from 'node:http';
import type { INestApplicationContext } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { fastify, type FastifyInstance, type FastifyReply, type RouteOptions } from 'fastify';
import type { Settings } from '../../config/settings.js';
import type { Log } from '../../runtime/log.js';
import { ADMIN_ROLES, CallerCheck } from '../caller.js';
import type { DeclaredCrowdRoute } from '../crowd/crowd-route.js';
import { serveCrowdRoute } from '../crowd/serve-crowd-route.js';
import { createAdapter } from './adapter.js';
import { allowOrigins } from './cors.js';
import { answerMalformed } from './malformed-requests.js';
import { Problem } from '../problems/problem.js';
import { ProblemFilter } from '../problems/problem-filter.js';
import { RefusalLog } from '../problems/refusal-log.js';
import { requestIdOf, ResponseWithId } from './request-id.js';
import { RequestWithBody } from './small-bodies.js';
import { StrictRequests } from './strict-requests.js';
import { mayHaveLargeBody, Uploads } from './uploads.js';
import { IDLE_TIMEOUT_MS } from './whole-reply.js';

const BUYER_BODY_BYTES = 64 * 1024;
const OTHER_BODY_BYTES = 5 * 1024 * 1024;
const HEADERS_TIMEOUT_MS = 30_000;
const REQUEST_TIMEOUT_MS = 45_000;

type Module = Parameters<typeof NestFactory.create>[0];

export async function createServer(module: Module, settings: Settings, log: Log): Promise<NestFastifyApplication> {
  const instance = createFastify(settings, new RefusalLog(log));
  const app = await NestFactory.create<NestFastifyApplication>(module, createAdapter(instance), {
    logger: false,
    abortOnError: false,
    bodyParser: false,
  });
  app.useGlobalFilters(app.get(ProblemFilter));
  app.useGlobalInterceptors(new StrictRequests());
  instance.addHook('onRoute', (route) => fitRoute(route, settings, app));
  boundUploads(instance, app.get(CallerCheck));
  await allowOrigins(instance, settings.corsOrigins);
  return app;
}

function createFastify(settings: Settings, refusals: RefusalLog): FastifyInstance {
  const refuse = (reply: FastifyReply, problem: Problem): void => {
    refusals.note(problem, reply.request);
    problem.head.send(reply, problem.body);
  };
  const instance = fastify({
    trustProxy: settings.trustProxy.length > 0 && settings.trustProxy,
    bodyLimit: BUYER_BODY_BYTES,
    requestTimeout: REQUEST_TIMEOUT_MS,
    keepAliveTimeout: IDLE_TIMEOUT_MS,
    return503OnClosing: false,
    http: {
      headersTimeout: HEADERS_TIMEOUT_MS,
      connectionsCheckingInterval: 2000,
      IncomingMessage: RequestWithBody,
      ServerResponse: ResponseWithId as typeof ServerResponse,
    },
    genReqId: requestIdOf,
    routerOptions: { maxParamLength: 2048 },
    frameworkErrors: (_error, _request, reply) => refuse(reply, Problem.notFound('route')),
    clientErrorHandler: (error, socket) => answerMalformed(error, socket, refusals),
  });
  instance.decorateRequest('caller', undefined);
  instance.decorateReply('refuse', function (this: FastifyReply, problem: Problem) {
    refuse(this, problem);
  });
  instance.removeAllContentTypeParsers();
  // JSON is named because Fastify remembers the match of a named type, and parses the header each time for `*`.
  for (const type of ['application/json', '*']) {
    instance.addContentTypeParser(type, { parseAs: 'buffer' }, (_request, bytes, done) => done(null, bytes));
  }
  return instance;
}

/** Admins have room of their own, which nobody without a token can take. */
function boundUploads(instance: FastifyInstance, callers: CallerCheck): void {
  const [ofAdmins, ofAnyone] = [new Uploads(), new Uploads()];
  instance.addHook('preParsing', (request, reply, body, done) => {
    if (!mayHaveLargeBody(request)) return done();
    const read = (uploads: Uploads): void => {
      uploads.watch(body, reply);
      done();
    };
    if (!request.routeOptions.url?.startsWith('/v1/admin/')) return read(ofAnyone);
    Promise.resolve(callers.admit(request, ADMIN_ROLES[0])).then(() => read(ofAdmins), done);
  });
}

function fitRoute(route: RouteOptions, settings: Settings, app: INestApplicationContext): void {
  if (/^\/v1\/(admin|payment-notifications)\//.test(route.url)) route.bodyLimit = OTHER_BODY_BYTES;
  const { crowd } = (route.config ?? {}) as { crowd?: DeclaredCrowdRoute };
  if (!settings.servesApi && !['/healthz', '/readyz', '/metrics'].includes(route.url)) {
    route.handler = (_request, reply) => Problem.notFound('route on a worker').send(reply);
  } else if (crowd) {
    serveCrowdRoute(route, crowd, app);
  }
}
