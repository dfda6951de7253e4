import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { type AddressInfo, connect, type Socket } from 'node:net';
import { text } from 'node:stream/consumers';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { drain } from './drain.js';

const REQUEST = 'GET / HTTP/1.1\r\nHost: shop\r\n\r\n';

let server: Server;
let port: number;

beforeEach(async () => {
  server = createServer((_request, response) => response.end()).listen(0, '127.0.0.1');
  await once(server, 'listening');
  ({ port } = server.address() as AddressInfo);
});

const stall = (ms: number) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

async function usedConnection(): Promise<Socket> {
  const socket = connect(port, '127.0.0.1');
  socket.write(REQUEST);
  await once(socket, 'data');
  return socket.pause();
}

it('closes a connection that nobody uses', async () => {
  const heard = text(await usedConnection());

  await drain(server, 60_000);

  expect(await heard).toBe('');
});

it('answers a request that came while the process stalled, though all seemed quiet', async () => {
  const socket = await usedConnection();
  const drained = drain(server, 60_000);
  while (server.listening) await nextTurn();

  socket.write(REQUEST);
  stall(600);

  expect(await text(socket)).toMatch(/^HTTP\/1\.1 200.*connection: close/is);
  await drained;
});

it('answers on a connection that was made during a long turn', async () => {
  const heard = (async () => {
    await nextTurn();
    await nextTurn();
    const socket = connect(port, '127.0.0.1');
    socket.write(REQUEST);
    // The socket connects in the next tick.
    process.nextTick(stall, 20);
    return text(socket);
  })();
  const drained = drain(server, 60_000);

  expect(await heard).toMatch(/^HTTP\/1\.1 200/);
  await drained;
});
