import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { readEnvironment } from '../../src/config/environment.js';
import { required, Settings } from '../../src/config/settings.js';
import { attachEmbedded, readStoredEnvironment, startEmbedded } from '../../src/embedded/index.js';
import { Admin } from './admin.js';
import { Buyers } from './buyers.js';
import { startBaseline, startService, type Variables } from './processes.js';
import { Stores } from './stores.js';
import type { Workspace } from './workspace.js';

/** The deployment that a scenario runs against. */
export interface Target {
  workspace: Workspace;
  /** One for each instance. */
  urls: string[];
  admin: Admin;
  buyers: Buyers;
  /** Missing when only the service's URL is known. */
  stores?: Stores;
}

export function say(line: string): void {
  console.error(line);
}

export function newSecrets(): { ADMIN_TOKEN: string; JWT_SECRET: string } {
  return { ADMIN_TOKEN: randomBytes(24).toString('hex'), JWT_SECRET: randomBytes(24).toString('hex') };
}

/** Instances of the built product, on the servers that REDIS_URL and DATABASE_URL name or else on private ones. */
export async function startProduct(workspace: Workspace, instances: number, settings: Variables = {}): Promise<Target> {
  // A new database must not meet the keys that an earlier run left in a given Redis.
  const prefix = process.env.DATABASE_URL ? {} : { REDIS_PREFIX: `load-${randomBytes(4).toString('hex')}` };
  const env = await withServers(workspace, { ...process.env, ...prefix, ...settings });
  const servers = await Promise.all(Array.from({ length: instances }, () => startService(workspace, env)));
  return describe(
    workspace,
    servers.map(({ url }) => url),
    env,
  );
}

/** The server that is known to oversell. Its tables are its own, so it always gets private servers. */
export async function startControl(workspace: Workspace, instances: number): Promise<Target> {
  const env = await withServers(workspace, {});
  const urls: string[] = [];
  while (urls.length < instances) urls.push((await startBaseline(workspace, 'two-step', env)).url);
  return describe(workspace, urls, env);
}

/** A service that runs already. Its secrets come from the environment, or from DATA_DIR as for a local demo. */
export async function useRunning(workspace: Workspace, urls: string[]): Promise<Target> {
  const env = readEnvironment();
  const settings = new Settings(env);
  if (settings.adminToken || !readStoredEnvironment(settings).ADMIN_TOKEN) return describe(workspace, urls, env);
  const attachment = await attachEmbedded(settings, say);
  workspace.defer(attachment.stop);
  return describe(workspace, urls, { ...env, ...attachment.environment });
}

async function withServers(workspace: Workspace, given: Variables): Promise<Variables> {
  const env = {
    ...given,
    ...newSecrets(),
    JWT_PUBLIC_KEY: '',
    JWT_JWKS_URL: '',
    DATA_DIR: join(workspace.dir, 'data'),
  };
  const embedded = await startEmbedded(new Settings(env), say);
  workspace.defer(embedded.stop);
  return { ...env, ...embedded.environment };
}

async function describe(workspace: Workspace, urls: string[], env: Variables): Promise<Target> {
  const { adminToken, jwt, databaseUrl } = new Settings(env);
  return {
    workspace,
    urls,
    admin: new Admin(urls[0] ?? '', required(adminToken, 'ADMIN_TOKEN')),
    buyers: new Buyers({ ...jwt, secret: required(jwt.secret, 'JWT_SECRET') }),
    stores: env.REDIS_URL && databaseUrl ? await Stores.connect(workspace, env.REDIS_URL, databaseUrl) : undefined,
  };
}
