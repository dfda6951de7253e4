import { createHash } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, statfsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { run } from '../../src/embedded/commands.js';
import { findPrograms, type Server, type ServerOptions, startMysql } from '../../src/embedded/index.js';

const MEMORY_DISK = '/dev/shm';
const MEMORY_DISK_BYTES_NEEDED = 2 ** 31;
const CACHE_DIR = join(import.meta.dirname, '../../node_modules/.cache/flashsale-mysql');

// Tests kill processes and never the machine, so what the system has been given is safe.
const LIGHT_MYSQL = [
  '--innodb-flush-method=nosync',
  '--innodb-doublewrite=0',
  '--innodb-buffer-pool-size=128M',
  '--loose-innodb-redo-log-capacity=32M',
  // These wait by spinning, on cores that others need.
  '--loose-innodb-log-writer-threads=OFF',
  '--innodb-sync-spin-loops=0',
  // Tables are quicker to make and drop without files and stored statistics of their own.
  '--innodb-file-per-table=0',
  '--innodb-stats-persistent=0',
  '--innodb-purge-threads=1',
];

/** A new folder for servers' data: in memory where there is room, so that their syncs cost nothing. */
export function makeDataFolder(): string {
  const { bavail = 0, bsize = 0 } = existsSync(MEMORY_DISK) ? statfsSync(MEMORY_DISK) : {};
  return mkdtempSync(join(bavail * bsize > MEMORY_DISK_BYTES_NEEDED ? MEMORY_DISK : tmpdir(), 'flashsale-'));
}

/** The embedded MySQL with small buffers, on a copy of a data folder that is made only once. */
export async function startLightMysql({ dir, args = [], ...options }: ServerOptions): Promise<Server> {
  await putBlankMysqlIn(dir);
  return startMysql({ ...options, dir, args: [...LIGHT_MYSQL, ...args] });
}

/** Saves the embedded MySQL of this folder the seconds in which it would make its system tables. */
export async function putBlankMysqlIn(dir: string): Promise<void> {
  const data = join(dir, 'data');
  if (!existsSync(data)) cpSync(await blankData(), data, { recursive: true });
}

async function blankData(): Promise<string> {
  const version = await run((await findPrograms(['mysqld'])).mysqld, ['--version']);
  const blank = join(CACHE_DIR, createHash('sha256').update(version).digest('hex').slice(0, 16));
  if (existsSync(blank)) return blank;

  mkdirSync(CACHE_DIR, { recursive: true });
  const dir = mkdtempSync(join(CACHE_DIR, 'unfinished-'));
  await (await startMysql({ dir, args: LIGHT_MYSQL })).stop();
  // Each copy makes its own identity, as replication needs.
  rmSync(join(dir, 'data/auto.cnf'), { force: true });
  if (!existsSync(blank)) renameSync(join(dir, 'data'), blank);
  rmSync(dir, { recursive: true });
  return blank;
}
