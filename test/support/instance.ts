import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { Client } from './client.js';
import { type BuildChoice, isRelease, releaseBundle, releaseUrls } from './release.js';
import { until } from './until.js';
import { V8_FLAGS } from './v8-flags.cjs';

export type Env = Record<string, string | undefined>;

export interface CommandResult {
  code: number | null;
  stdout: string;
  stderr: string;
}

const BUNDLE = process.env.TEST_SERVICE_BUNDLE;
const DIST = join(import.meta.dirname, '../../dist/src/cli/main.js');
const START_TIMEOUT_MS = 180_000;
const STOP_TIMEOUT_MS = 30_000;
// With glibc, a start takes a fifth fewer page faults.
const HUGE_PAGES = { GLIBC_TUNABLES: 'glibc.malloc.hugetlb=1' };

/** One process of the built `flashsale` command. It inherits none of the developer's own settings. */
export class Command {
  stdout = '';
  stderr = '';
  readonly child: ChildProcess;
  readonly exited: Promise<CommandResult>;

  constructor(
    readonly args: string[],
    env: Env,
    cwd: string,
    build: BuildChoice = {},
  ) {
    const bundle = isRelease(build) ? releaseBundle(build) : BUNDLE;
    const main = bundle ? [...V8_FLAGS, bundle] : [DIST];
    const inherited = Object.entries(process.env).filter(([name]) =>
      /^(PATH$|HOME$|TMPDIR$|NODE_EXTRA_CA_CERTS$|XDG_|FLASHSALE_)/.test(name),
    );
    this.child = spawn(process.execPath, [...main, ...args], {
      cwd,
      env: { ...HUGE_PAGES, ...Object.fromEntries(inherited), ...env },
    });
    this.child.stdout!.setEncoding('utf8').on('data', (text) => (this.stdout += text));
    this.child.stderr!.setEncoding('utf8').on('data', (text) => (this.stderr += text));
    this.exited = once(this.child, 'close').then(([code]) => ({ code, stdout: this.stdout, stderr: this.stderr }));
  }

  get running(): boolean {
    return this.child.exitCode === null && this.child.signalCode === null;
  }

  /** Sends the signal and waits for the exit, with a `kill -9` if that takes too long. */
  async stop(signal: NodeJS.Signals): Promise<CommandResult> {
    this.child.kill(signal);
    const timer = setTimeout(() => this.child.kill('SIGKILL'), STOP_TIMEOUT_MS);
    return this.exited.finally(() => clearTimeout(timer));
  }
}

export interface InstanceOptions extends BuildChoice {
  role?: 'all' | 'api' | 'worker';
  /** Further arguments of `serve`. */
  args?: string[];
  /** Laid over the shop's settings. `undefined` unsets one. Keep `LOG_LEVEL` at `info` or lower. */
  env?: Env;
}

/** A `flashsale serve` that can be stopped, killed and started again. Each start has a new port unless `PORT` is set. */
export class Instance {
  url = '';
  private command!: Command;

  constructor(
    private readonly run: (args: string[], env?: Env) => Command,
    readonly options: InstanceOptions,
  ) {}

  /** If `ADMIN_PORT` is set. */
  get adminUrl(): string | undefined {
    return this.logs.find((line) => line.msg === 'listening')?.adminUrl;
  }

  get pid(): number {
    return this.command.child.pid!;
  }

  get running(): boolean {
    return this.command.running;
  }

  /** The JSON lines that it has logged since its latest start. */
  get logs(): any[] {
    const wholeLines = this.command.stderr.split('\n').slice(0, -1);
    return wholeLines.filter((line) => line.startsWith('{"')).map((line) => JSON.parse(line));
  }

  /** Returns once it is ready, or with `ready: false` once it listens. */
  async start({ ready = true } = {}): Promise<this> {
    const { role, args = [], env } = this.options;
    this.url = '';
    this.command = this.run(['serve', ...(role ? ['--role', role] : []), ...args], env);
    const probe = new Client(() => this.url);
    await until(async () => {
      if (!this.running) return true;
      this.url ||= this.logs.find((line) => line.msg === 'listening')?.url ?? '';
      if (this.url === '') return false;
      // A port may come round again, to a process of the other build.
      releaseUrls[isRelease(this.options) ? 'add' : 'delete'](this.url);
      return (await probe.get(ready && role !== 'worker' ? '/readyz' : '/healthz')).status === 200;
    }, START_TIMEOUT_MS);
    if (!this.running) throw new Error(`The service exited at start:\n${(await this.command.exited).stderr}`);
    return this;
  }

  /** For signals that do not end it, such as SIGSTOP and SIGCONT. */
  signal(signal: NodeJS.Signals): void {
    this.command.child.kill(signal);
  }

  stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<CommandResult> {
    return this.command.stop(signal);
  }

  kill(): Promise<CommandResult> {
    return this.stop('SIGKILL');
  }

  async restart(signal: NodeJS.Signals = 'SIGTERM'): Promise<void> {
    await this.stop(signal);
    await this.start();
  }
}
