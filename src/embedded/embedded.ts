import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Settings } from '../config/settings.js';
import { tryLock } from './folder-lock.js';
import { startMysql } from './mysql-server.js';
import type { ProgramName, Say } from './program-catalog.js';
import { findPrograms } from './programs.js';
import { startRedis } from './redis-server.js';
import { embedsAnything, generateMissingSecrets, readStoredEnvironment, type Variables } from './secrets.js';
import { findRunningUrl, logPath, type Server, type ServerOptions } from './server.js';

export interface Attachment {
  /** Variables to add to the environment. */
  environment: Variables;
  /** Stops the servers that this call started. Safe to repeat. */
  stop: () => Promise<void>;
}

export interface Embedded extends Attachment {
  /** Resolves if a server ends before `stop` is called. */
  failed: Promise<Error>;
}

interface Part {
  title: string;
  variable: string;
  program: ProgramName;
  dir: string;
  start: (options: ServerOptions) => Promise<Server>;
}

/** Runs whichever of Redis and MySQL the settings name no URL for. One process at a time owns a data folder. */
export async function startEmbedded(settings: Settings, say: Say): Promise<Embedded> {
  if (!embedsAnything(settings)) return { environment: {}, failed: new Promise(() => {}), stop: async () => {} };
  for (let attempt = 1; ; attempt++) {
    const lock = await tryLock(lockDir(settings), 'serve');
    if (lock.kind === 'taken') return startParts(settings, say, lock.release);
    const { pid, purpose } = lock.holder;
    if (purpose === 'serve') {
      throw new Error(
        `Another flashsale (process ${pid}) is already serving from ${settings.dataDir}. Stop it, or set another DATA_DIR.`,
      );
    }
    if (attempt === 1) say(`Waiting for process ${pid}, which is inspecting ${settings.dataDir}`);
  }
}

/** For short commands: uses the servers of a running service, or runs them until `stop`. */
export async function attachEmbedded(settings: Settings, say: Say): Promise<Attachment> {
  if (!embedsAnything(settings)) return { environment: {}, stop: async () => {} };
  const parts = missingParts(settings);
  const unmade = parts.find(({ dir }) => !existsSync(dir));
  if (unmade) {
    throw new Error(
      `${unmade.variable} is not set, and ${settings.dataDir} holds no embedded ${unmade.title}. ` +
        'Set it or DATA_DIR, or run "flashsale serve" first.',
    );
  }
  for (let attempt = 1; ; attempt++) {
    const lock = await tryLock(lockDir(settings), 'inspect');
    if (lock.kind === 'taken') return startParts(settings, say, lock.release);
    const urls = parts.flatMap(({ variable, dir }) => {
      const url = findRunningUrl(dir);
      return url ? [[variable, url] as const] : [];
    });
    // Another short command would stop the servers under us.
    if (lock.holder.purpose === 'serve' && urls.length === parts.length) {
      const environment = {
        ...readStoredEnvironment(settings),
        ...keptDefaults(settings),
        ...Object.fromEntries(urls),
      };
      return { environment, stop: async () => {} };
    }
    if (attempt === 1) say(`Waiting for process ${lock.holder.pid}, which is using ${settings.dataDir}`);
  }
}

/** The default of `ORDER_ACK` depends on whether the user gave a `REDIS_URL`, so ours must not change it. */
function keptDefaults({ redis, orderAck }: Settings): Variables {
  return redis ? {} : { ORDER_ACK: orderAck };
}

function lockDir(settings: Settings): string {
  return join(settings.dataDir, 'lock');
}

function missingParts({ redis, databaseUrl, dataDir }: Settings): Part[] {
  const parts: Part[] = [];
  if (!redis) {
    const dir = join(dataDir, 'redis');
    parts.push({ title: 'Redis', variable: 'REDIS_URL', program: 'redis-server', dir, start: startRedis });
  }
  if (!databaseUrl) {
    const dir = join(dataDir, 'mysql');
    parts.push({ title: 'MySQL', variable: 'DATABASE_URL', program: 'mysqld', dir, start: startMysql });
  }
  return parts;
}

async function startParts(settings: Settings, say: Say, releaseLock: () => void): Promise<Embedded> {
  const parts = missingParts(settings);
  const servers: Server[] = [];
  let isStopping = false;
  const stop = async (): Promise<void> => {
    isStopping = true;
    await Promise.all(servers.map((server) => server.stop()));
    releaseLock();
  };
  let reportFailure: (error: Error) => void;
  const failed = new Promise<Error>((resolve) => (reportFailure = resolve));

  try {
    const environment = { ...generateMissingSecrets(settings), ...keptDefaults(settings) };
    await findPrograms(
      parts.map(({ program }) => program),
      say,
    );
    say(`Starting a private ${parts.map(({ title }) => title).join(' and ')} in ${settings.dataDir}`);
    for (const { title, variable, dir, start } of parts) {
      const server = await start({ dir });
      servers.push(server);
      environment[variable] = server.url;
      void server.exited.then((how) => {
        if (!isStopping) reportFailure(new Error(`The embedded ${title} ended (${how}). See ${logPath(dir)}`));
      });
    }
    return { environment, failed, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
