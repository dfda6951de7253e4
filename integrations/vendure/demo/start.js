// Starts MySQL, flashsale and Vendure on loopback, connects them, and opens a sale.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import mysql from 'mysql2/promise';
import { AdminClient } from '../../../dist/src/client/index.js';
import { findPrograms, startMysql } from '../../../dist/src/embedded/index.js';
import { demoSale } from './sale.js';

const STARTS_IN_MS = 30_000;
const { STORE_PORT = '8080', DEMO_DIR = '.flashsale-vendure' } = process.env;
const STORE_URL = `http://127.0.0.1:${STORE_PORT}`;

const children = [];
const stop = () => children.forEach(({ child }) => child.kill());
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, stop);

/** Resolves to the address at which the program logs that it listens. When one program ends, all do. */
function run(script, args, env) {
  const child = spawn(process.execPath, [fileURLToPath(new URL(script, import.meta.url)), ...args], {
    env: { ...process.env, ...env },
    stdio: ['ignore', 'inherit', 'pipe'],
  });
  const exited = once(child, 'exit').then(stop);
  children.push({ child, exited });
  return new Promise((resolve, reject) => {
    void exited.then(() => reject(new Error(`${script} ended before it listened.`)));
    createInterface(child.stderr).on('line', (line) => {
      const url = line.includes('listening') && /http:\/\/127\.0\.0\.1:\d+/.exec(line)?.[0];
      if (url) resolve(url);
      else console.error(line);
    });
  });
}

mkdirSync(DEMO_DIR, { recursive: true });
const secretsFile = join(DEMO_DIR, 'secrets.json');
const secrets = existsSync(secretsFile) ? JSON.parse(readFileSync(secretsFile, 'utf8')) : {};
for (const name of ['ADMIN_TOKEN', 'JWT_SECRET', 'SUPERADMIN_PASSWORD', 'COOKIE_SECRET']) {
  secrets[name] ??= randomBytes(32).toString('hex');
}
const save = () => writeFileSync(secretsFile, JSON.stringify(secrets, null, 2), { mode: 0o600 });
save();

await findPrograms(['mysqld'], console.error);
const server = await startMysql({ dir: join(DEMO_DIR, 'mysql') });
try {
  const connection = await mysql.createConnection(server.url);
  await connection.query('CREATE DATABASE IF NOT EXISTS vendure').finally(() => connection.end());

  const { ADMIN_TOKEN, ...shopSecrets } = secrets;
  const FLASHSALE_URL = await run('../../../dist/src/cli/main.js', ['serve'], {
    HOST: '127.0.0.1',
    PORT: '0',
    LOG_LEVEL: 'info',
    DATA_DIR: join(DEMO_DIR, 'flashsale'),
    DATABASE_URL: server.url,
    ADMIN_TOKEN,
    JWT_SECRET: secrets.JWT_SECRET,
    CORS_ORIGINS: STORE_URL,
  });
  const admin = new AdminClient({ baseUrl: FLASHSALE_URL, token: ADMIN_TOKEN });
  if (!secrets.FLASHSALE_KEY) {
    const key = await admin.request('POST', '/v1/admin/keys', { body: { name: 'vendure', role: 'operator' } });
    if (!key.ok) throw new Error(key.problem.detail);
    secrets.FLASHSALE_KEY = key.data.token;
    save();
  }

  await run('server.js', [], {
    ...shopSecrets,
    FLASHSALE_KEY: secrets.FLASHSALE_KEY,
    FLASHSALE_URL,
    PORT: STORE_PORT,
    DATABASE_URL: new URL('vendure', server.url).href,
  });
  const sale = await admin.createSale(demoSale(Date.now() + STARTS_IN_MS));
  if (!sale.ok && sale.problem.code !== 'already_exists') throw new Error(sale.problem.detail);

  console.log(`The dashboard is at ${FLASHSALE_URL}/admin, and its ADMIN_TOKEN in ${secretsFile}.`);
  console.log(`The shop is at ${STORE_URL}/`);
  await Promise.race(children.map(({ exited }) => exited));
} finally {
  stop();
  await Promise.all(children.map(({ exited }) => exited));
  await server.stop();
}
