import { randomInt } from 'node:crypto';
import getPort, { clearLockedPorts } from 'get-port';

// Below the ports that outgoing connections take, even with the 10,000 that Redis Cluster adds for its bus.
const FIRST_PORT = 12_000;
const LAST_PORT = 21_999;
const CANDIDATES = 100;

export function findFreePort(preferred?: number): Promise<number> {
  // The library holds back a port that it gave out lately, which a server that restarts wants again.
  clearLockedPorts();
  const others = Array.from({ length: CANDIDATES }, () => randomInt(FIRST_PORT, LAST_PORT + 1));
  return getPort({ host: '127.0.0.1', exclusive: true, port: preferred ? [preferred, ...others] : others });
}
