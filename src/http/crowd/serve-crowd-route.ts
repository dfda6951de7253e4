import type { INestApplicationContext } from '@nestjs/common';
import type { FastifyReply, FastifyRequest, RouteOptions } from 'fastify';
import { andThen, type Soon } from '../../runtime/soon.js';
import { CallerCheck } from '../caller.js';
import { ProblemFilter } from '../problems/problem-filter.js';
import { bytesOf, jsonOf } from '../request.js';
import { MAX_FIELD_VALUES } from '../server/json-bounds.js';
import type { RequestWithBody } from '../server/small-bodies.js';
import { refuseQuery } from '../server/strict-requests.js';
import { mayHaveLargeBody } from '../server/uploads.js';
import type { AnswersFailures, CrowdCall, DeclaredCrowdRoute } from './crowd-route.js';
import { LoadShedder, type QueuedRequest } from './load-shedder.js';
import { isUrgentRoute } from './take-turns.js';

type Call = CrowdCall<unknown, unknown>;
type Handler = (request: FastifyRequest, reply: FastifyReply) => void;

const PLAIN_JSON = /^application\/json(; ?charset=utf-8)?$/i;

/**
 * The way of every crowd route: the queue, the token, the rate limit, the query, the body, and then its method.
 * An admin's token is checked first, and only its refusal waits in the queue.
 */
export function serveCrowdRoute(
  route: RouteOptions,
  { controller, method, caller, validate }: DeclaredCrowdRoute,
  app: INestApplicationContext,
): void {
  const [shedder, callers, problems] = [app.get(LoadShedder), app.get(CallerCheck), app.get(ProblemFilter)];
  const instance = app.get<object, Record<string, (call: Call) => Soon<void>> & Partial<AnswersFailures>>(controller);
  const answer = instance[method]!.bind(instance);
  const isForAdmins = caller !== undefined && caller !== 'buyer';
  const isUrgent = isUrgentRoute(route.url);
  const enter = (request: QueuedRequest): void => (isUrgent ? shedder.enterUrgent(request) : shedder.enter(request));

  const readAndAnswer = (call: Call): Soon<void> => {
    if (caller) refuseQuery(call.request);
    if (validate) call.body = validate(jsonOf(call.request, MAX_FIELD_VALUES));
    return answer(call);
  };

  const handler: Handler = (request, reply) => {
    const call: Call = { request, reply, arrivedMs: performance.now(), body: undefined };
    const fail = (error: unknown): void => {
      if (instance.fail) instance.fail(call, error);
      else problems.answer(error, reply);
    };
    const { arrivedMs } = call;
    const bytes = bytesOf(request).length;
    if (isForAdmins) {
      Promise.resolve(callers.admit(request, caller))
        .then(
          () => readAndAnswer(call),
          (refusal: unknown) => enter({ arrivedMs, bytes, serve: () => fail(refusal), fail }),
        )
        .catch(fail);
      return;
    }
    const serve = (): void => {
      const working = andThen(caller && callers.admit(request, caller), () => readAndAnswer(call));
      if (working instanceof Promise) working.catch(fail);
    };
    enter({ arrivedMs, bytes, serve, fail });
  };

  route.handler = handler;
  // Fastify refuses some bodies before the handler.
  route.errorHandler = (refusal, _request, reply) => {
    const fail = (error: unknown): void => void problems.answer(error, reply);
    enter({ arrivedMs: performance.now(), serve: () => fail(refusal), fail });
  };
  if (route.method === 'POST') route.preParsing = takeSmallBody(handler);
}

/** The usual request is served from here. Any other goes on to Fastify's own reader, and from there to the handler. */
function takeSmallBody(handler: Handler): RouteOptions['preParsing'] {
  return (request, reply, _body, done) => {
    const raw = request.raw as RequestWithBody;
    const isUsual =
      raw.isBodyToCome && !mayHaveLargeBody(request) && PLAIN_JSON.test(raw.headers['content-type'] ?? '');
    if (!isUsual) return done();
    raw.takeBody((bytes) => {
      request.body = bytes;
      handler(request, reply);
    });
  };
}
