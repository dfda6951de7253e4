import { Agent, request as httpRequest } from 'node:http';
import { checkConformance } from './conformance.js';
import { bodyOf, type Reply } from './reply.js';

export interface RequestOptions {
  /** The instance to ask. By default, the shop's first one that is running and serves the API. */
  on?: { url: string };
  /** Sent as `Idempotency-Key`. */
  key?: string;
  /** In lower case. */
  headers?: Record<string, string>;
}

// Shorter than the service's idle timeout, so that no request is sent on a connection that is being closed.
const agent = new Agent({ keepAlive: true, timeout: 2000 });

/** Speaks to the service as one caller. A string or a Buffer is sent as it is, and any other body as JSON. */
export class Client {
  constructor(
    private readonly defaultUrl: () => string,
    private readonly token?: string,
  ) {}

  get(path: string, options?: RequestOptions) {
    return this.send('GET', path, undefined, options);
  }

  post(path: string, body?: unknown, options?: RequestOptions) {
    return this.send('POST', path, body, options);
  }

  put(path: string, body?: unknown, options?: RequestOptions) {
    return this.send('PUT', path, body, options);
  }

  patch(path: string, body?: unknown, options?: RequestOptions) {
    return this.send('PATCH', path, body, options);
  }

  delete(path: string, options?: RequestOptions) {
    return this.send('DELETE', path, undefined, options);
  }

  /** Every entry of a list, by following its cursors. */
  async list(path: string, options?: RequestOptions, from = ''): Promise<any[]> {
    const entries = [];
    for (let cursor: string | null = from; cursor !== null;) {
      const next = cursor && `${path.includes('?') ? '&' : '?'}cursor=${encodeURIComponent(cursor)}`;
      const page: any = await bodyOf(this.get(path + next, options));
      entries.push(...page.data);
      cursor = page.data.length === 0 ? null : page.nextCursor;
    }
    return entries;
  }

  async send(method: string, path: string, body?: unknown, options: RequestOptions = {}): Promise<Reply> {
    const payload = typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body);
    const headers = {
      ...(payload !== undefined && { 'content-type': 'application/json' }),
      ...(this.token !== undefined && { authorization: `Bearer ${this.token}` }),
      ...(options.key !== undefined && { 'idempotency-key': options.key }),
      ...options.headers,
    };
    const reply = await new Promise<Reply>((resolve, reject) => {
      const baseUrl = options.on?.url ?? this.defaultUrl();
      const request = httpRequest(baseUrl, { method, path, headers, agent }, (response) => {
        const chunks: Buffer[] = [];
        response.on('data', (chunk) => chunks.push(chunk));
        response.on('error', reject);
        response.on('end', () => {
          const bytes = Buffer.concat(chunks);
          const { statusCode, headers } = response;
          resolve({ baseUrl, method, path, status: statusCode!, headers, bytes, body: bytes.toString() });
        });
      });
      request.on('error', reject).end(payload);
    });
    if (reply.body !== '' && /json/.test(reply.headers['content-type'] ?? '')) reply.body = JSON.parse(reply.body);
    await checkConformance(reply);
    return reply;
  }
}

/** Runs `count` actions at once. */
export function times<T>(count: number, action: (index: number) => Promise<T>): Promise<T[]> {
  return Promise.all(Array.from({ length: count }, (_, index) => action(index)));
}
