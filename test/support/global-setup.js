import { execFileSync, fork } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { join } from 'node:path';
import { bundleService } from './bundle.js';
import { makeProviderKeys } from './provider-keys.cjs';
import { dumpSchema } from './schema.js';
import { offerSharedShop } from './shared-shop-server.js';

/** Builds the service if needed, and fills in whichever of TEST_REDIS_URL and TEST_DATABASE_URL is not set. */
export default async function prepareRun({ rootDir }) {
  // Under jest's NODE_ENV, the pages would be built with React's slow development code, and stay so in `dist`.
  const env = { ...process.env, NODE_ENV: undefined };
  execFileSync(process.execPath, [join(rootDir, 'scripts/ready.js')], { stdio: 'inherit', env });
  if (!process.env.TEST_REDIS_URL || !process.env.TEST_DATABASE_URL) await startSharedServers(rootDir);
  process.env.TEST_RUN = `run${randomBytes(4).toString('hex')}`;
  process.env.TEST_SCHEMA = await dumpSchema();
  const bundle = await bundleService(process.env.TEST_SCHEMA);
  process.env.TEST_SERVICE_BUNDLE = join(bundle, 'main.cjs');
  process.env.TEST_OPENAPI = join(bundle, 'openapi.json');
  process.env.TEST_PROVIDER_KEYS = JSON.stringify(makeProviderKeys());
  globalThis.sharedShop = await offerSharedShop();
  process.env.TEST_SHARED_SHOP = globalThis.sharedShop.url;
}

async function startSharedServers(rootDir) {
  const servers = fork(join(rootDir, 'test/support/shared-servers.ts'), { execArgv: ['--import=tsx'], cwd: rootDir });
  const exited = once(servers, 'exit');
  const [urls] = await Promise.race([once(servers, 'message'), exited.then(() => [])]);
  if (!urls) throw new Error('Redis and MySQL did not start');

  const filledIn = Object.keys(urls).filter((name) => !process.env[name]);
  Object.assign(process.env, urls);
  globalThis.stopSharedServers = async () => {
    for (const name of filledIn) delete process.env[name];
    servers.kill();
    await exited;
  };
}
