import { connect, type Socket } from 'node:net';
import { until } from '../support/index.js';

const sockets: Socket[] = [];
afterEach(() => sockets.splice(0).forEach((socket) => socket.destroy()));

/** One connection, for what no HTTP client would send. */
export class Wire {
  heard = '';
  readonly socket: Socket;

  constructor({ url }: { url: string }) {
    this.socket = connect(Number(new URL(url).port), '127.0.0.1');
    sockets.push(this.socket);
    this.socket.on('data', (chunk) => (this.heard += chunk.toString())).on('error', () => {});
  }

  get statuses(): number[] {
    return Array.from(this.heard.matchAll(/HTTP\/1\.1 (\d+)/g), ([, status]) => Number(status));
  }

  async send(...parts: (string | Buffer)[]): Promise<this> {
    for (const part of parts) await new Promise((resolve) => this.socket.write(part, resolve));
    return this;
  }

  untilAnswered(count = 1): Promise<number[]> {
    return until(() => (this.statuses.length >= count || this.socket.destroyed ? this.statuses : null), 10_000);
  }
}
