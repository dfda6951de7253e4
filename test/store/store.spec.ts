import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { deliverTo, PROVIDER_SETTINGS, stripe, tradeFor } from '../integrate/providers.js';
import { bodyOf, type Resource, useShop } from '../support/index.js';
import { compareBooks, NO_FAULTS } from './books.js';
import { Customer, EXAMPLE, ExampleStore, FIRST_STOCK, SHIPPING } from './example-store.js';
import { saleNight } from './sale-night.js';

const seed = process.env.SEED ?? '1';
const ITEMS = [
  { sku: 'RUNNER', price: 18_000, stock: 10 },
  { sku: 'SOCKS', price: 3000, stock: 10 },
];

const { STRIPE_WEBHOOK_SECRET } = PROVIDER_SETTINGS;
const shop = useShop({
  instances: 2,
  env: { WEBHOOK_ALLOW_PRIVATE: 'true', EXPIRY_GRACE_SECONDS: '1', STRIPE_WEBHOOK_SECRET },
});
const openSale = (items = ITEMS) => shop.openSale({ currency: 'USD', carts: true, limitPerBuyer: 3, items });

let store: ExampleStore;
const openStore = (nodeArgs?: string[]) => (store = new ExampleStore(shop, nodeArgs)).open();

describe('a sale night at the example store', () => {
  afterEach(() => store.close());

  it('charges right, ships once and counts truly for 300 buyers, while the store, the service and webhooks fail', async () => {
    await openStore();
    const { sale, winners } = await saleNight(shop, store, { seed, buyers: 300, kills: true });

    const { faults, payments, statement, parcels } = await compareBooks(shop, store, sale);
    expect(faults).toEqual(NO_FAULTS);

    const shipped = new Set(parcels.map(({ orderId }) => orderId));
    const habitsOf = (isShipped: boolean) =>
      new Set(winners.filter(({ orderId }) => shipped.has(orderId) === isShipped).map(({ habit }) => habit));
    expect(habitsOf(true)).toEqual(new Set(['pays', 'two tabs', 'last moment', 'pays twice', 'too late', 'returns']));
    expect(habitsOf(false)).toEqual(new Set(['abandons', 'too late']));
    expect(new Set(payments.map(({ reason }) => reason))).toEqual(new Set([null, 'duplicate', 'late']));
    expect(new Set(statement.map(({ kind }) => kind))).toEqual(new Set(['payment', 'refund']));
    expect(winners.length).toBeGreaterThanOrEqual(240);
  }, 240_000);

  it('fails those checks when the checkout call is taken out', async () => {
    await openStore(['--import', pathToFileURL(join(import.meta.dirname, 'without-checkout.js')).href]);
    const { sale } = await saleNight(shop, store, { seed, buyers: 14, kills: false });

    const { faults } = await compareBooks(shop, store, sale);
    expect(faults.chargedInTwoOrders).not.toEqual([]);
    expect(faults.shippedTooOften).not.toEqual([]);
  });
});

describe('the example store', () => {
  beforeAll(() => openStore());
  afterAll(() => store.close());

  const signIn = (name: string) => new Customer(store, name).signIn();
  const parcelsTo = (name: string) => store.data.parcels.filter(({ address }) => address === `${name} Street`);

  async function goToPayment(customer: Customer, won: Resource): Promise<string> {
    return customer.goToPayment(await customer.checkOut(won.id));
  }

  it('ships nothing for an order that was refunded while the store was down', async () => {
    const sale = await openSale();
    const alice = await signIn('alice');
    const order = await shop.buy(sale, 'alice');
    const page = await goToPayment(alice, order);

    await store.kill();
    await alice.pay(page);
    const money = { amount: order.amount + SHIPPING, adjustment: SHIPPING };
    const payment = await bodyOf(
      shop.pay(order, { provider: 'stand-in', reference: page.split('/').at(-1), ...money }),
    );
    await bodyOf(shop.refund(payment));
    await store.start();
    await store.untilQuiet(sale);

    expect(payment.status).toBe('applied');
    expect(parcelsTo('alice')).toEqual([]);
  });

  it('ships a free item only once it has an address, and only once', async () => {
    const sale = await openSale([{ sku: 'SOCKS', price: 0, stock: 1 }]);
    const bob = await signIn('bob');
    const order = await shop.buy(sale, 'bob');
    await store.untilQuiet(sale);
    const orderId = await bob.checkOut(order.id);
    expect(store.data.parcels.filter((parcel) => parcel.orderId === orderId)).toEqual([]);

    await bob.pay(await bob.goToPayment(orderId));
    await store.untilQuiet(sale);

    expect(await bob.checkOut(order.id)).toBe(orderId);
    expect(parcelsTo('bob')).toMatchObject([{ lines: [{ orderId: order.id, quantity: 1 }] }]);
  });

  it("gives no token to a stranger, and no checkout of another buyer's order", async () => {
    const order = await shop.buy(await openSale(), 'carol');
    const dave = await signIn('dave');

    expect((await new Customer(store, 'nobody').send('/flashsale-token')).status).toBe(401);
    expect((await dave.send('/orders', { flashsaleId: order.id })).status).toBe(409);
    expect((await shop.readOrder(order)).checkoutReference).toBeNull();
  });

  it('sells from its own stock without flashsale, and refunds a second payment itself', async () => {
    const erin = await signIn('erin');
    await erin.addToCart('LACES');
    const orderId = await erin.checkOut();
    for (const page of [await erin.goToPayment(orderId), await erin.goToPayment(orderId)]) await erin.pay(page);
    await store.untilNotified();

    const charges = (await store.charges()).filter((charge) => charge.orderId === orderId);
    expect(new Set(charges.map(({ refunded }) => refunded))).toEqual(new Set([0, 600 + SHIPPING]));
    expect(parcelsTo('erin')).toHaveLength(1);
    expect(store.data.stock.LACES).toBe(FIRST_STOCK - 1);
  });

  it('has Stripe charge for a whole cart, and ships it on the event alone', async () => {
    const sale = await openSale();
    const frank = await signIn('frank');
    const cart = await shop.buyCart(sale, 'frank', { RUNNER: 1, SOCKS: 1 });
    const orderId = await frank.checkOut(cart.id);
    await frank.goToPayment(orderId);

    const { stripeSession } = jest.requireActual(join(EXAMPLE, 'stripe-session.js'));
    const { line_items: items, metadata } = stripeSession(store.data.orders[orderId].won, store.url);
    const amount = items.reduce((sum: number, item: any) => sum + item.quantity * item.price_data.unit_amount, 0);
    await deliverTo(shop, [stripe.paid(tradeFor(cart, { orderId: metadata.flashsale_order_id, amount }))]);
    await store.untilQuiet(sale);

    expect(amount).toBe(21_000);
    expect(parcelsTo('frank')).toMatchObject([{ lines: [{ sku: 'RUNNER' }, { sku: 'SOCKS' }] }]);
  });
});

describe('the guide', () => {
  const source = (file: string) => readFileSync(join(EXAMPLE, file), 'utf8');

  it('takes every snippet from a file of the example that the tests run', () => {
    // The widget's tests run the first two in a browser, and this file runs the rest.
    const files = ['browser.js', 'pages.js', 'store.js', 'flashsale.js', 'connect.js', 'stripe-session.js'];
    const bare = (code: string) => code.replace(/\s+/g, '');
    const guide = readFileSync(join(EXAMPLE, '../../docs/integrate.md'), 'utf8');
    const snippets = [...guide.matchAll(/```(\w*)\n(.*?)```/gs)].filter(([, language]) => language !== 'mermaid');

    const strays = snippets.filter(([, , code]) => !files.some((file) => bare(source(file)).includes(bare(code!))));
    expect(strays.map(([snippet]) => snippet)).toEqual([]);
    expect(snippets.length).toBeGreaterThan(5);
  });

  it('is right that the store adds under 80 lines', () => {
    expect(source('flashsale.js').split('\n').length).toBeLessThan(80);
  });
});
