import { randomUUID } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { Problem } from '../problems/problem.js';
import type { RefusalLog } from '../problems/refusal-log.js';
import { REQUEST_ID, requestIdOf } from './request-id.js';

// Closing while the client still sends would reset the connection, and the reply could be lost with it.
const LINGER_MS = 2000;

const HEADERS_TOO_LARGE = new Problem('too_large', 'The headers are too large.');
const NOT_HTTP = Problem.invalidField('request', 'is not well-formed HTTP', 'malformed');

/** Node reports the error again for each further chunk. */
const refused = new WeakSet<Socket>();

/** Answers what Node's parser gave up on, also on a connection that has served other requests. */
export function answerMalformed(error: NodeJS.ErrnoException, socket: Socket, log: RefusalLog): void {
  if (!error.code?.startsWith('HPE_')) return void socket.destroy();
  if (refused.has(socket)) return;
  refused.add(socket);
  refuseInTurn(socket, error.code === 'HPE_HEADER_OVERFLOW' ? HEADERS_TOO_LARGE : NOT_HTTP, log);
}

function refuseInTurn(socket: Socket, problem: Problem, log: RefusalLog): void {
  const { _httpMessage: running } = socket as { _httpMessage?: ServerResponse | null };
  // The client would take the refusal for the reply to an earlier request.
  if (running?.req.complete) return void running.once('close', () => setImmediate(refuseInTurn, socket, problem, log));
  if (!socket.writable || running?.headersSent) return void socket.destroy();

  const id = running ? requestIdOf(running.req) : randomUUID();
  log.noteMalformed(problem, id);
  const { status, headers, body } = problem;
  const head = Object.entries({ ...headers, [REQUEST_ID]: id, 'content-length': body.length, connection: 'close' })
    .map(([name, value]) => `${name}: ${value}\r\n`)
    .join('');
  socket.end(`HTTP/1.1 ${status} Refused\r\n${head}\r\n${body}`);
  setTimeout(() => socket.destroy(), LINGER_MS).unref();
}
