import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';
import type { Workspace } from '../support/workspace.js';

const DELAY_MS = 1;

/** Gives a URL that leads to the same server, with a millisecond added on the way there, as to another zone. */
export async function behindSlowLink(workspace: Workspace, url: string): Promise<string> {
  const { hostname, port } = new URL(url);
  const link = createServer({ noDelay: true }, (client) => {
    const server = connect({ host: hostname, port: Number(port), noDelay: true });
    client.on('data', (bytes) => setTimeout(() => server.write(bytes), DELAY_MS));
    client.on('error', () => {}).on('close', () => setTimeout(() => server.destroy(), DELAY_MS));
    server.on('error', () => client.destroy()).pipe(client);
  });
  await once(link.listen(0, '127.0.0.1'), 'listening');
  workspace.defer(() => link.close());
  return Object.assign(new URL(url), { port: (link.address() as AddressInfo).port }).href;
}
