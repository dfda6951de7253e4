import { once } from 'node:events';
import { createServer } from 'node:net';
import type { Settings } from '../config/settings.js';
import { danger, type Finding, ok, warning } from './check.js';

export async function checkAddress({ host, port }: Settings): Promise<Finding> {
  const server = createServer((socket) => socket.destroy());
  try {
    await once(server.listen(port, host), 'listening');
    return ok('listen_address', `The service can listen on ${host}, port ${port}.`);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code !== 'EADDRINUSE')
      return danger('listen_address', `The service cannot listen: ${message}.`, 'Change HOST or PORT.');
    return warning(
      'listen_address',
      `Port ${port} is taken.`,
      'Unless it is this service that runs there, change PORT.',
    );
  } finally {
    server.close();
  }
}
