import { join } from 'node:path';
import { writePrivateFile } from './private-files.js';
import { findPrograms } from './programs.js';
import { type Address, type Server, type ServerOptions, startServer } from './server.js';

export async function startRedis(options: ServerOptions): Promise<Server> {
  const { 'redis-server': program } = await findPrograms(['redis-server']);
  return startServer(
    {
      program,
      prepare: writeConfig,
      readyLine: /Ready to accept connections|Sentinel ID is/,
      url: ({ port, password }) => `redis://:${encodeURIComponent(password)}@127.0.0.1:${port}`,
    },
    options,
  );
}

/** A file, because a command line would show the password to every user. The data goes to the working folder. */
function writeConfig({ dir, port, password }: Address): string[] {
  const path = join(dir, 'redis.conf');
  const lines = [
    'bind 127.0.0.1',
    `port ${port}`,
    `requirepass ${JSON.stringify(password)}`,
    `masterauth ${JSON.stringify(password)}`,
    'appendonly yes',
    'appendfsync always',
    'auto-aof-rewrite-min-size 512mb',
    'save ""',
    'maxmemory-policy noeviction',
    // Otherwise a stop is refused while a replica writes its first log.
    'shutdown-on-sigterm now force',
  ];
  writePrivateFile(path, `${lines.join('\n')}\n`);
  return [path];
}
