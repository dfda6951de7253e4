import type { ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { Problem } from './problem.js';

// Closing while the client still sends would reset the connection, and the reply could be lost with it.
const LINGER_MS = 2000;

const HEADERS_TOO_LARGE = new Problem('too_large', 'The headers are too large.');
const NOT_HTTP = Problem.invalidField('request', 'is not well-formed HTTP', 'malformed');

/** Node reports the error again for each further chunk. */
const refused = new WeakSet<Socket>();

/** Answers what Node's parser gave up on, also on a connection that has served other requests. */
export function answerMalformed(error: NodeJS.ErrnoException, socket: Socket): void {
  if (!error.code?.startsWith('HPE_')) return void socket.destroy();
  if (refused.has(socket)) return;
  refused.add(socket);
  refuseInTurn(socket, error.code === 'HPE_HEADER_OVERFLOW' ? HEADERS_TOO_LARGE : NOT_HTTP);
}

function refuseInTurn(socket: Socket, problem: Problem): void {
  const { _httpMessage: running } = socket as { _httpMessage?: ServerResponse | null };
  // The client would take the refusal for the reply to an earlier request.
  if (running?.req.complete) return void running.once('close', () => setImmediate(refuseInTurn, socket, problem));
  if (!socket.writable || running?.headersSent) return void socket.destroy();

  const { status, headers, body } = problem;
  const head = Object.entries({ ...headers, 'content-length': body.length, connection: 'close' })
    .map(([name, value]) => `${name}: ${value}\r\n`)
    .join('');
  socket.end(`HTTP/1.1 ${status} Refused\r\n${head}\r\n${body}`);
  setTimeout(() => socket.destroy(), LINGER_MS).unref();
}
