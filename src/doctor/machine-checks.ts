import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { once } from 'node:events';
import { createServer } from 'node:net';
import type { Settings } from '../config/settings.js';
import { danger, type Finding, ok, warning } from './check.js';

const MIN_OPEN_FILES = 16_384;
const MIN_LISTEN_BACKLOG = 4096;

/** A limit is missing where this system does not show it. */
export interface MachineFacts {
  openFiles?: number;
  listenBacklog?: number;
}

export async function readMachineFacts(): Promise<MachineFacts> {
  const [openFiles, listenBacklog] = await Promise.all([
    // Node raises its own limit as far as it may, and a child inherits that.
    numberFrom(outputOf('/bin/sh', '-c', 'ulimit -n')),
    numberFrom(
      process.platform === 'linux'
        ? readFile('/proc/sys/net/core/somaxconn', 'utf8')
        : outputOf('sysctl', '-n', 'kern.ipc.somaxconn'),
    ),
  ]);
  return { openFiles, listenBacklog };
}

export function checkMachine({ openFiles, listenBacklog }: MachineFacts): Finding[] {
  const findings: Finding[] = [];
  if (openFiles !== undefined) {
    const detail = `A process may open ${openFiles} files, and each buyer's connection is one.`;
    const remedy = 'Raise it to 65536: ulimit -n, LimitNOFILE in systemd, or ulimits.nofile in Compose.';
    findings.push(openFiles >= MIN_OPEN_FILES ? ok('open_files', detail) : warning('open_files', detail, remedy));
  }
  if (listenBacklog !== undefined) {
    const detail = `somaxconn lets ${listenBacklog} new connections wait, and drops those beyond.`;
    const remedy = 'Raise it: sysctl -w net.core.somaxconn=65535 (kern.ipc.somaxconn on macOS).';
    const isEnough = listenBacklog >= MIN_LISTEN_BACKLOG;
    findings.push(isEnough ? ok('listen_backlog', detail) : warning('listen_backlog', detail, remedy));
  }
  return findings;
}

export async function checkAddresses({ host, port, adminPort }: Settings): Promise<Finding[]> {
  const main = await checkAddress(host, port, 'PORT');
  return adminPort === undefined ? [main] : [main, await checkAddress(host, adminPort, 'ADMIN_PORT')];
}

async function checkAddress(host: string, port: number, variable: string): Promise<Finding> {
  const server = createServer((socket) => socket.destroy());
  try {
    await once(server.listen(port, host), 'listening');
    return ok('listen_address', `The service can listen on ${host}, port ${port}.`);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code !== 'EADDRINUSE')
      return danger('listen_address', `The service cannot listen: ${message}.`, `Change HOST or ${variable}.`);
    return warning(
      'listen_address',
      `Port ${port} is taken.`,
      `Unless it is this service that runs there, change ${variable}.`,
    );
  } finally {
    server.close();
  }
}

async function outputOf(program: string, ...args: string[]): Promise<string> {
  return (await promisify(execFile)(program, args)).stdout;
}

async function numberFrom(reading: Promise<string>): Promise<number | undefined> {
  const text = (await reading.catch(() => '')).trim();
  return /^\d+$/.test(text) ? Number(text) : undefined;
}
