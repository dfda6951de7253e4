import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { finished } from 'node:stream/promises';

interface Link {
  client: Socket;
  server: Socket;
}

/** A TCP proxy in front of one of the test's own servers. */
export class Relay {
  private readonly links = new Set<Link>();
  private state: 'open' | 'cut' | 'silent' = 'open';
  private readonly listener = createServer((client) => this.accept(client));

  private constructor(private target: URL) {}

  static async to(url: string): Promise<Relay> {
    const relay = new Relay(new URL(url));
    await once(relay.listener.listen(0, '127.0.0.1'), 'listening');
    return relay;
  }

  /** The server's URL, by way of this relay. */
  get url(): string {
    const url = new URL(this.target);
    url.port = String((this.listener.address() as AddressInfo).port);
    return url.href;
  }

  /** Breaks every connection, and refuses new ones. */
  cut(): void {
    this.state = 'cut';
    for (const { client } of this.links) client.destroy();
  }

  /** Keeps the connections, and passes nothing on. */
  silence(): void {
    this.state = 'silent';
  }

  mend(): void {
    if (this.state === 'silent') this.cut();
    this.state = 'open';
  }

  /** Moves the open connections to another Redis, between one reply and the next command. Their clients notice nothing. */
  async moveTo(url: string): Promise<void> {
    this.target = new URL(url);
    const { username, password } = this.target;
    const moves = [...this.links].map(async (link) => {
      const server = this.dial();
      server.write(`AUTH ${username} ${password}\r\n`);
      await once(server, 'data');
      const old = link.server;
      link.server = server.pause();
      this.attach(link);
      // A client matches replies to commands by their order, so those that the old server owes go first.
      await finished(old.removeAllListeners('close').end()).catch(() => {});
      server.resume();
    });
    await Promise.all(moves);
  }

  close(): void {
    this.cut();
    this.listener.close();
  }

  private accept(client: Socket): void {
    if (this.state === 'cut') return void client.destroy();
    const link = { client, server: this.dial() };
    this.links.add(link);
    client.setNoDelay().on('error', () => {});
    client.on('data', (data) => this.state === 'open' && link.server.write(data));
    client.on('close', () => {
      this.links.delete(link);
      link.server.destroy();
    });
    this.attach(link);
  }

  private dial(): Socket {
    return connect({ port: Number(this.target.port), host: this.target.hostname, noDelay: true }).on('error', () => {});
  }

  private attach({ client, server }: Link): void {
    server.on('data', (data) => this.state === 'open' && client.write(data)).on('close', () => client.destroy());
  }
}
