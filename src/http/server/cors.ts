import { fastifyCors, type FastifyCorsOptions } from '@fastify/cors';
import type { FastifyInstance } from 'fastify';
import { Problem } from '../problems/problem.js';

const BUYER_ROUTE = /^\/v1\/(?!admin\/|payment-notifications\/)/;
const USUAL_HEADERS = 'Authorization, Content-Type, Idempotency-Key, If-None-Match, Last-Event-ID, X-Request-Id';
// The longest that Chromium keeps a preflight.
const PREFLIGHT_SECONDS = 7200;

/** Lets pages of these origins call the buyer routes. With none, it adds nothing to any request. Call it before the routes are made. */
export async function allowOrigins(instance: FastifyInstance, origins: string[]): Promise<void> {
  if (origins.length === 0) return;
  // Given a list, the plugin would send its other headers to unlisted origins too.
  const cors: FastifyCorsOptions = {
    origin: origins.includes('*') ? '*' : (origin, done) => done(null, origins.includes(origin!) && origin!),
  };
  await instance.register(fastifyCors, {
    origin: false,
    methods: 'GET, POST, PUT, DELETE',
    exposedHeaders: 'Location, Retry-After, Idempotent-Replayed, ETag, X-Request-Id',
    maxAge: PREFLIGHT_SECONDS,
    strictPreflight: false,
    preflightContinue: true,
  });
  instance.addHook('onRoute', (route) => {
    if (BUYER_ROUTE.test(route.url)) route.config = { ...route.config, cors };
  });

  for (const path of ['/v1/admin/*', '/v1/payment-notifications/*']) {
    instance.options(path, (_request, reply) => Problem.notFound('route').send(reply));
  }
  instance.options('/v1/*', (_request, reply) => {
    // The plugin allows the headers that were asked for: storefronts add their own, and no cookie is involved.
    if (reply.hasHeader('access-control-allow-origin') && !reply.hasHeader('access-control-allow-headers')) {
      void reply.header('access-control-allow-headers', USUAL_HEADERS);
    }
    void reply.code(204).header('cache-control', 'no-store').send();
  });
}
