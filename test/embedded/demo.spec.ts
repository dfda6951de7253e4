import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { createConnection } from 'mysql2/promise';
import { isRunning } from '../../src/embedded/process-identity.js';
import { until } from '../support/until.js';
import { useScratch } from './scratch.js';

const MAIN = join(import.meta.dirname, '../../dist/src/cli/main.js');
const START_TIMEOUT_MS = 90_000;
const scratch = useScratch();

/** In a process group of its own, as a terminal would start it. */
function flashsale(cwd: string, ...args: string[]) {
  const inherited = Object.entries(process.env).filter(([name]) => /^(PATH$|HOME$|XDG_|FLASHSALE_)/.test(name));
  const env = { ...Object.fromEntries(inherited), PORT: '0' };
  const child = spawn(process.execPath, [MAIN, ...args], { cwd, env, detached: true });
  const output = { stdout: '', stderr: '' };
  child.stdout.on('data', (text) => (output.stdout += text));
  child.stderr.on('data', (text) => (output.stderr += text));
  const exited = once(child, 'close').then(([code]) => ({ code, ...output }));
  scratch.defer(() => child.kill('SIGTERM') && exited);
  return { child, output, exited };
}

async function startDemo(cwd: string) {
  const { child, output, exited } = flashsale(cwd, 'serve', '--demo');
  await until(() => output.stdout.includes('sandbox-payment') || child.exitCode !== null, START_TIMEOUT_MS);
  if (child.exitCode !== null) throw new Error(output.stderr);
  const url = /listening on (\S+)/.exec(output.stdout)![1];
  const authorization = `Bearer ${/Admin token +(\S+)/.exec(output.stdout)![1]}`;
  const saleId = /\/v1\/sales\/([^/]+)\/orders/.exec(output.stdout)![1];
  const admin = async (path: string, body?: object): Promise<any> => {
    const headers = { authorization, 'content-type': 'application/json' };
    const post = body && { method: 'POST', body: JSON.stringify(body) };
    const reply = await fetch(`${url}/v1/admin${path}`, { headers, ...post });
    expect(reply.ok).toBe(true);
    return reply.json();
  };
  const counters = async () => (await admin(`/sales/${saleId}/stock`)).items;
  // A Redis that has restarted serves a sale only once it is verified.
  await until(counters);
  const [redis, mysql] = ['redis', 'mysql'].map((name) =>
    JSON.parse(readFileSync(join(cwd, '.flashsale', name, 'server.json'), 'utf8')),
  );
  return {
    child,
    exited,
    admin,
    redis,
    mysql,
    pastedLines: output.stdout.slice(output.stdout.indexOf('BUYER=')),
    buy: (buyerId: string) => admin(`/sales/${saleId}/orders`, { buyerId, sku: 'PHONE-1' }),
    counters,
  };
}

// One story, because each start of MySQL takes seconds.
it('sells from one command, and keeps every order through Ctrl-C and kill -9', async () => {
  const cwd = scratch.folder();

  const first = await startDemo(cwd);
  const { stdout } = await promisify(execFile)('sh', ['-c', first.pastedLines]);
  const [order, payment] = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(payment).toMatchObject({ status: 'applied', order: { id: order.id, status: 'paid' } });
  expect(await flashsale(cwd, 'serve').exited).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('already serving'),
  });
  const unpaid = await first.buy('just before Ctrl-C');
  const countersAtStop = await first.counters();
  process.kill(-first.child.pid!, 'SIGINT');
  expect((await first.exited).code).toBe(0);
  expect([first.redis, first.mysql].filter(isRunning)).toEqual([]);

  const second = await startDemo(cwd);
  expect(await second.counters()).toEqual(countersAtStop);
  expect(await second.admin(`/orders/${order.id}`)).toMatchObject(payment.order);
  expect(await second.admin(`/orders/${unpaid.id}`)).toMatchObject(unpaid);
  const last = await second.buy('just before kill -9');
  const countersAtKill = await second.counters();
  second.child.kill('SIGKILL');
  await second.exited;

  const third = await startDemo(cwd);
  expect([second.redis, second.mysql].filter(isRunning)).toEqual([]);
  expect(await third.counters()).toEqual(countersAtKill);
  const database = await createConnection({ uri: third.mysql.url, supportBigNumbers: true, bigNumberStrings: true });
  const storedIds = async () =>
    (await database.query<any[]>('SELECT id FROM orders ORDER BY id'))[0].map(({ id }) => id);
  await until(async () => (await storedIds()).length >= 3);
  expect(await storedIds().finally(() => database.end())).toEqual([order.id, unpaid.id, last.id]);

  // With no next start to replace them, the servers still end.
  third.child.kill('SIGKILL');
  await until(() => ![third.redis, third.mysql].some(isRunning), START_TIMEOUT_MS);
  expect(await flashsale(cwd, 'audit').exited).toMatchObject({ code: 0 });
}, 240_000);
