import { execFileSync, fork } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { bundleService } from './bundle.js';

/** Builds the service if needed, and fills in whichever of TEST_REDIS_URL and TEST_DATABASE_URL is not set. */
export default async function startSharedServers({ rootDir }) {
  execFileSync(process.execPath, [join(rootDir, 'scripts/ready.js')], { stdio: 'inherit' });
  const servers = fork(join(rootDir, 'test/support/shared-servers.ts'), { execArgv: ['--import=tsx'], cwd: rootDir });
  const exited = new Promise((resolve) => servers.once('exit', resolve));
  const started = Promise.race([new Promise((resolve) => servers.once('message', resolve)), exited.then(() => {})]);
  const [urls, bundle] = await Promise.all([started, bundleService(rootDir)]);
  process.env.TEST_SERVICE_BUNDLE = bundle;
  if (!urls) throw new Error('Redis and MySQL did not start');

  const filledIn = Object.keys(urls).filter((name) => !process.env[name]);
  Object.assign(process.env, urls);
  globalThis.stopSharedServers = async () => {
    for (const name of filledIn) delete process.env[name];
    rmSync(bundle);
    servers.kill();
    await exited;
  };
}
