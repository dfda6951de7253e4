import type { FastifyInstance, FastifyReply, FastifyRequest, onRequestHookHandler } from 'fastify';
import { Problem } from './problem.js';

const BUYER_ROUTE = /^\/v1\/(?!admin\/|payment-notifications\/)/;
const EXPOSED_HEADERS = 'Location, Retry-After, Idempotent-Replayed, ETag';
const USUAL_HEADERS = 'Authorization, Content-Type, Idempotency-Key, If-None-Match, Last-Event-ID';
// The longest that Chromium keeps a preflight.
const PREFLIGHT_SECONDS = 7200;

/** Lets pages of these origins call the buyer routes. With none, it adds nothing to any request. Call it before the routes are made. */
export function allowOrigins(instance: FastifyInstance, origins: string[]): void {
  if (origins.length === 0) return;
  const allowsAny = origins.includes('*');

  // Set on the raw response, so that event streams, which write their own head, carry them too.
  const addHeaders: onRequestHookHandler = ({ headers: { origin } }, { raw }, done) => {
    // Also with no Origin: a cache must not hand that reply to a page.
    if (!allowsAny) raw.setHeader('vary', 'Origin');
    const allowed = allowsAny ? '*' : origins.find((listed) => listed === origin);
    if (allowed) {
      raw.setHeader('access-control-allow-origin', allowed);
      raw.setHeader('access-control-expose-headers', EXPOSED_HEADERS);
    }
    done();
  };

  instance.addHook('onRoute', (route) => {
    if (BUYER_ROUTE.test(route.url)) route.onRequest = [addHeaders, route.onRequest ?? []].flat();
  });
  instance.options('/v1/*', answerPreflight);
}

function answerPreflight(request: FastifyRequest<{ Params: { '*': string } }>, reply: FastifyReply): void {
  if (!BUYER_ROUTE.test(`/v1/${request.params['*']}`)) {
    reply.raw.removeHeader('access-control-allow-origin');
    return Problem.notFound('route').send(reply);
  }
  if (reply.raw.hasHeader('access-control-allow-origin')) {
    void reply.headers({
      'access-control-allow-methods': 'GET, POST, PUT, DELETE',
      // Storefronts add tracing headers of their own. No cookie is involved, so any header is harmless.
      'access-control-allow-headers': request.headers['access-control-request-headers'] ?? USUAL_HEADERS,
      'access-control-max-age': PREFLIGHT_SECONDS,
    });
  }
  void reply.code(204).header('cache-control', 'no-store').send();
}
