import { join } from 'node:path';
import type { Settings } from '../config/settings.js';
import { randomSecret, readJsonFile, writePrivateFile } from './private-files.js';

export type Variables = Record<string, string>;

export function embedsAnything(settings: Settings): boolean {
  return !settings.redis || !settings.databaseUrl;
}

/** The secrets that an earlier start generated, less those that the settings give. Starts and writes nothing. */
export function readStoredEnvironment(settings: Settings): Variables {
  const missing = missingSecrets(settings);
  if (missing.length === 0) return {};
  const stored = readJsonFile<Variables>(secretsPath(settings)) ?? {};
  return Object.fromEntries(Object.entries(stored).filter(([name]) => missing.includes(name)));
}

/** The caller must hold the lock of the data folder. */
export function generateMissingSecrets(settings: Settings): Variables {
  const stored = readJsonFile<Variables>(secretsPath(settings)) ?? {};
  const absent = missingSecrets(settings).filter((name) => !stored[name]);
  for (const name of absent) stored[name] = randomSecret();
  if (absent.length > 0) writePrivateFile(secretsPath(settings), `${JSON.stringify(stored, null, 2)}\n`);
  return readStoredEnvironment(settings);
}

function missingSecrets(settings: Settings): string[] {
  if (!embedsAnything(settings)) return [];
  const { secret, publicKey, jwksUrl } = settings.jwt;
  return [...(settings.adminToken ? [] : ['ADMIN_TOKEN']), ...(secret || publicKey || jwksUrl ? [] : ['JWT_SECRET'])];
}

function secretsPath(settings: Settings): string {
  return join(settings.dataDir, 'secrets.json');
}
