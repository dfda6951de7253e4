import assert from 'node:assert/strict';
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { isExecutable, isRoot, locate, run } from '../../src/embedded/commands.js';
import { findFreePort } from '../../src/embedded/free-port.js';
import { until } from './until.js';

const SHIPPED = join(import.meta.dirname, '../../ops/nginx.conf');
const CACHE_DIR = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'flashsale');

/** What nginx says in place of an instance. */
export const NO_INSTANCE_ANSWERED = /^No instance answered/;

/** nginx with ops/nginx.conf, in which only the addresses are changed. */
export class Nginx {
  url = '';
  private dir?: string;
  private child?: ChildProcess;
  private exited?: Promise<unknown>;

  async start(upstreams: { url: string; adminUrl?: string }[]): Promise<this> {
    const program = await findNginx();
    const port = await findFreePort();
    const hostOf = (nth: number, isAdmin: boolean): string => {
      const { url, adminUrl = url } = upstreams[nth % upstreams.length]!;
      return new URL(isAdmin ? adminUrl : url).host;
    };
    const config = readFileSync(SHIPPED, 'utf8')
      .replace(/server 127\.0\.0\.1:3([01])0(\d)/g, (_line, kind, nth) => `server ${hostOf(nth, kind === '1')}`)
      .replace('listen 80 ', `listen 127.0.0.1:${port} `);

    this.dir = mkdtempSync(join(tmpdir(), 'flashsale-nginx-'));
    // Under root, the workers run as nobody.
    chmodSync(this.dir, 0o755);
    writeFileSync(join(this.dir, 'nginx.conf'), config);
    const args = ['-p', this.dir, '-c', 'nginx.conf', '-g', 'daemon off;'];
    this.child = spawn(program, args, { stdio: ['ignore', 'ignore', 'inherit'] });
    this.exited = once(this.child, 'exit');
    await until(async () => {
      assert.equal(this.child!.exitCode, null, 'nginx has exited');
      const socket = connect(port, '127.0.0.1');
      return once(socket, 'connect').finally(() => socket.destroy());
    });
    this.url = `http://127.0.0.1:${port}`;
    return this;
  }

  get errorLog(): string {
    return readFileSync(join(this.dir!, 'error.log'), 'utf8');
  }

  async stop(): Promise<void> {
    this.child?.kill();
    await this.exited;
    if (this.dir) rmSync(this.dir, { recursive: true, force: true });
  }
}

async function findNginx(): Promise<string> {
  const cached = join(CACHE_DIR, 'nginx');
  const found = [...locate('nginx'), cached].find(isExecutable);
  if (!found) await unpackNginx(cached);
  return found ?? cached;
}

/** Takes the program out of the system's package, since installing that would start a web server on port 80. */
export async function unpackNginx(target: string): Promise<void> {
  assert.ok(
    locate('apt-get').length > 0,
    'Found no nginx for the proxy tests. Install it, as with `brew install nginx`.',
  );
  process.stderr.write(`Fetching nginx with apt into ${target}, for the proxy tests. This happens once.\n`);
  mkdirSync(CACHE_DIR, { recursive: true });
  const dir = mkdtempSync(join(CACHE_DIR, 'unfinished-'));
  try {
    if (isRoot()) await run('apt-get', ['update', '--quiet']);
    await run('sh', ['-c', 'cd "$0" && apt-get download nginx && dpkg-deb --extract nginx_*.deb .', dir]);
    renameSync(join(dir, 'usr/sbin/nginx'), target);
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}
