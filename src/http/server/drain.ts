import type { Server as HttpServer } from 'node:http';
import { Server } from 'node:net';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';

const QUIET_MS = 500;
const CHECK_EVERY_MS = 20;
const SHORT_TURN_MS = 1;
// A busy process has no short turn.
const MAX_LONG_TURNS = 20;

/**
 * Stops taking connections, and ends those in use by saying so in their next reply. Closing one unannounced would cross
 * with a request that a proxy has just sent on it, and a proxy may not repeat a POST. So the idle ones are closed only
 * once none has been used for a moment.
 */
export async function drain(server: HttpServer, patienceMs: number): Promise<void> {
  const deadlineMs = performance.now() + patienceMs;
  await untilCaughtUp(server, deadlineMs);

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
  await closeIdle(server);
}

/** For a server that no longer listens. */
export async function closeIdle(server: HttpServer): Promise<void> {
  await untilCaughtUp(server, Infinity);
  server.closeIdleConnections();
}

/**
 * Closing makes the kernel reset what Node has not taken from it: a connection, or a request on one that seems idle.
 * Node looks once a turn and takes one connection, so the time to close is right after a short turn that brought none.
 */
async function untilCaughtUp(server: HttpServer, deadlineMs: number): Promise<void> {
  let hasAccepted = false;
  const noteAccepted = (): boolean => (hasAccepted = true);
  server.on('connection', noteAccepted);
  await nextTurn();
  for (let longTurns = 0; longTurns < MAX_LONG_TURNS && performance.now() < deadlineMs;) {
    const startedMs = performance.now();
    hasAccepted = false;
    await nextTurn();
    if (hasAccepted) continue;
    if (performance.now() - startedMs < SHORT_TURN_MS) break;
    longTurns++;
  }
  server.off('connection', noteAccepted);
}
