import { randomInt } from 'node:crypto';
import { createServer } from 'node:net';

// Below the ports that outgoing connections take, even with the 10,000 that Redis Cluster adds for its bus.
const FIRST_PORT = 12_000;
const LAST_PORT = 21_999;
const ATTEMPTS = 100;

export async function findFreePort(preferred?: number): Promise<number> {
  if (preferred !== undefined && (await isFree(preferred))) return preferred;
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const port = randomInt(FIRST_PORT, LAST_PORT + 1);
    if (await isFree(port)) return port;
  }
  throw new Error(`Found no free port on 127.0.0.1 from ${FIRST_PORT} to ${LAST_PORT}`);
}

function isFree(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const probe = createServer().once('error', () => resolve(false));
    probe.listen({ port, host: '127.0.0.1', exclusive: true }, () => probe.close(() => resolve(true)));
  });
}
