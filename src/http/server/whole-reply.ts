import { type ServerResponse, STATUS_CODES, validateHeaderValue } from 'node:http';
import type { FastifyReply } from 'fastify';
import { REQUEST_ID } from './request-id.js';

// Longer than the 60 s after which common load balancers drop an idle connection, so that they close it first.
export const IDLE_TIMEOUT_MS = 65_000;

/** Node keeps a head as text in `_header`, and sends that in one write if `end` is given no body. */
type Response = ServerResponse & { _header: string };

let unsent: Response[] = [];
let dateSecond = 0;
let lastLines = '';

/**
 * The status and headers that many replies share, as text. Fastify and Node would check and join them anew for each,
 * which is a fifth of a refusal's cost.
 */
export class ReplyHead {
  private readonly text: string;

  constructor(
    private readonly status: number,
    private readonly headers: Record<string, string>,
  ) {
    this.text = `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${linesOf(headers)}`;
  }

  /** Text goes out at the end of this tick, with all the others. Anything unusual is left to Fastify. `location` is of our own making. */
  send(reply: FastifyReply, body: string | Buffer, location?: string): void {
    const response = reply.raw as Response;
    if (response.headersSent) return;
    const further = reply.getHeaders();
    const { method, httpVersion } = response.req;
    const isUsual = response.shouldKeepAlive && method !== 'HEAD' && httpVersion === '1.1';
    if (!isUsual || typeof body !== 'string' || 'connection' in further || 'content-length' in further) {
      return void reply
        .code(this.status)
        .headers({ ...this.headers, ...(location && { location }) })
        .send(body);
    }

    const length = Buffer.byteLength(body);
    // The head is written as Latin-1, a byte for each character.
    const bytes = length === body.length ? body : Buffer.from(body).toString('latin1');
    const own = `${location ? `location: ${location}\r\n` : ''}content-length: ${length}\r\n${REQUEST_ID}: ${reply.request.id}\r\n`;
    response.statusCode = this.status;
    response._header = this.text + linesOf(further, this.headers) + own + closingLines() + bytes;
    if (unsent.push(response) === 1) process.nextTick(sendAll);
  }
}

/** Each write empties the processor's caches. Back to back, they do so to nobody's cost. */
function sendAll(): void {
  const responses = unsent;
  unsent = [];
  for (const response of responses) response.end();
}

function linesOf(headers: Record<string, unknown>, but?: object): string {
  let lines = '';
  for (const name in headers) {
    if (but && name in but) continue;
    const value = String(headers[name]);
    validateHeaderValue(name, value);
    lines += `${name}: ${value}\r\n`;
  }
  return lines;
}

function closingLines(): string {
  const second = Math.floor(Date.now() / 1000);
  if (second !== dateSecond) {
    const date = new Date((dateSecond = second) * 1000).toUTCString();
    lastLines = `Date: ${date}\r\nConnection: keep-alive\r\nKeep-Alive: timeout=${IDLE_TIMEOUT_MS / 1000}\r\n\r\n`;
  }
  return lastLines;
}
