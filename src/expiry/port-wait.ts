import { type AddressInfo, connect, type Socket } from 'node:net';

/** A payment that has waited this long may be given up by its sender. */
export const LONG_WAIT_MS = 2000;

const MAX_PROBES = 16;
const GIVE_UP_MS = 10_000;
const ANY_ADDRESS = ['0.0.0.0', '::'];
const HEALTH_CHECK = 'GET /healthz HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n';

/**
 * How long connections to one of this process's ports wait. They wait in the kernel, or in the primary of several
 * processes, where no process can see them. So it stands in that line itself, with a health check on a new
 * connection, which goes the way of a notification. Once that is answered, everyone who came before has been taken.
 */
export class PortWait {
  /** Why the last probe failed, unless a later one was answered. */
  failure?: Error;
  private takenUpToMs = performance.now();
  private longWaitEndedAtMs = -Infinity;
  private readonly probes = new Set<Socket>();

  constructor(private readonly address: AddressInfo) {}

  /** No connection has been waiting for longer. A process that was frozen finds that time here too. */
  get waitMs(): number {
    return performance.now() - this.takenUpToMs;
  }

  /** Zero during a long wait, and infinite if there has been none. */
  get sinceLongWaitMs(): number {
    return this.waitMs >= LONG_WAIT_MS ? 0 : performance.now() - this.longWaitEndedAtMs;
  }

  probe(): void {
    if (this.probes.size >= MAX_PROBES) return;
    const startedAtMs = performance.now();
    const { address, port } = this.address;
    const socket = connect({ host: ANY_ADDRESS.includes(address) ? '127.0.0.1' : address, port, timeout: GIVE_UP_MS });
    this.probes.add(socket);
    socket
      .once('data', () => {
        if (this.waitMs >= LONG_WAIT_MS) this.longWaitEndedAtMs = performance.now();
        this.takenUpToMs = Math.max(this.takenUpToMs, startedAtMs);
        this.failure = undefined;
      })
      .on('timeout', () => socket.destroy())
      .on('error', (error) => (this.failure = error))
      .on('close', () => this.probes.delete(socket))
      .write(HEALTH_CHECK);
  }

  close(): void {
    for (const socket of this.probes) socket.destroy();
  }
}
