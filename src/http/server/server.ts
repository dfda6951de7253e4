import type { INestApplicationContext } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { fastify, type FastifyInstance, type FastifyReply, type preParsingHookHandler } from 'fastify';
import type { Settings } from '../../config/settings.js';
import type { Log } from '../../runtime/log.js';
import { ADMIN_ROLES, CallerCheck } from '../caller.js';
import type { DeclaredCrowdRoute } from '../crowd/crowd-route.js';
import { serveCrowdRoute } from '../crowd/serve-crowd-route.js';
import { isAdminRoute, Turns } from '../crowd/take-turns.js';
import { createAdapter } from './adapter.js';
import { allowOrigins } from './cors.js';
import { SERVER_OPTIONS } from './listeners.js';
import { answerMalformed } from './malformed-requests.js';
import { Problem } from '../problems/problem.js';
import { ProblemFilter } from '../problems/problem-filter.js';
import { RefusalLog } from '../problems/refusal-log.js';
import { requestIdOf } from './request-id.js';
import { StrictRequests } from './strict-requests.js';
import { mayHaveLargeBody, Uploads } from './uploads.js';

const BUYER_BODY_BYTES = 64 * 1024;
const OTHER_BODY_BYTES = 5 * 1024 * 1024;
const WORKER_ROUTES = ['/healthz', '/readyz', '/metrics'];
const READS = ['GET', 'HEAD'];
const NO_ROUTE = Problem.notFound('route');

type Module = Parameters<typeof NestFactory.create>[0];

export async function createServer(module: Module, settings: Settings, log: Log): Promise<NestFastifyApplication> {
  const instance = createFastify(settings, new RefusalLog(log), (reply) => {
    if (!turns.refusesPipelined(reply)) turns.refuse(reply, NO_ROUTE);
  });
  const app = await NestFactory.create<NestFastifyApplication>(module, createAdapter(instance), {
    logger: false,
    abortOnError: false,
    bodyParser: false,
  });
  app.useGlobalFilters(app.get(ProblemFilter));
  app.useGlobalInterceptors(new StrictRequests());
  const turns: Turns = new Turns(app);
  screenRequests(instance, turns);
  fitRoutes(instance, settings, app, turns);
  await allowOrigins(instance, settings.corsOrigins);
  return app;
}

function createFastify(
  settings: Settings,
  refusals: RefusalLog,
  onBadUrl: (reply: FastifyReply) => void,
): FastifyInstance {
  function refuse(this: FastifyReply, problem: Problem): void {
    refusals.note(problem, this.request);
    problem.head.send(this, problem.body);
  }
  const instance = fastify({
    trustProxy: settings.trustProxy.length > 0 && settings.trustProxy,
    bodyLimit: BUYER_BODY_BYTES,
    requestTimeout: SERVER_OPTIONS.requestTimeout,
    keepAliveTimeout: SERVER_OPTIONS.keepAliveTimeout,
    return503OnClosing: false,
    http: SERVER_OPTIONS,
    genReqId: requestIdOf,
    routerOptions: { maxParamLength: 2048 },
    // Such a reply has none of the decorators.
    frameworkErrors: (_error, _request, reply) => onBadUrl(Object.assign(reply, { refuse })),
    clientErrorHandler: (error, socket) => answerMalformed(error, socket, refusals),
  });
  instance.decorateRequest('caller', undefined);
  instance.decorateReply('refuse', refuse);
  instance.removeAllContentTypeParsers();
  // JSON is named because Fastify remembers the match of a named type, and parses the header each time for `*`.
  for (const type of ['application/json', '*']) {
    instance.addContentTypeParser(type, { parseAs: 'buffer' }, (_request, bytes, done) => done(null, bytes));
  }
  return instance;
}

/** The one hook of all requests. Each further one would slow the crowd's. */
function screenRequests(instance: FastifyInstance, turns: Turns): void {
  instance.addHook('preParsing', (request, reply, _body, done) => {
    if (turns.refusesPipelined(reply)) return;
    if (request.is404) return turns.refuse(reply, NO_ROUTE);
    done();
  });
}

/** Every route passes here, so none can leave out the queue. */
function fitRoutes(instance: FastifyInstance, settings: Settings, app: INestApplicationContext, turns: Turns): void {
  const callers = app.get(CallerCheck);
  // Admins have room of their own for large bodies, which nobody without a token can take.
  const [ofAdmins, ofAnyone] = [new Uploads(), new Uploads()];
  const boundUpload: preParsingHookHandler = (request, reply, body, done) => {
    if (!mayHaveLargeBody(request)) return done();
    const read = (uploads: Uploads): void => {
      uploads.watch(body, reply);
      done();
    };
    if (!isAdminRoute(request.routeOptions.url!)) return read(ofAnyone);
    Promise.resolve(callers.admit(request, ADMIN_ROLES[0])).then(
      () => read(ofAdmins),
      (refusal: unknown) => turns.refuse(reply, refusal),
    );
  };

  instance.addHook('onRoute', (route) => {
    if (/^\/v1\/(admin|payment-notifications)\//.test(route.url)) route.bodyLimit = OTHER_BODY_BYTES;
    const { crowd } = (route.config ?? {}) as { crowd?: DeclaredCrowdRoute };
    const isServed = settings.servesApi || WORKER_ROUTES.includes(route.url);
    if (!isServed) route.handler = (_request, reply) => Problem.notFound('route on a worker').send(reply);
    if (isServed && crowd) serveCrowdRoute(route, crowd, app);
    else route.preParsing = turns.hookFor(route.url);
    if (!READS.includes(route.method as string)) route.preParsing = [route.preParsing ?? [], boundUpload].flat();
  });
}
