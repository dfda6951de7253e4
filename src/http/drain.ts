import type { Server as HttpServer } from 'node:http';
import { Server } from 'node:net';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';

const QUIET_MS = 500;
const CHECK_EVERY_MS = 20;

/**
 * Stops taking connections, and ends those in use by saying so in their next reply. Closing one unannounced would cross
 * with a request that a proxy has just sent on it, and a proxy may not repeat a POST. Returns once no connection is
 * left or none has been used for a moment, so that the rest can be closed.
 */
export async function drain(server: HttpServer, patienceMs: number): Promise<void> {
  const deadlineMs = performance.now() + patienceMs;
  await untilNobodyWaitsToConnect(server, deadlineMs);

  let isEmpty = false;
  let usedAtMs = performance.now();
  // An HTTP server's own `close` would drop the idle connections at once.
  Server.prototype.close.call(server, () => (isEmpty = true));
  server.prependListener('request', (_request, response) => {
    usedAtMs = performance.now();
    response.setHeader('connection', 'close');
  });
  const isDrained = (): boolean => isEmpty || performance.now() > Math.min(deadlineMs, usedAtMs + QUIET_MS);
  while (!isDrained()) await sleep(CHECK_EVERY_MS);
}

/** The kernel resets the connections that it has accepted for a listener and not handed over. Node takes one a turn. */
async function untilNobodyWaitsToConnect(server: HttpServer, deadlineMs: number): Promise<void> {
  let hasAccepted = false;
  server.on('connection', () => (hasAccepted = true));
  await nextTurn();
  do {
    hasAccepted = false;
    await nextTurn();
  } while (hasAccepted && performance.now() < deadlineMs);
}
