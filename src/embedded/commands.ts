import { spawn } from 'node:child_process';
import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';

const SBIN_FOLDERS = ['/usr/local/sbin', '/usr/sbin', '/sbin', '/usr/libexec'];
const KEPT_OUTPUT_CHARS = 4000;
const COMMAND_TIMEOUT_MS = 15 * 60_000;

export function isRoot(): boolean {
  return process.getuid?.() === 0;
}

export function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Every copy of a command on PATH and in the sbin folders, in that order. */
export function locate(command: string): string[] {
  const folders = [...(process.env.PATH ?? '').split(delimiter).filter(Boolean), ...SBIN_FOLDERS];
  return [...new Set(folders.map((folder) => resolve(folder, command)))].filter(isExecutable);
}

/** Runs a command to its end, and gives the last of its output as the result or in the error. */
export function run(
  command: string,
  args: string[],
  { input = '', env = {} }: { input?: string; env?: Record<string, string> } = {},
): Promise<string> {
  return new Promise((succeed, fail) => {
    const child = spawn(command, args, { env: { ...process.env, ...env } });
    const timer = setTimeout(() => child.kill('SIGKILL'), COMMAND_TIMEOUT_MS).unref();
    let output = '';
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (text: string) => (output = (output + text).slice(-KEPT_OUTPUT_CHARS)));
    }
    // A command that leaves its input unread is judged by its exit status.
    child.stdin.on('error', () => {}).end(input);
    child.on('error', fail).on('close', (code, signal) => {
      clearTimeout(timer);
      if (code === 0) succeed(output.trim());
      else fail(new Error(`${command} failed (${signal ?? `exit ${code}`}):\n${output.trim()}`));
    });
  });
}
