import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { escape } from 'mysql2';
import { commonArgs, ensureDataDir, inspectMysqld, type Mysqld } from './mysql-install.js';
import { writePrivateFile } from './private-files.js';
import { findPrograms } from './programs.js';
import { type Address, type Server, type ServerOptions, startServer } from './server.js';

export async function startMysql(options: ServerOptions): Promise<Server> {
  const mysqld = await inspectMysqld((await findPrograms(['mysqld'])).mysqld);
  return startServer(
    {
      program: mysqld.program,
      prepare: (address) => prepare(mysqld, address),
      readyLine: /: ready for connections/,
      url: ({ port, password }) =>
        `mysql://flashsale:${encodeURIComponent(password)}@127.0.0.1:${port}/flashsale?allowPublicKeyRetrieval=true`,
    },
    options,
  );
}

async function prepare(mysqld: Mysqld, { dir, port, password }: Address): Promise<string[]> {
  const dataDir = await ensureDataDir(mysqld, dir);
  const tmpDir = join(dir, 'tmp');
  mkdirSync(tmpDir, { recursive: true });
  const initFile = join(dir, 'accounts.sql');
  writePrivateFile(initFile, accountsSql(password));
  return [
    ...commonArgs(mysqld, dataDir, tmpDir),
    `--init-file=${initFile}`,
    `--pid-file=${join(dir, 'mysqld.pid')}`,
    '--bind-address=127.0.0.1',
    `--port=${port}`,
    // No Unix socket: its path may not pass 107 bytes.
    '--socket=',
    '--skip-name-resolve',
    `--secure-file-priv=${tmpDir}`,
    '--character-set-server=utf8mb4',
    '--max-connections=1000',
    '--max-allowed-packet=64M',
    '--innodb-flush-log-at-trx-commit=1',
    // Pages are only taken from the system as they fill.
    '--innodb-buffer-pool-size=1G',
    ...(mysqld.flavour === 'MySQL' ? ['--mysqlx=OFF', '--loose-innodb-redo-log-capacity=256M'] : []),
  ];
}

/** Runs at every start, before the first connection is taken. */
function accountsSql(password: string): string {
  const account = `'flashsale'@'127.0.0.1'`;
  return [
    'CREATE DATABASE IF NOT EXISTS flashsale;',
    `CREATE USER IF NOT EXISTS ${account} IDENTIFIED BY ${escape(password)};`,
    `ALTER USER ${account} IDENTIFIED BY ${escape(password)};`,
    `GRANT ALL ON *.* TO ${account} WITH GRANT OPTION;`,
    `DROP USER IF EXISTS 'root'@'localhost';`,
    '',
  ].join('\n');
}
