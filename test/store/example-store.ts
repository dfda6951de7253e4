import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync } from 'node:fs';
import { type AddressInfo, connect, createServer, type Server } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { AdminClient } from '../../src/client/index.js';
import { LocalServer } from '../integrate/local-server.js';
import { ADMIN_TOKEN, bodyOf, JWT_SECRET, type Shop, until } from '../support/index.js';

export const EXAMPLE = join(import.meta.dirname, '../../examples/store');
export const SHIPPING = 500;
export const FIRST_STOCK = 400;

const PATIENCE_MS = 60_000;

export interface Charge {
  id: string;
  orderId: string;
  amount: number;
  paid: boolean;
  refunded: number;
  unreported: number;
}

/** What happens to a webhook on its way to the store. */
type Fate = 'arrives' | 'refused' | 'reply lost';

/** One of the example's programs, in a process of its own. */
export class Program {
  output = '';
  private readonly child: ChildProcess;
  private readonly closed: Promise<unknown>;

  constructor(args: string[], env: Record<string, string | undefined>) {
    this.child = spawn(process.execPath, args, { cwd: EXAMPLE, env });
    for (const stream of [this.child.stdout!, this.child.stderr!])
      stream.setEncoding('utf8').on('data', (text) => (this.output += text));
    this.closed = once(this.child, 'close');
  }

  /** The address that it prints after these words. */
  async address(words = 'listening on'): Promise<string> {
    const find = () => new RegExp(`${words} (http\\S+)\n`).exec(this.output)?.[1];
    await until(() => find() ?? this.child.exitCode !== null, 100_000);
    if (!find()) throw new Error(`${this.child.spawnargs.join(' ')} ended:\n${this.output}`);
    return find()!;
  }

  async stop(signal: NodeJS.Signals = 'SIGKILL'): Promise<void> {
    this.child.kill(signal);
    await this.closed;
  }
}

/** The example store and its provider beside a shop, with every way between them in the test's hands. */
export class ExampleStore {
  url = '';
  /** Spreads connections over the instances that are up. */
  serviceUrl = '';
  providerUrl = '';
  fateOf: (event: any, attempt: number) => Fate = () => 'arrives';
  private webhookId = '';
  private readonly attempts = new Map<string, number>();
  private readonly acknowledged = new Set<string>();
  private readonly forwarders: Server[] = [];
  private readonly programs: Program[] = [];
  private running?: { program: Program; url: string };
  private env!: Record<string, string>;

  constructor(
    private readonly shop: Shop,
    private readonly nodeArgs: string[] = [],
  ) {}

  async open(): Promise<this> {
    const { shop } = this;
    let turn = 0;
    this.url = await this.forward(() => this.running?.url);
    this.serviceUrl = await this.forward(() => {
      const up = shop.instances.filter(({ running, url }) => running && url);
      return up[turn++ % up.length]?.url;
    });
    const gate = await LocalServer.start(async (response, { url, body, headers }) => {
      const signed = Object.entries(headers).filter(([name]) => name.startsWith('webhook-')) as [string, string][];
      const status = await this.passOn(url, body, signed).catch(() => 502);
      response.writeHead(status).end();
    });
    const admin = new AdminClient({ baseUrl: this.serviceUrl, token: ADMIN_TOKEN });
    const settings = await jest.requireActual(join(EXAMPLE, 'connect.js')).connect(admin, gate.url);
    this.webhookId = (await shop.admin.list('/v1/admin/webhooks')).find(({ url }) => url.startsWith(`${gate.url}/`)).id;

    const common = { PORT: '0', DATA_DIR: mkdtempSync(join(shop.dir, 'store-')) };
    this.providerUrl = await this.run(['provider.js'], { ...common, STORE_URL: this.url }).address();
    this.env = { ...common, ...settings, JWT_SECRET, FLASHSALE_URL: this.serviceUrl, PROVIDER_URL: this.providerUrl };
    await this.start();
    return this;
  }

  async close(): Promise<void> {
    this.running = undefined;
    await Promise.all(this.programs.map((program) => program.stop()));
    for (const forwarder of this.forwarders) forwarder.close();
    if (this.webhookId) await this.shop.admin.delete(`/v1/admin/webhooks/${this.webhookId}`);
  }

  async start(): Promise<void> {
    const program = this.run([...this.nodeArgs, 'store.js'], this.env);
    this.running = { program, url: await program.address() };
  }

  async kill(): Promise<void> {
    const { program } = this.running!;
    this.running = undefined;
    await program.stop();
  }

  /** The store's database. */
  get data(): { stock: Record<string, number>; orders: Record<string, any>; parcels: any[] } {
    return JSON.parse(readFileSync(join(this.env.DATA_DIR!, 'store.json'), 'utf8'));
  }

  /** The charges that were paid, by the provider's own books. */
  async charges(): Promise<Charge[]> {
    const all = (await until(async () => (await fetch(`${this.providerUrl}/charges`)).json())) as Charge[];
    return all.filter(({ paid }) => paid);
  }

  /** As the store's staff do at the provider. */
  async refund({ id, amount }: Charge): Promise<void> {
    const body = JSON.stringify({ total: amount });
    const { status } = await until(() => fetch(`${this.providerUrl}/refunds/${id}`, { method: 'POST', body }));
    expect(status).toBe(204);
  }

  /** Waits until the store has acknowledged all that the provider has to tell it. */
  async untilNotified(): Promise<void> {
    await this.patiently('The store did not acknowledge these charges', async () => {
      expect((await this.charges()).filter(({ unreported }) => unreported > 0).slice(0, 3)).toEqual([]);
    });
  }

  /** The same for the provider and then the sale's webhooks, which are sent again without their usual pauses. */
  async untilQuiet(sale: { id: string }): Promise<void> {
    await this.untilNotified();
    await this.shop.untilPersisted(sale);
    const owed: any[] = [];
    for (const type of ['order.paid', 'stock.moved'])
      owed.push(...(await this.shop.admin.list(`/v1/admin/events?saleId=${sale.id}&type=${type}&limit=1000`)));
    await this.patiently('The store did not acknowledge these events', async () => {
      const missing = owed.filter(({ id }) => !this.acknowledged.has(id));
      if (missing.length > 0) await bodyOf(this.shop.admin.post(`/v1/admin/webhooks/${this.webhookId}/retry`));
      expect(missing.slice(0, 3).map(({ id, type }) => ({ id, type, tries: this.attempts.get(id) }))).toEqual([]);
    });
  }

  /** Tries until it works. If it never does, the failure has the store's own errors. */
  async patiently<T>(failure: string, action: () => Promise<T>): Promise<T> {
    try {
      return (await until(async () => ({ result: await action() }), PATIENCE_MS)).result;
    } catch (error) {
      const errors = new Set(this.programs.flatMap(({ output }) => output.split('\n')));
      const log = [...errors].slice(-12).join('\n');
      throw new Error(`${failure}. ${(error as Error).message}\nThe store's errors:\n${log}`, { cause: error });
    }
  }

  private async passOn(path: string, body: string, headers: [string, string][]): Promise<number> {
    const event = JSON.parse(body);
    const attempt = (this.attempts.get(event.id) ?? 0) + 1;
    this.attempts.set(event.id, attempt);
    const fate = this.fateOf(event, attempt);
    if (fate === 'refused') return 502;
    const response = await fetch(this.url + path, { method: 'POST', body, headers });
    await response.text();
    if (fate === 'reply lost') return 502;
    if (response.ok) this.acknowledged.add(event.id);
    return response.status;
  }

  private run(args: string[], env: Record<string, string>): Program {
    const program = new Program(args, env);
    this.programs.push(program);
    return program;
  }

  /** An address that outlasts the process behind it, whose own port changes with each start. */
  private async forward(target: () => string | undefined): Promise<string> {
    const server = createServer({ noDelay: true }, (socket) => {
      const url = target();
      socket.on('error', () => {});
      if (!url) return void socket.once('data', () => socket.destroy());
      const upstream = connect({ host: '127.0.0.1', port: Number(new URL(url).port), noDelay: true });
      upstream.on('error', () => {});
      pipeline(socket, upstream, () => socket.destroy());
      pipeline(upstream, socket, () => upstream.destroy());
    });
    this.forwarders.push(server.unref());
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  }
}

/** Somebody at the store's pages, who presses the button again when a page fails. */
export class Customer {
  private cookie = '';

  constructor(
    private readonly store: ExampleStore,
    readonly name: string,
  ) {}

  async signIn(): Promise<this> {
    const { headers } = await this.send('/sign-in', { name: this.name });
    this.cookie = headers.get('set-cookie')!.split(';')[0]!;
    return this;
  }

  async token(): Promise<string> {
    return (await this.send('/flashsale-token')).body;
  }

  async addToCart(sku: string): Promise<void> {
    await this.submit('/cart', { sku });
  }

  /** Gives the id of the store's order. */
  async checkOut(flashsaleId = ''): Promise<string> {
    return (await this.submit('/orders', { flashsaleId })).split('/').at(-1)!;
  }

  /** Gives the address of the provider's page. */
  goToPayment(orderId: string): Promise<string> {
    return this.submit(`/payments/${orderId}`, { address: `${this.name} Street` });
  }

  async pay(providerPage: string): Promise<void> {
    await this.submit(providerPage, {});
  }

  async sendBack(orderId: string, line: number, returned: number): Promise<void> {
    await this.submit(`/returns/${orderId}`, { line: String(line), returned: String(returned) });
  }

  /** A GET, or with a form a POST. */
  send(path: string, form?: Record<string, string>) {
    return this.store.patiently(`${this.name} could not reach ${path}`, async () => {
      const response = await fetch(new URL(path, this.store.url), {
        ...(form && { method: 'POST', body: new URLSearchParams(form).toString() }),
        headers: { cookie: this.cookie },
        redirect: 'manual',
      });
      const { status, headers } = response;
      const body = await response.text();
      if (status >= 500) throw new Error(`It answered ${status}`);
      return { status, headers, body };
    });
  }

  private async submit(path: string, form: Record<string, string>): Promise<string> {
    const { status, headers, body } = await this.send(path, form);
    const title = /<h1>(.*)<\/h1>/.exec(body)?.[1];
    if (status !== 303) throw new Error(`${this.name} sent ${JSON.stringify(form)} to ${path}: ${status} ${title}`);
    return headers.get('location')!;
  }
}
