import { once } from 'node:events';
import { createServer, type Server, type ServerOptions, type ServerResponse } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import type { FastifyInstance } from 'fastify';
import type { Settings } from '../../config/settings.js';
import type { LoadShedder } from '../crowd/load-shedder.js';
import { isAdminRoute, isUrgentRoute } from '../crowd/take-turns.js';
import { ResponseWithId } from './request-id.js';
import { RequestWithBody } from './small-bodies.js';
import { IDLE_TIMEOUT_MS } from './whole-reply.js';

// The kernel lowers this to its own limit. Node's default of 511 resets connections when a crowd arrives.
const BACKLOG = 65_535;
const NO_ROUTE = '/not-on-admin-port';

export const SERVER_OPTIONS = {
  headersTimeout: 30_000,
  requestTimeout: 45_000,
  keepAliveTimeout: IDLE_TIMEOUT_MS,
  connectionsCheckingInterval: 2000,
  IncomingMessage: RequestWithBody,
  ServerResponse: ResponseWithId as typeof ServerResponse,
} satisfies ServerOptions;

/** Listens on `PORT`, and on `ADMIN_PORT` if that is set. */
export async function listen(
  fastify: FastifyInstance,
  { host, port, adminPort }: Settings,
  shedder: LoadShedder,
): Promise<[main: Server, admin?: Server]> {
  const fit = (server: Server): Server =>
    // Without this, Node drops a connection whose client has said that it sends no more, and its reply with it.
    Object.assign(server, { httpAllowHalfOpen: true }).on('connection', () => shedder.noteConnection());

  const main = fit(fastify.server);
  await fastify.listen({ host, port, backlog: BACKLOG });
  if (adminPort === undefined) return [main];

  const admin = fit(createAdminServer(fastify));
  const { address } = main.address() as AddressInfo;
  await once(admin.listen({ host: address, port: adminPort, backlog: BACKLOG }), 'listening');
  return [main, admin];
}

/** The kernel keeps a queue of new connections for each port, so none here waits behind the crowd's. */
function createAdminServer(fastify: FastifyInstance): Server {
  return createServer(SERVER_OPTIONS, (request, response) => {
    const [path] = request.url!.split('?', 1) as [string];
    if (!isAdminRoute(path) && !isUrgentRoute(path)) request.url = NO_ROUTE;
    fastify.routing(request, response);
  }).on('clientError', (error, socket) => fastify.server.emit('clientError', error, socket as Socket));
}

export function urlOf(server: Server): string {
  const { address, port, family } = server.address() as AddressInfo;
  const host = address === '0.0.0.0' || address === '::' ? '127.0.0.1' : family === 'IPv6' ? `[${address}]` : address;
  return `http://${host}:${port}`;
}
