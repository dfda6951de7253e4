import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

/** A fixed address before servers of this machine, as a hosted service has. */
export class TcpProxy {
  /** The port to which new connections go. */
  target = 0;
  private state: 'open' | 'silent' | 'refusing' = 'open';
  private readonly sockets = new Set<Socket>();
  private readonly server = createServer({ noDelay: true }, (client) => {
    if (this.state === 'refusing') client.destroy();
    else this.serve(this.track(client));
  });

  get port(): number {
    return (this.server.address() as AddressInfo).port;
  }

  /** `url` with this proxy's port. */
  before(url: string): string {
    return Object.assign(new URL(url), { port: this.port }).href;
  }

  async start(target: number): Promise<void> {
    this.target = target;
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
  }

  /** Nothing passes and nothing breaks, as when packets are dropped. What was sent arrives after `reopen`. */
  silence(): void {
    this.state = 'silent';
    for (const socket of this.sockets) socket.cork();
  }

  /** Breaks every connection, and each new one. */
  refuse(): void {
    this.state = 'refusing';
    for (const socket of this.sockets) socket.destroy();
  }

  reopen(): void {
    this.state = 'open';
    for (const socket of this.sockets) socket.uncork();
  }

  close(): void {
    this.refuse();
    this.server.close();
  }

  protected serve(client: Socket): void {
    const server = this.dial();
    client.on('close', () => server.destroy()).pipe(server);
    server.on('close', () => client.destroySoon()).pipe(client);
  }

  protected dial(): Socket {
    return this.track(connect({ port: this.target, host: '127.0.0.1', noDelay: true }));
  }

  private track(socket: Socket): Socket {
    this.sockets.add(socket);
    if (this.state === 'silent') socket.cork();
    return socket.on('error', () => {}).on('close', () => this.sockets.delete(socket));
  }
}
