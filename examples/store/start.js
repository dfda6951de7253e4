// Starts flashsale, the stand-in provider and the store on loopback, connects them, and opens a sale.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { AdminClient } from 'flashsale/client';
import { connect } from './connect.js';
import { openDatabase } from './plumbing.js';

const WEEK_MS = 7 * 24 * 3600 * 1000;
const { STORE_PORT = '8080', EXAMPLE_DIR = '.flashsale-example' } = process.env;
const STORE_URL = `http://127.0.0.1:${STORE_PORT}`;

const children = [];
const stop = () => children.forEach((child) => child.kill());
for (const event of ['SIGINT', 'SIGTERM', 'exit']) process.on(event, stop);

/** Resolves to the address at which the program logs that it listens. When one program ends, all do. */
function run(script, args, env) {
  const path = fileURLToPath(new URL(script, import.meta.url));
  const child = spawn(process.execPath, [path, ...args], {
    env: { ...process.env, ...env },
    stdio: ['ignore', 'inherit', 'pipe'],
  });
  children.push(child);
  return new Promise((resolve, reject) => {
    child.on('exit', () => {
      stop();
      reject(new Error(`${script} ended before it listened.`));
    });
    createInterface(child.stderr).on('line', (line) => {
      const url = line.includes('listening') && /http:\/\/127\.0\.0\.1:\d+/.exec(line)?.[0];
      if (url) resolve(url);
      else console.error(line);
    });
  });
}

mkdirSync(EXAMPLE_DIR, { recursive: true });
process.env.DATA_DIR = EXAMPLE_DIR;
const newSecret = () => randomBytes(32).toString('hex');
const { data: secrets, save } = openDatabase('secrets.json', { ADMIN_TOKEN: newSecret(), JWT_SECRET: newSecret() });
const { ADMIN_TOKEN, JWT_SECRET } = secrets;
save();

const FLASHSALE_URL = await run('../../dist/src/cli/main.js', ['serve'], {
  HOST: '127.0.0.1',
  PORT: '0',
  LOG_LEVEL: 'info',
  DATA_DIR: join(EXAMPLE_DIR, 'flashsale'),
  ADMIN_TOKEN,
  JWT_SECRET,
  CORS_ORIGINS: STORE_URL,
  WEBHOOK_ALLOW_PRIVATE: 'true',
});
const admin = new AdminClient({ baseUrl: FLASHSALE_URL, token: ADMIN_TOKEN });
secrets.store ??= await connect(admin, STORE_URL);
save();

const PROVIDER_URL = await run('provider.js', [], { PORT: '0', STORE_URL });
await run('store.js', [], { PORT: STORE_PORT, FLASHSALE_URL, PROVIDER_URL, JWT_SECRET, ...secrets.store });

const sale = await admin.createSale({
  id: 'example',
  title: 'Runner drop',
  currency: 'USD',
  startsAt: new Date(Date.now() - 1000).toISOString(),
  endsAt: new Date(Date.now() + WEEK_MS).toISOString(),
  limitPerBuyer: 3,
  carts: true,
  items: [
    { sku: 'RUNNER', title: 'Runner', price: 18000, stock: 10 },
    { sku: 'SOCKS', title: 'Socks', price: 3000, stock: 20 },
  ],
});
if (!sale.ok && sale.problem.code !== 'already_exists') throw new Error(sale.problem.detail);

console.log(`The dashboard is at ${FLASHSALE_URL}/admin, and its ADMIN_TOKEN in ${join(EXAMPLE_DIR, 'secrets.json')}.`);
console.log(`The store is at ${STORE_URL}/`);
