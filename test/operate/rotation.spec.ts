import { createHmac, generateKeyPairSync, randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { SignJWT } from 'jose';
import { Webhook } from 'standardwebhooks';
import { LocalServer } from '../integrate/local-server.js';
import {
  alipay,
  type Message,
  notify,
  PROVIDER_SETTINGS,
  stripe,
  tradeFor,
  TWO_PEMS,
  wechat,
} from '../integrate/providers.js';
import {
  ADMIN_TOKEN,
  bodyOf,
  type Env,
  eventually,
  type Instance,
  JWT_SECRET,
  outcomeOf,
  type Reply,
  type Resource,
  signToken,
  SKU,
  unique,
  until,
  useShop,
} from '../support/index.js';

// The steps are those of "Change a secret" in docs/deploy.md.

const AUDIENCE = 'flashsale';
const newSecret = () => randomBytes(16).toString('hex');
const NEW = {
  ADMIN_TOKEN: newSecret(),
  JWT_SECRET: newSecret(),
  ROOM_SECRET: newSecret(),
  STRIPE_WEBHOOK_SECRET: `whsec_${newSecret()}`,
  WECHAT_API_V3_KEY: newSecret(),
};
type Secrets = typeof NEW;

const NEW_PEM = TWO_PEMS.slice(TWO_PEMS.lastIndexOf('-----BEGIN'));
const loginKeys = generateKeyPairSync('ec', { namedCurve: 'P-256' });

const shop = useShop({ instances: 2, env: { ...PROVIDER_SETTINGS, WEBHOOK_ALLOW_PRIVATE: 'true' } });

const asSecondaries = (secrets: Partial<Env>): Env =>
  Object.fromEntries(Object.entries(secrets).map(([name, value]) => [`${name}_SECONDARY`, value]));
const asProviderKeys = (pems: string): Env => ({ WECHAT_PUBLIC_KEY: pems, ALIPAY_PUBLIC_KEY: pems });

/** The shop's login and server, its buyers and the providers, each with the secret that it has been given. */
class World {
  hasNewProviderKeys = false;
  signsWithKeySet = false;
  /** Has had its turn, and keeps its login and its ticket. */
  regular!: { token: string; ticket: string };

  constructor(
    public secrets: Secrets,
    public shopKey: string,
    readonly sale: Resource,
  ) {}

  async login(sub = unique('buyer')): Promise<string> {
    if (!this.signsWithKeySet) return signToken({ sub, aud: AUDIENCE }, this.secrets.JWT_SECRET);
    return new SignJWT({ sub, aud: AUDIENCE })
      .setProtectedHeader({ alg: 'ES256', kid: 'first' })
      .setExpirationTime('1h')
      .sign(loginKeys.privateKey);
  }

  post(token: string, path: string, body: object, on?: Instance): Promise<Reply> {
    return shop.withToken(token).post(`/v1/sales/${this.sale.id}/${path}`, body, { on });
  }

  /** Stands for the wait until old logins and tickets are used up. */
  async replaceRegular(): Promise<void> {
    const token = await this.login();
    const { ticket } = await bodyOf(this.post(token, 'room/tickets', {}));
    // Each instance sees the front move by itself, up to one lease after the other.
    for (const on of shop.instances) await until(() => bodyOf(this.post(token, 'room/passes', { ticket }, on)));
    this.regular = { token, ticket };
  }

  /** What one instance signs, the other must accept. Gives the ids of the orders that were paid. */
  async round(one: Instance, other: Instance): Promise<string[]> {
    const newcomer = await this.login();
    const joined = await bodyOf(this.post(newcomer, 'room/tickets', {}, one));
    const asked = await this.post(newcomer, 'room/passes', { ticket: joined.ticket }, other);
    expect([201, 'waiting']).toContain(outcomeOf(asked));

    const { token, ticket } = this.regular;
    const { pass } = await bodyOf(this.post(token, 'room/passes', { ticket }, one));
    const paid: string[] = [];
    for (const way of ['stripe', 'wechat', 'alipay', 'key'] as const) {
      const order = await bodyOf(this.post(token, 'orders', { sku: SKU, pass }, other));
      await bodyOf(way === 'key' ? this.payWithKey(order, one) : notify(shop, this.notice(way, order), { on: one }));
      const owner = shop.withToken(this.secrets.ADMIN_TOKEN);
      expect(await bodyOf(owner.get(`/v1/admin/orders/${order.id}`, { on: other }))).toMatchObject({ status: 'paid' });
      paid.push(order.id);
    }
    return paid;
  }

  notice(provider: 'stripe' | 'wechat' | 'alipay', order: object): Message {
    const [trade, twist] = [tradeFor(order), { nextKey: this.hasNewProviderKeys }];
    if (provider === 'alipay') return alipay.paid(trade, twist);
    if (provider === 'wechat') return wechat.paid(trade, twist, this.secrets.WECHAT_API_V3_KEY);
    const { body } = stripe.paid(trade);
    const time = Math.floor(Date.now() / 1000);
    const signature = createHmac('sha256', this.secrets.STRIPE_WEBHOOK_SECRET).update(`${time}.${body}`).digest('hex');
    return { provider, body, headers: { 'stripe-signature': `t=${time},v1=${signature}` } };
  }

  payWithKey({ id, amount, currency }: Resource, on?: Instance): Promise<Reply> {
    const payment = { provider: 'bank', reference: unique('ref'), amount, currency };
    return shop.withToken(this.shopKey).post(`/v1/admin/orders/${id}/payments`, payment, { on });
  }
}

// While an instance restarts, rounds without a pause would take the CPU that it needs.
const PAUSE_IN_RESTART_MS = 500;

/** Round after round, on the instances that a load balancer would have in service. Nothing is sent twice. */
class Traffic {
  readonly paid: string[] = [];
  private inService = shop.instances;
  private rounds = 0;
  private isOver = false;
  private isRestarting = false;
  private readonly running: Promise<void>;

  constructor(world: World) {
    this.running = this.run(world);
    // `untilUsed` reports it.
    this.running.catch(() => {});
  }

  /** Until a round has begun and ended in each direction. */
  untilUsed(): Promise<void> {
    return this.untilEnded(3);
  }

  private async untilEnded(rounds: number): Promise<void> {
    const wanted = this.rounds + rounds;
    await Promise.race([this.running, until(() => this.isOver || this.rounds >= wanted)]);
  }

  async restartEachWith(settings: Env): Promise<void> {
    Object.assign(shop.env, settings);
    for (const instance of shop.instances) {
      this.inService = shop.instances.filter((each) => each !== instance);
      // The running round may still be using it, and the next has the other instance alone.
      await this.untilEnded(2);
      this.isRestarting = true;
      await instance.restart();
      this.isRestarting = false;
      this.inService = shop.instances;
      await this.untilUsed();
    }
  }

  async stop(): Promise<void> {
    this.isOver = true;
    await this.running;
  }

  private async run(world: World): Promise<void> {
    for (; !this.isOver; this.rounds++) {
      const at = (n: number) => this.inService[(this.rounds + n) % this.inService.length]!;
      this.paid.push(...(await world.round(at(0), at(1))));
      if (this.isRestarting) await sleep(PAUSE_IN_RESTART_MS);
    }
  }
}

/** Has a path for each endpoint, and drops what comes to one whose secret it does not have yet. */
async function startReceiver() {
  const secrets = new Map<string, string>();
  const paid = new Set<string>();
  const refused: unknown[] = [];
  const server = await LocalServer.start((response, { url, body, headers }) => {
    try {
      const secret = secrets.get(url);
      if (secret) paid.add((new Webhook(secret).verify(body, headers as Record<string, string>) as any).data.id);
    } catch (error) {
      refused.push(error);
    }
    response.end();
  });
  const subscribe = async (adminToken: string, path: string): Promise<Resource> => {
    const endpoint = { url: server.url + path, types: ['order.paid'] };
    const webhook = await bodyOf(shop.withToken(adminToken).post('/v1/admin/webhooks', endpoint));
    secrets.set(path, webhook.secret);
    return webhook;
  };
  return { paid, refused, subscribe };
}

it('fails no request while every secret is changed, and then takes none of the old ones', async () => {
  const [{ secret: generated }] = await shop.sql("SELECT secret FROM secrets WHERE name = 'ROOM_SECRET'");
  const { STRIPE_WEBHOOK_SECRET, WECHAT_API_V3_KEY } = PROVIDER_SETTINGS;
  const old = { ADMIN_TOKEN, JWT_SECRET, ROOM_SECRET: generated, STRIPE_WEBHOOK_SECRET, WECHAT_API_V3_KEY };
  const jwk = { ...loginKeys.publicKey.export({ format: 'jwk' }), kid: 'first' };
  const keyServer = await LocalServer.start((response) => response.end(JSON.stringify({ keys: [jwk] })));
  const receiver = await startReceiver();
  const oldWebhook = await receiver.subscribe(ADMIN_TOKEN, '/first');
  const oldKey = await bodyOf(shop.admin.post('/v1/admin/keys', { name: 'first', role: 'shop' }));
  const room = { admitPerSecond: 100_000, passSeconds: 1800 };
  const sale = await shop.openSale({ stock: 1_000_000, limitPerBuyer: null, room });
  const world = new World(old, oldKey.token, sale);
  await world.replaceRegular();
  const before = Object.assign(new World(old, oldKey.token, sale), { regular: world.regular });
  const oldPass = (await bodyOf(world.post(world.regular.token, 'room/passes', { ticket: world.regular.ticket }))).pass;
  const owner = shop.withToken(NEW.ADMIN_TOKEN);

  const traffic = new Traffic(world);
  try {
    await traffic.restartEachWith({ ...asSecondaries(NEW), ...asProviderKeys(TWO_PEMS) });
    Object.assign(world, { secrets: NEW, hasNewProviderKeys: true });
    await traffic.restartEachWith({ ...NEW, ...asSecondaries(old) });
    await world.replaceRegular();

    world.shopKey = (await bodyOf(owner.post('/v1/admin/keys', { name: 'second', role: 'shop' }))).token;
    await receiver.subscribe(NEW.ADMIN_TOKEN, '/second');
    const paidBefore = [...traffic.paid];
    await traffic.untilUsed();
    await until(() => traffic.paid.slice(0, paidBefore.length + 4).every((id) => receiver.paid.has(id)));
    await bodyOf(owner.delete(`/v1/admin/keys/${oldKey.id}`));
    await bodyOf(owner.delete(`/v1/admin/webhooks/${oldWebhook.id}`));

    // The last step for the others is the first of the move to a key set.
    await traffic.restartEachWith({
      ...asSecondaries(Object.fromEntries(Object.keys(NEW).map((name) => [name, undefined]))),
      ...asProviderKeys(NEW_PEM),
      JWT_SECRET: undefined,
      JWT_SECRET_SECONDARY: NEW.JWT_SECRET,
      JWT_JWKS_URL: keyServer.url,
      JWT_AUDIENCE: AUDIENCE,
    });
    world.signsWithKeySet = true;
    await traffic.untilUsed();
    await world.replaceRegular();
    await traffic.restartEachWith({ JWT_SECRET_SECONDARY: undefined });
  } finally {
    await traffic.stop();
  }

  await eventually(() => expect(traffic.paid.filter((id) => !receiver.paid.has(id))).toEqual([]));
  expect(receiver.refused).toEqual([]);
  const { items } = await bodyOf(owner.get(`/v1/admin/sales/${sale.id}/stock`));
  expect(items).toMatchObject([{ reserved: 0, sold: traffic.paid.length }]);

  const order = { id: traffic.paid[0]!, amount: 1, currency: 'CNY' };
  const { sub } = JSON.parse(Buffer.from(oldPass.split('.')[1], 'base64url').toString());
  const sameBuyer = await world.login(sub);
  const refusals = await Promise.all([
    shop.admin.get('/v1/admin/me'),
    before.payWithKey(order),
    ...[JWT_SECRET, NEW.JWT_SECRET].map((key) =>
      world.post(signToken({ sub, aud: AUDIENCE }, key), 'room/tickets', {}),
    ),
    ...(['stripe', 'wechat', 'alipay'] as const).map((provider) => notify(shop, before.notice(provider, order))),
    world.post(sameBuyer, 'room/passes', { ticket: before.regular.ticket }),
    world.post(sameBuyer, 'orders', { sku: SKU, pass: oldPass }),
  ]);
  expect(refusals.map(outcomeOf)).toEqual([...Array(7).fill('unauthorized'), 'invalid_ticket', 'pass_required']);
}, 600_000);
