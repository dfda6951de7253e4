import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, renameSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { findFreePort } from './free-port.js';
import { randomSecret, readJsonFile, writePrivateFile } from './private-files.js';
import { identify, isRunning, type ProcessIdentity, signalIfRunning } from './process-identity.js';

export interface ServerOptions {
  /** Holds the data, the log and the password. A server left running on it is stopped first. */
  dir: string;
  /** By default the folder's last port if that is free, else any free one. */
  port?: number;
  /** By default the folder's last password, else a new one. */
  password?: string;
  /** Command-line options, which override ours. */
  args?: string[];
}

export interface Server {
  url: string;
  port: number;
  pid: number;
  password: string;
  /** Resolves once the process has ended. Safe to repeat. */
  stop: () => Promise<void>;
  /** Resolves, with the signal or exit status, when the process ends for any reason. */
  exited: Promise<string>;
}

export type Address = Required<Omit<ServerOptions, 'args'>>;

/** What differs between Redis and MySQL. */
export interface ServerKind {
  program: string;
  /** Readies the folder and gives the command line. */
  prepare: (address: Address) => Promise<string[]> | string[];
  readyLine: RegExp;
  url: (address: Address) => string;
}

interface ServerRecord extends ProcessIdentity {
  port: number;
  password: string;
  url: string;
  ready: boolean;
}

const POLL_MS = 20;
// Long enough to replay a large log after a crash.
const START_TIMEOUT_MS = 10 * 60_000;
// Both servers sync each write, so killing a slow one loses nothing.
const STOP_TIMEOUT_MS = 30_000;
const PORT_ATTEMPTS = 3;
const QUOTED_LOG_LINES = 8;

export async function startServer(kind: ServerKind, options: ServerOptions): Promise<Server> {
  const dir = resolve(options.dir);
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  const previous = readRecord(dir);
  if (previous) await terminate(previous);
  const password = options.password ?? previous?.password ?? randomSecret();

  for (let attempt = 1; ; attempt++) {
    const port = options.port ?? (await findFreePort(previous?.port));
    try {
      return await launch(kind, { dir, port, password }, options.args ?? []);
    } catch (error) {
      const lostRaceForPort = options.port === undefined && /already in use/i.test((error as Error).message);
      if (!lostRaceForPort || attempt === PORT_ATTEMPTS) throw error;
    }
  }
}

/** The URL of the server that some process runs on this folder, once it is ready. */
export function findRunningUrl(dir: string): string | undefined {
  const record = readRecord(dir);
  return record?.ready && isRunning(record) ? record.url : undefined;
}

export function logPath(dir: string): string {
  return join(dir, 'server.log');
}

async function launch(kind: ServerKind, address: Address, extraArgs: string[]): Promise<Server> {
  const { dir, port, password } = address;
  const child = spawnLogged(kind.program, [...(await kind.prepare(address)), ...extraArgs], dir);
  if (child.pid === undefined) throw (await once(child, 'error'))[0];
  const { pid } = child;
  const identity = identify(pid) ?? { pid, birth: 'ended' };
  const watchdog = spawnWatchdog(pid);
  const exited = once(child, 'exit').then(([code, signal]) => {
    watchdog.kill('SIGKILL');
    return String(signal ?? `exit ${code}`);
  });
  const stop = async (): Promise<void> => {
    await terminate(identity);
    await exited;
  };

  const url = kind.url(address);
  try {
    writeRecord(dir, { ...identity, port, password, url, ready: false });
    await untilReady(kind, dir, identity);
    writeRecord(dir, { ...identity, port, password, url, ready: true });
  } catch (error) {
    await stop();
    throw error;
  }
  return { url, port, pid, password, stop, exited };
}

/** Detached, because Ctrl-C goes to a whole process group and the service needs its servers for a last flush. */
function spawnLogged(program: string, args: string[], dir: string): ChildProcess {
  if (existsSync(logPath(dir))) renameSync(logPath(dir), `${logPath(dir)}.1`);
  const log = openSync(logPath(dir), 'a', 0o600);
  try {
    return spawn(program, args, { cwd: dir, detached: true, stdio: ['ignore', log, log] });
  } finally {
    closeSync(log);
  }
}

/** The shell's input closes when this process dies, however it dies, and the shell then stops the server. */
function spawnWatchdog(pid: number): ChildProcess {
  const script = 'read -r _; kill -TERM "$1"; kill -CONT "$1"';
  return spawn('/bin/sh', ['-c', script, 'flashsale-watchdog', String(pid)], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
}

async function untilReady(kind: ServerKind, dir: string, identity: ProcessIdentity): Promise<void> {
  const deadline = performance.now() + START_TIMEOUT_MS;
  for (;;) {
    const hasEnded = !isRunning(identity);
    const log = readFileSync(logPath(dir), 'utf8');
    if (!hasEnded && kind.readyLine.test(log)) return;
    if (hasEnded || performance.now() > deadline) {
      const lastLines = log.trim().split('\n').slice(-QUOTED_LOG_LINES).join('\n');
      throw new Error(`${kind.program} did not start. The end of ${logPath(dir)}:\n${lastLines}`);
    }
    await sleep(POLL_MS);
  }
}

async function terminate(identity: ProcessIdentity): Promise<void> {
  const deadline = performance.now() + STOP_TIMEOUT_MS;
  signalIfRunning(identity, 'SIGTERM');
  signalIfRunning(identity, 'SIGCONT');
  while (isRunning(identity)) {
    if (performance.now() > deadline) signalIfRunning(identity, 'SIGKILL');
    await sleep(POLL_MS);
  }
}

function readRecord(dir: string): ServerRecord | undefined {
  return readJsonFile<ServerRecord>(join(dir, 'server.json'));
}

function writeRecord(dir: string, record: ServerRecord): void {
  writePrivateFile(join(dir, 'server.json'), JSON.stringify(record));
}
