import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { locate } from '../../src/embedded/commands.js';
import { findFreePort } from '../../src/embedded/free-port.js';
import { type HttpServer, PROJECT_DIR, type Variables } from '../support/processes.js';
import { until } from '../support/until.js';
import type { Workspace } from '../support/workspace.js';

/** The sale for which nginx gives its fixed reply. */
export const FIXED_REPLY_SALE = 'fixed-reply';

const LUA_MODULE = '/usr/lib/nginx/modules/ngx_http_lua_module.so';

/** Starts load/baselines/nginx. */
export async function startNginx(workspace: Workspace, env: Variables): Promise<HttpServer> {
  const [program] = locate('nginx');
  if (!program || !existsSync(LUA_MODULE)) {
    throw new Error('It needs nginx with Lua: sudo apt-get install libnginx-mod-http-lua lua-nginx-redis lua-cjson');
  }
  const dir = mkdtempSync(join(workspace.dir, 'nginx-'));
  const address = `127.0.0.1:${await findFreePort()}`;
  cpSync(join(PROJECT_DIR, 'load/baselines/nginx'), dir, { recursive: true });
  writeFileSync(join(dir, 'listen.conf'), `listen ${address} backlog=4096;`);

  const args = ['-e', 'stderr', '-p', dir, '-c', 'nginx.conf'];
  const child = spawn(program, args, { env, stdio: ['ignore', 'ignore', 'inherit'] });
  const closed = once(child, 'close');
  workspace.defer(() => child.kill() && closed);
  const url = `http://${address}`;
  await until('nginx is ready', async () => {
    if (child.exitCode !== null) throw new Error(`nginx ended with status ${child.exitCode}`);
    return fetch(`${url}/readyz`).then(Boolean, () => false);
  });
  return { url, pid: child.pid ?? NaN };
}
