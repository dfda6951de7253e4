import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, renameSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { isRoot, run } from './commands.js';

export interface Mysqld {
  program: string;
  flavour: 'MySQL' | 'MariaDB';
  /** The folder above the program's own. */
  baseDir: string;
}

const STAGING_PREFIX = 'unfinished-';

export async function inspectMysqld(path: string): Promise<Mysqld> {
  const program = realpathSync(path);
  const flavour = (await run(program, ['--version'])).includes('-MariaDB') ? 'MariaDB' : 'MySQL';
  return { program, flavour, baseDir: join(program, '../..') };
}

/** Options that making the data folder and serving from it have in common. */
export function commonArgs(mysqld: Mysqld, dataDir: string, tmpDir: string): string[] {
  return [
    '--no-defaults',
    ...(isRoot() ? ['--user=root'] : []),
    `--datadir=${dataDir}`,
    // A starting server clears its temporary folder, so servers must not share one.
    `--tmpdir=${tmpDir}`,
    '--skip-log-bin',
    '--performance-schema=OFF',
    ...(mysqld.flavour === 'MariaDB' ? [`--basedir=${mysqld.baseDir}`, '--innodb-log-file-size=256M'] : []),
  ];
}

/** Makes the system tables aside and renames them into place, so that a first start cut short leaves no half. */
export async function ensureDataDir(mysqld: Mysqld, dir: string): Promise<string> {
  const dataDir = join(dir, 'data');
  if (existsSync(dataDir)) {
    refuseOtherFlavour(mysqld, dataDir);
  } else {
    const staging = mkdtempSync(join(dir, STAGING_PREFIX));
    const stagedData = join(staging, 'data');
    mkdirSync(stagedData, { mode: 0o700 });
    const args = commonArgs(mysqld, stagedData, staging);
    if (mysqld.flavour === 'MySQL') await run(mysqld.program, [...args, '--initialize-insecure']);
    else await run(mysqld.program, [...args, '--bootstrap'], { input: mariadbSystemTables(mysqld) });
    renameSync(stagedData, dataDir);
  }
  for (const name of readdirSync(dir).filter((entry) => entry.startsWith(STAGING_PREFIX))) {
    // An orphan may still be writing there, and then the next start removes it.
    await rm(join(dir, name), { recursive: true, force: true }).catch(() => {});
  }
  return dataDir;
}

function refuseOtherFlavour(mysqld: Mysqld, dataDir: string): void {
  const madeBy = existsSync(join(dataDir, 'mysql.ibd')) ? 'MySQL' : 'MariaDB';
  if (madeBy === mysqld.flavour) return;
  throw new Error(
    `${dataDir} was made by ${madeBy}, but ${mysqld.program} is ${mysqld.flavour}, which cannot open it. ` +
      `Set FLASHSALE_MYSQLD to a ${madeBy} server, or use another DATA_DIR.`,
  );
}

/** The part of mariadb-install-db that we need. That script wants client programs and trips over spaces in paths. */
function mariadbSystemTables({ baseDir }: Mysqld): string {
  const path = ['mysql', 'mariadb']
    .flatMap((folder) =>
      ['mysql', 'mariadb'].map((name) => join(baseDir, 'share', folder, `${name}_system_tables.sql`)),
    )
    .find((candidate) => existsSync(candidate));
  if (!path) throw new Error(`Found no MariaDB system tables under ${join(baseDir, 'share')}`);
  return `CREATE DATABASE IF NOT EXISTS mysql;\nUSE mysql;\n${readFileSync(path, 'utf8')}`;
}
