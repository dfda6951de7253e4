import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export interface Received {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
  body: string;
  atMs: number;
}

type Handler = (response: ServerResponse, request: Received) => unknown;

const opened: LocalServer[] = [];
afterAll(() => opened.forEach((server) => server.close()));

/** A test's own server on loopback, which keeps what it receives. It stands in for a shop, a key server or a proxy. */
export class LocalServer {
  readonly received: Received[] = [];
  url = '';
  private readonly server = createServer(async (incoming, response) => {
    const { method = '', url = '', headers } = incoming;
    const body = await text(incoming).catch(() => undefined);
    if (body === undefined) return;
    const request = { method, url, headers, body, atMs: Date.now() };
    this.received.push(request);
    await this.handle(response, request);
  });

  private constructor(public handle: Handler) {}

  static async start(handle: Handler = (response) => response.end()): Promise<LocalServer> {
    const local = new LocalServer(handle);
    await once(local.server.listen(0, '127.0.0.1'), 'listening');
    local.url = `http://127.0.0.1:${(local.server.address() as AddressInfo).port}`;
    opened.push(local);
    return local;
  }

  close(): void {
    this.server.close();
    this.server.closeAllConnections();
  }
}

export function answering(status: number, headers: Record<string, string> = {}): Handler {
  return (response) => response.writeHead(status, headers).end();
}

/** Down, but still holding its port, which another process might otherwise be given. */
export const down: Handler = (response) => response.destroy();

export const silent: Handler = () => {};
