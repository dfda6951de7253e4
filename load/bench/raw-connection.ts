import { once } from 'node:events';
import { request } from 'node:http';
import { connect, type Socket } from 'node:net';
import { SKU } from '../support/admin.js';
import type { Buyer } from '../support/buyers.js';

export interface TimedReply {
  /** 0 if none came. */
  status: number;
  ms: number;
}

const REPLY_TIMEOUT_MS = 30_000;

/** One TCP connection that, unlike those of an HTTP client's pool, is never replaced behind our back. */
export class RawConnection {
  private constructor(private readonly socket: Socket) {}

  static async open(url: string): Promise<RawConnection> {
    const { hostname, port } = new URL(url);
    // A reset shows as a missing reply.
    const socket = connect({ host: hostname, port: Number(port), noDelay: true }).on('error', () => {});
    await once(socket, 'connect');
    return new RawConnection(socket);
  }

  send(method: string, path: string, headers: Record<string, string> = {}, body?: object): Promise<TimedReply> {
    const startedAt = performance.now();
    return new Promise((resolve) => {
      const settle = (status = 0): void => resolve({ status, ms: performance.now() - startedAt });
      if (this.socket.destroyed) return settle();
      request({
        method,
        path,
        headers: { ...headers, connection: 'keep-alive', ...(body && { 'content-type': 'application/json' }) },
        createConnection: () => this.socket,
        timeout: REPLY_TIMEOUT_MS,
      })
        .on('response', (reply) => reply.resume().on('close', () => setImmediate(settle, reply.statusCode)))
        .on('timeout', () => this.close())
        .on('error', () => settle())
        .end(body && JSON.stringify(body));
    });
  }

  buy(saleId: string, { id, token }: Buyer): Promise<TimedReply> {
    const headers = { authorization: `Bearer ${token}`, 'idempotency-key': `key-${id}` };
    return this.send('POST', `/v1/sales/${saleId}/orders`, headers, { sku: SKU });
  }

  /** Writes the text and then nothing more. Gives up after the limit. */
  async secondsUntilDropped(text: string, limitSeconds: number): Promise<number> {
    const startedAt = performance.now();
    const timer = setTimeout(() => this.close(), limitSeconds * 1000);
    this.socket.resume().write(text);
    await new Promise((resolve) => this.socket.once('close', resolve));
    clearTimeout(timer);
    return (performance.now() - startedAt) / 1000;
  }

  close(): void {
    this.socket.destroy();
  }
}
