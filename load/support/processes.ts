import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { transformFileSync } from '@swc/core';
import { until } from './until.js';
import type { Workspace } from './workspace.js';

export const PROJECT_DIR = join(import.meta.dirname, '../..');

export type Variables = Record<string, string | undefined>;

export interface HttpServer {
  url: string;
  pid: number;
}

const STOP_TIMEOUT_MS = 30_000;
const SHOWN_LOG_LINES = 10;

/** Starts the built product, by default that of this checkout. */
export function startService(
  workspace: Workspace,
  env: Variables,
  nodeArgs: string[] = [],
  projectDir = PROJECT_DIR,
): Promise<HttpServer> {
  return startHttpServer(workspace, [...nodeArgs, join(projectDir, 'dist/src/cli/main.js'), 'serve'], env);
}

/** Compiles load/baselines first, so that a baseline runs as plain JavaScript with no loader, as the product does. */
export function startBaseline(workspace: Workspace, name: string, env: Variables): Promise<HttpServer> {
  const [sourceDir, outDir] = [join(PROJECT_DIR, 'load/baselines'), join(workspace.dir, 'baselines')];
  if (mkdirSync(outDir, { recursive: true })) {
    symlinkSync(join(PROJECT_DIR, 'node_modules'), join(outDir, 'node_modules'));
    writeFileSync(join(outDir, 'package.json'), '{ "type": "module" }');
    for (const file of readdirSync(sourceDir).filter((each) => each.endsWith('.ts'))) {
      const { code } = transformFileSync(join(sourceDir, file), { configFile: join(PROJECT_DIR, '.swcrc') });
      writeFileSync(join(outDir, file.replace(/\.ts$/, '.js')), code);
    }
  }
  return startHttpServer(workspace, [join(outDir, `${name}.js`)], env);
}

async function startHttpServer(workspace: Workspace, args: string[], env: Variables): Promise<HttpServer> {
  const child = spawn(process.execPath, args, {
    // Away from any .env of the checkout.
    cwd: workspace.dir,
    env: { ...env, HOST: '127.0.0.1', PORT: '0', LOG_LEVEL: 'info' },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const closed = once(child, 'close');
  workspace.defer(async () => {
    child.kill('SIGTERM');
    const timer = setTimeout(() => child.kill('SIGKILL'), STOP_TIMEOUT_MS);
    await closed;
    clearTimeout(timer);
  });

  const url = await new Promise<string>((resolve, reject) => {
    let shownLines = 0;
    createInterface(child.stderr).on('line', (line) => {
      if (line.includes('"msg":"listening"')) resolve((JSON.parse(line) as { url: string }).url);
      else if (!/"level":(30|"info")/.test(line) && shownLines++ < SHOWN_LOG_LINES) console.error(`server: ${line}`);
    });
    closed.then(([code]) => reject(new Error(`${args.join(' ')} ended with status ${code}`)), reject);
  });
  await until(`${url} is ready`, async () => (await fetch(`${url}/readyz`)).ok);
  return { url, pid: child.pid ?? NaN };
}
