import { once } from 'node:events';
import { createServer } from 'node:net';
import { findFreePort } from './free-port.js';

it('gives a server its last port again, unless that is taken', async () => {
  const port = await findFreePort();
  expect(await findFreePort(port)).toBe(port);

  const holder = createServer().listen(port, '127.0.0.1');
  await once(holder, 'listening');
  const other = await findFreePort(port).finally(() => holder.close());
  expect(other).not.toBe(port);
  expect(other).toBeGreaterThanOrEqual(12_000);
  expect(other).toBeLessThan(22_000);
});
