import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { findFreePort } from '../../../src/embedded/free-port.js';
import { bodyOf, JWT_SECRET, Shop, unique, until } from '../../../test/support/index.js';

export const IS_FULL = Boolean(process.env.VENDURE_FULL);
export const REFUSAL = '... on ErrorResult { errorCode message }';

const PACKAGE = join(import.meta.dirname, '..');
const PASSWORD = unique('password');
// Vendure deadlocks on MySQL when it makes two variants at once.
const inTurn = pLimit(1);

/** flashsale and a real Vendure on one MySQL, and what the shop's staff do. */
export class Vendure {
  readonly flashsale = new Shop({ instances: 0, env: { EXPIRY_GRACE_SECONDS: '0' } });
  url = '';
  log = '';
  private readonly dir = mkdtempSync(join(tmpdir(), 'flashsale-vendure-'));
  private readonly database = unique('vendure').replace('-', '_');
  private project = PACKAGE;
  private env: Record<string, string | undefined> = {};
  private processes: ChildProcess[] = [];
  private adminToken = '';

  async open(): Promise<void> {
    if (IS_FULL) this.project = installPacked(this.dir);
    const { flashsale } = this;
    const port = String(await findFreePort());
    this.url = `http://127.0.0.1:${port}`;
    await flashsale.open();
    await flashsale.addInstance({ env: { PORT: String(await findFreePort()), CORS_ORIGINS: this.url } });
    const key = await bodyOf(flashsale.admin.post('/v1/admin/keys', { name: 'vendure', role: 'operator' }));
    await flashsale.sql(`CREATE DATABASE ${this.database}`);
    this.env = {
      PATH: process.env.PATH,
      VENDURE_DISABLE_TELEMETRY: 'true',
      PORT: port,
      DATABASE_URL: new URL(this.database, flashsale.env.DATABASE_URL).href,
      SUPERADMIN_PASSWORD: PASSWORD,
      COOKIE_SECRET: unique('secret'),
      FLASHSALE_URL: flashsale.url,
      FLASHSALE_KEY: key.token,
      JWT_SECRET,
      CHARGES_FILE: join(this.dir, 'charges'),
    };
    writeFileSync(this.env.CHARGES_FILE!, '');
    await this.start('new');
    const login = `mutation { login(username: "superadmin", password: "${PASSWORD}") { __typename } }`;
    this.adminToken = (await this.post('admin-api', undefined, login)).headers.get('vendure-auth-token')!;
    await this.admin(`mutation { createPaymentMethod(input: { code: "provider", enabled: true,
      handler: { code: "provider", arguments: [] }, translations: [{ languageCode: en, name: "Provider" }] }) { id } }`);
  }

  async close(): Promise<void> {
    await this.kill();
    if (this.env.PORT) await this.flashsale.sql(`DROP DATABASE ${this.database}`);
    await this.flashsale.close();
    rmSync(this.dir, { recursive: true, force: true });
  }

  async start(mode: 'new' | 'again' | 'worker' | 'alone'): Promise<void> {
    const child = spawn(process.execPath, ['test/server.js', mode], { cwd: this.project, env: this.env });
    this.processes.push(child);
    let output = '';
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (text) => {
        output += text;
        this.log += text;
      });
    }
    await until(() => output.includes('is listening') || child.exitCode !== null, 170_000);
    if (child.exitCode !== null) throw new Error(`Vendure exited at start:\n${output}`);
  }

  /** `kill -9` of the server and the worker. */
  async kill(): Promise<void> {
    const running = this.processes.splice(0).filter(({ exitCode, signalCode }) => exitCode === null && !signalCode);
    for (const child of running) child.kill('SIGKILL');
    await Promise.all(running.map((child) => once(child, 'exit')));
  }

  /** `$.` in the query stands for Vendure's database. */
  sql(query: string, values?: unknown[]): Promise<any> {
    return this.flashsale.sql(query.replaceAll('$.', `${this.database}.`), values);
  }

  /** Gives the one field that was asked for. A GraphQL error is thrown, with its `code`. */
  async call(api: string, token: string | undefined, query: string, variables?: object): Promise<any> {
    const { data, errors }: any = await (await this.post(api, token, query, variables)).json();
    if (errors) throw Object.assign(new Error(errors[0].message), { code: errors[0].extensions?.code });
    return Object.values(data)[0];
  }

  post(api: string, token: string | undefined, query: string, variables?: object): Promise<Response> {
    return fetch(`${this.url}/${api}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) },
      body: JSON.stringify({ query, variables }),
    });
  }

  admin(query: string, variables?: object): Promise<any> {
    return this.call('admin-api', this.adminToken, query, variables);
  }

  /** An Admin API mutation that takes one `input` and may refuse. */
  mutate(name: string, type: string, input: object, fields = ''): Promise<any> {
    return this.admin(`mutation ($input: ${type}!) { ${name}(input: $input) { ${REFUSAL} ${fields} } }`, { input });
  }

  /** A product with one variant, which usually costs 100.00. */
  async addVariant(stockOnHand: number, fields: object = {}): Promise<{ id: string; sku: string }> {
    const sku = unique('SKU');
    const product = await this.admin(`mutation { createProduct(input: {
      translations: [{ languageCode: en, name: "${sku}", slug: "${sku}", description: "" }] }) { id } }`);
    const translations = [{ languageCode: 'en', name: sku }];
    const input = [{ productId: product.id, sku, price: 10000, stockOnHand, translations, ...fields }];
    const create =
      'mutation ($input: [CreateProductVariantInput!]!) { createProductVariants(input: $input) { id sku } }';
    return (await inTurn(() => this.admin(create, { input })))[0];
  }

  /** `free` is what the ordinary cart can sell. */
  async stock(variant: { id: string }): Promise<{ onHand: number; free: number }> {
    const [{ onHand, allocated }] = await this.sql(
      'SELECT SUM(stockOnHand) AS onHand, SUM(stockAllocated) AS allocated FROM $.stock_level WHERE productVariantId = ?',
      [variant.id],
    );
    return { onHand: Number(onHand), free: onHand - allocated };
  }

  /** What the provider was asked to take. */
  charges({ sku }: { sku: string }): { code: string; amount: number }[] {
    const lines = readFileSync(this.env.CHARGES_FILE!, 'utf8').split('\n').slice(0, -1);
    return lines.map((line) => JSON.parse(line)).filter(({ skus }) => skus.includes(sku));
  }

  /** Waits until the plugin has nothing left to do for this order. */
  async untilReported(order: { id: string }): Promise<void> {
    await until(
      async () => (await this.sql('SELECT id FROM $.flashsale_task WHERE orderId = ?', [order.id])).length === 0,
    );
  }

  cancel(order: { id: string }, lines?: object[]): Promise<any> {
    return this.mutate('cancelOrder', 'CancelOrderInput', { orderId: order.id, lines });
  }

  refund(order: any, input: object): Promise<any> {
    const refund = { paymentId: order.payments.at(-1).id, ...input };
    return this.mutate('refundOrder', 'RefundOrderInput', refund, '... on Refund { id state }');
  }

  ship(order: any): Promise<any> {
    const lines = order.lines.map(({ id, quantity }: any) => ({ orderLineId: id, quantity }));
    const handler = { code: 'manual-fulfillment', arguments: [{ name: 'method', value: 'Post' }] };
    const fields = '... on Fulfillment { id state } ... on CreateFulfillmentError { fulfillmentHandlerError }';
    return this.mutate('addFulfillmentToOrder', 'FulfillOrderInput', { lines, handler }, fields);
  }
}

/** A new Vendure project outside the checkout, with the plugin as a shop would install it. */
function installPacked(dir: string): string {
  const inherited = Object.entries(process.env).filter(([name]) => !/^npm_(config_(local_)?prefix|package)/.test(name));
  const run = (cwd: string, command: string, ...args: string[]) =>
    execFileSync(command, args, { cwd, env: Object.fromEntries(inherited), encoding: 'utf8' });
  const [{ filename }] = JSON.parse(run(PACKAGE, 'npm', 'pack', '--json', '--pack-destination', dir));
  writeFileSync(join(dir, 'package.json'), '{ "private": true, "type": "module" }');
  const quietly = ['--ignore-scripts', '--prefer-offline', '--no-audit', '--loglevel=error'];
  run(dir, 'npm', 'install', ...quietly, '@vendure/core@3.8', 'mysql2', `./${filename}`);
  // Most Vendure projects are CommonJS.
  run(dir, process.execPath, '--input-type=commonjs', '-e', 'require("flashsale-vendure").FlashsalePlugin.init.call');
  for (const path of ['demo', 'test/server.js']) cpSync(join(PACKAGE, path), join(dir, path), { recursive: true });
  return dir;
}
