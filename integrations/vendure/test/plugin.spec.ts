import { join } from 'node:path';
import { bodyOf, eventually, type Resource, unique, until } from '../../../test/support/index.js';
import { describeInChromium, useChromium } from '../../../test/web/chromium.js';
import { demoSale } from '../demo/sale.js';
import { crowdTests } from './crowd.js';
import { Customer, signIn } from './customers.js';
import { REFUSAL, Vendure } from './vendure.js';

// One file, since Vendure takes long to boot. It adds 10% tax and 5.00 for shipping.
const vendure = new Vendure();
const { flashsale } = vendure;
beforeAll(() => vendure.open());
afterAll(async () => {
  await vendure.close();
  if (process.env.VENDURE_LOG) process.stderr.write(vendure.log);
});

const DECLINED = { errorCode: 'PAYMENT_DECLINED_ERROR' };

function untilFree(variant: { id: string }, free: number): Promise<void> {
  return eventually(async () => expect(await vendure.stock(variant)).toMatchObject({ free }));
}

/** A variant that usually costs 100.00, a sale of some of its units at 60.00, and two customers. */
async function setUp({
  onHand = 10,
  stock = 4,
  price = 6000,
  variantFields = {},
  ...saleFields
}: Record<string, any> = {}) {
  const variant = await vendure.addVariant(onHand, variantFields);
  const sale = await flashsale.openSale({
    currency: 'USD',
    limitPerBuyer: 5,
    items: [{ sku: variant.sku, price, stock }],
    ...saleFields,
  });
  const [alice, bob] = await signIn(vendure, 2);
  return { variant, sale, alice: alice!, bob: bob! };
}

async function win(customer: Customer, sale: Resource, quantity = 1) {
  const won = await flashsale.buy(sale, customer.id, { quantity });
  return { won, cart: await customer.addWon(won) };
}

/** flashsale's order, once it has heard all about Vendure's. */
async function reported(order: { id: string }, won: Resource) {
  await vendure.untilReported(order);
  return flashsale.readOrder(won);
}

function setStock({ id }: { id: string }, fields: object) {
  const update = 'mutation ($input: [UpdateProductVariantInput!]!) { updateProductVariants(input: $input) { id } }';
  return vendure.admin(update, { input: [{ id, ...fields }] });
}

describe('stock', () => {
  it.concurrent('is set aside for a sale, and the ordinary cart sells the rest by the shop’s own prices', async () => {
    const { variant, sale, alice, bob } = await setUp({ latePaymentSeconds: 0 });
    await untilFree(variant, 6);
    await bodyOf(flashsale.adjustStock(sale, 3));
    await untilFree(variant, 3);

    expect(await bob.addItem(variant, 4)).toMatchObject({ errorCode: 'INSUFFICIENT_STOCK_ERROR' });
    expect(await bob.checkOut()).toMatchObject({ state: 'PaymentSettled', lines: [{ quantity: 3, unitPrice: 9000 }] });
    await win(alice, sale, 3);
    const order = await alice.checkOut();
    expect(order).toMatchObject({ state: 'PaymentSettled', totalWithTax: 20300, lines: [{ unitPrice: 6000 }] });
    expect(await vendure.ship(order)).toMatchObject({ state: 'Pending' });
    expect(await vendure.stock(variant)).toEqual({ onHand: 7, free: 0 });

    await bodyOf(flashsale.control(sale, 'end'));
    await untilFree(variant, 4);
  });

  it.concurrent('that Vendure lacks is taken off the sale, with the reason', async () => {
    const [few, unknown] = [await vendure.addVariant(2), unique('UNKNOWN')];
    const items = [few.sku, unknown].map((sku) => ({ sku, price: 100, stock: 5 }));
    const sale = await flashsale.openSale({ currency: 'USD', items });

    await eventually(async () =>
      expect((await flashsale.readSale(sale)).items).toMatchObject([{ stock: 2 }, { stock: 0 }]),
    );
    await flashsale.untilPersisted(sale);
    const moves = await flashsale.admin.list(`/v1/admin/events?saleId=${sale.id}&type=stock.moved`);
    expect(moves.flatMap(({ data }) => data.reason ?? []).sort((a, b) => a.localeCompare(b))).toEqual([
      expect.stringContaining('no variant with this SKU'),
      'Vendure lacks 3 of the units.',
    ]);
    expect(vendure.log).toContain(`SKU ${few.sku}: Vendure lacks 3`);
  });

  it.concurrent('that a recount finds missing is charged to nobody', async () => {
    const { variant, sale, alice, bob } = await setUp({ onHand: 2, stock: 2 });
    for (const customer of [alice, bob]) {
      await win(customer, sale);
      await customer.arrangePayment();
    }

    await setStock(variant, { stockOnHand: 1 });

    expect(await Promise.all([bob.pay(), alice.pay()])).toMatchObject([DECLINED, { state: 'PaymentSettled' }]);
    expect(vendure.charges(variant)).toHaveLength(1);
  });

  it.concurrent('is held across locations, and ships from the one that the shop’s strategy picks', async () => {
    const { id } = await vendure.admin('mutation { createStockLocation(input: { name: "Second" }) { id } }');
    const stockLevels = [1, id].map((stockLocationId) => ({ stockLocationId, stockOnHand: 2 }));
    const { variant, sale, alice } = await setUp({ stock: 3, variantFields: { stockLevels, stockOnHand: undefined } });
    await untilFree(variant, 1);

    await win(alice, sale, 2);
    await vendure.ship(await alice.checkOut());

    const levels = await vendure.sql(
      'SELECT * FROM $.stock_level WHERE productVariantId = ? ORDER BY stockLocationId',
      [variant.id],
    );
    expect(levels).toMatchObject([
      { stockOnHand: 2, stockAllocated: 1 },
      { stockOnHand: 0, stockAllocated: 0 },
    ]);
  });

  it.concurrent('of a variant that has been disabled is not sold', async () => {
    const { sale, alice } = await setUp({ variantFields: { enabled: false } });

    await expect(win(alice, sale)).rejects.toMatchObject({ code: 'insufficient_stock' });
  });

  it.concurrent('that two items share is sold under its owner’s SKU only', async () => {
    const [owner, sharer] = [await vendure.addVariant(3), await vendure.addVariant(3)];
    const items = [
      { sku: sharer.sku, price: 100, stockOf: owner.sku },
      { sku: owner.sku, price: 200, stock: 2 },
    ];
    const sale = await flashsale.openSale({ currency: 'USD', items });
    const [alice] = await signIn(vendure, 1);
    const won = await flashsale.buy(sale, alice!.id, { sku: sharer.sku });

    await expect(alice!.addWon(won)).rejects.toMatchObject({ code: 'insufficient_stock' });
    expect(vendure.log).toContain(`SKU ${sharer.sku}: Vendure has no shared stock`);
    await untilFree(owner, 1);
  });

  it.concurrent('that Vendure does not track is bounded by the sale alone', async () => {
    const { variant, sale, alice } = await setUp({ onHand: 0, variantFields: { trackInventory: 'FALSE' } });
    const { won } = await win(alice, sale);

    expect(await reported(await alice.checkOut(), won)).toMatchObject({ status: 'paid' });
    expect(await flashsale.stock(sale)).toMatchObject({ total: 4 });
    expect(await vendure.stock(variant)).toEqual({ onHand: 0, free: 0 });
  });
});

describe('a won line', () => {
  it.concurrent('needs a signed-in customer, whose token has the shop’s claims', async () => {
    const [alice] = await signIn(vendure, 1);
    const nobody = new Customer(vendure, '', '');

    const [, claims] = (await alice!.call('{ flashsaleToken }')).split('.');
    expect(JSON.parse(Buffer.from(claims, 'base64url').toString())).toMatchObject({
      sub: alice!.id,
      email: alice!.token,
    });
    expect(await nobody.call('{ flashsaleToken }')).toBeNull();
    await expect(nobody.addWon({ id: '1' })).rejects.toMatchObject({ code: 'unauthorized' });
    await expect(alice!.addWon({ id: '..' })).rejects.toMatchObject({ code: 'not_found' });
  });

  it.concurrent('is its buyer’s alone, at its quantity, and is charged once', async () => {
    const { variant, sale, alice, bob } = await setUp({ onHand: 4 });
    const { won, cart } = await win(alice, sale);

    await expect(bob.addWon(won)).rejects.toMatchObject({ code: 'not_found' });
    expect((await alice.addWon(won)).lines).toEqual(cart.lines);
    expect(await alice.adjust(cart.lines[0], 2)).toMatchObject({ errorCode: 'ORDER_INTERCEPTOR_ERROR' });
    await expect(alice.adjust(cart.lines[0], 1, 'customFields: { flashsaleOrderId: "1" }')).rejects.toThrow(
      'not defined',
    );
    expect((await alice.adjust(cart.lines[0], 1, 'customFields: { giftNote: "Hi" }')).lines).toEqual(cart.lines);
    await alice.arrangePayment();
    await Promise.all([alice.pay(), alice.pay()]);

    expect(vendure.charges(variant)).toMatchObject([{ amount: 7100 }]);
    await vendure.untilReported(cart);
    await expect(alice.addWon(won)).rejects.toMatchObject({ code: 'invalid_state' });
  });

  it.concurrent('shares an order with ordinary lines, which cannot live on the sale’s units', async () => {
    const { variant, sale, alice, bob } = await setUp({ onHand: 5 });
    await untilFree(variant, 1);
    await alice.addItem(variant);
    const { cart } = await win(alice, sale);
    expect(cart.lines).toMatchObject([{ unitPrice: 10000 }, { unitPrice: 6000 }]);

    await bob.addItem(variant);
    await bob.checkOut();

    expect(await alice.arrangePayment()).toMatchObject({ transitionError: expect.stringContaining('usual price') });
  });

  it.concurrent('leaves the cart when its order ends, also at the last moment', async () => {
    const { variant, sale, alice, bob } = await setUp();
    await alice.addItem(variant);
    const [early, late] = [await win(alice, sale), await win(bob, sale)];
    await bob.arrangePayment();

    await flashsale.cancel(early.won);
    await flashsale.expire(late.won);

    expect(await bob.pay()).toMatchObject({
      ...DECLINED,
      paymentErrorMessage: expect.stringContaining('no longer held'),
    });
    await eventually(async () => expect(await bob.cart()).toMatchObject({ state: 'AddingItems', lines: [] }));
    await eventually(async () => expect((await alice.cart()).lines).toMatchObject([{ unitPrice: 10000 }]));
    expect(vendure.charges(variant)).toEqual([]);
  });

  it.concurrent('of a cart comes and goes with the others, and they are one payment', async () => {
    const [shoes, gift] = [await vendure.addVariant(3), await vendure.addVariant(3)];
    const items = [
      { sku: shoes.sku, price: 6000, stock: 3 },
      { sku: gift.sku, price: 0, stock: 3 },
    ];
    const sale = await flashsale.openSale({ currency: 'USD', carts: true, limitPerBuyer: 5, items });
    const [alice] = await signIn(vendure, 1);
    const won = await flashsale.buyCart(sale, alice!.id, { [shoes.sku]: 2, [gift.sku]: 1 });

    const { lines } = await alice!.addWon(won);
    await alice!.adjust(lines[0], 0);
    await eventually(async () => expect((await alice!.cart()).lines).toEqual([]));
    expect((await alice!.addWon(won.orders[1])).lines).toHaveLength(2);

    const order = await alice!.checkOut();
    const payments = [{ provider: 'vendure', reference: order.code, amount: 12000, adjustment: 0 }];
    expect(await reported(order, won.orders[1])).toMatchObject({ status: 'paid', payments });
  });

  it.concurrent('stays when a guest’s cart is merged in at sign-in', async () => {
    const { variant, sale } = await setUp();
    const account = `emailAddress: "${unique('dana')}@shop.example", password: "dana's password"`;
    const sessionOf = async (token: string | undefined, mutation: string) =>
      (await vendure.post('shop-api', token, `mutation { ${mutation} { ${REFUSAL} } }`)).headers.get(
        'vendure-auth-token',
      )!;
    const logIn = async (token?: string) => {
      const session = await sessionOf(token, `login(${account.replace('emailAddress', 'username')})`);
      return new Customer(vendure, (await vendure.call('shop-api', session, '{ activeCustomer { id } }')).id, session);
    };
    await sessionOf(undefined, `registerCustomerAccount(input: { ${account} })`);
    const { won } = await win(await logIn(), sale);

    const dana = await logIn(
      await sessionOf(undefined, `addItemToOrder(productVariantId: ${variant.id}, quantity: 2)`),
    );

    const order = await dana.checkOut();
    expect(order.lines).toMatchObject([
      { unitPrice: 6000, quantity: 1 },
      { unitPrice: 10000, quantity: 2 },
    ]);
    expect(await reported(order, won)).toMatchObject({ status: 'paid' });
  });
});

describe('money', () => {
  it.concurrent('that is only authorised pays, and goes back when it is cancelled', async () => {
    const { variant, sale, alice } = await setUp();
    const { won } = await win(alice, sale);
    const order = await alice.checkOut('Authorized');
    expect(await reported(order, won)).toMatchObject({ status: 'paid' });

    await vendure.admin(`mutation { cancelPayment(id: ${order.payments[0].id}) { ${REFUSAL} } }`);
    expect(await reported(order, won)).toMatchObject({ status: 'refunded', restockedQuantity: 0 });
    await vendure.cancel(order);

    expect(await reported(order, won)).toMatchObject({ restockedQuantity: 1, payments: [{ refundedAmount: 6000 }] });
    expect(await vendure.stock(variant)).toEqual({ onHand: 10, free: 6 });
  });

  it.concurrent(
    'is reported at the sale’s price despite a coupon, with only the settled refunds of won lines',
    async () => {
      const { variant, sale, alice } = await setUp();
      const couponCode = unique('coupon');
      const actions = [{ code: 'order_percentage_discount', arguments: [{ name: 'discount', value: '50' }] }];
      const translations = [{ languageCode: 'en', name: 'Half' }];
      await vendure.mutate('createPromotion', 'CreatePromotionInput', {
        enabled: true,
        couponCode,
        conditions: [],
        actions,
        translations,
      });
      const { won } = await win(alice, sale, 3);
      await alice.addItem(variant);
      await alice.call(`mutation { applyCouponCode(couponCode: "${couponCode}") { ${REFUSAL} } }`);
      const order = await alice.checkOut();
      expect(order.totalWithTax).toBe(15900);
      const [oneWon, ordinary] = order.lines.map(({ id }: any) => [{ orderLineId: id, quantity: 1 }]);

      await vendure.refund(order, { lines: ordinary, amount: 5500 });
      await vendure.refund(order, { amount: 500 });
      const slow = await vendure.refund(order, { lines: oneWon, amount: 3300, reason: 'slow' });
      expect(await reported(order, won)).toMatchObject({ payments: [{ amount: 18000, refundedAmount: 0 }] });
      await vendure.mutate('settleRefund', 'SettleRefundInput', { id: slow.id, transactionId: 'refund' });
      await vendure.cancel(order, oneWon);

      const returned = { returnedQuantity: 1, restockedQuantity: 1, payments: [{ refundedAmount: 6000 }] };
      expect(await reported(order, won)).toMatchObject({ status: 'paid', ...returned });
      expect(await vendure.stock(variant)).toEqual({ onHand: 10, free: 5 });
    },
  );

  it.concurrent('follows an administrator who lowers a won line, and who cannot raise it', async () => {
    const { variant, sale, alice } = await setUp();
    const { won } = await win(alice, sale, 2);
    const order = await alice.checkOut();
    await vendure.admin(`mutation { transitionOrderToState(id: ${order.id}, state: "Modifying") { ${REFUSAL} } }`);
    const modify = (quantity: number) =>
      vendure.mutate('modifyOrder', 'ModifyOrderInput', {
        dryRun: false,
        orderId: order.id,
        adjustOrderLines: [{ orderLineId: order.lines[0].id, quantity }],
        refund: { paymentId: order.payments[0].id },
      });

    expect(await modify(1)).toEqual({});
    await expect(modify(2)).rejects.toThrow('cannot be changed');

    expect(await reported(order, won)).toMatchObject({ restockedQuantity: 1, payments: [{ refundedAmount: 6000 }] });
    expect(await vendure.stock(variant)).toEqual({ onHand: 10, free: 6 });
  });

  it.concurrent('that flashsale refuses stops the parcel, until the operator applies it', async () => {
    const { variant, sale, alice, bob } = await setUp({ stock: 1 });
    const { won, cart } = await win(alice, sale);
    await alice.arrangePayment();
    await flashsale.expire(won);
    const next = await until(() => flashsale.buy(sale, bob.id));

    // As a provider's webhook does, this records money that has been taken already.
    await vendure.mutate('addManualPaymentToOrder', 'ManualPaymentInput', {
      orderId: cart.id,
      method: 'provider',
      metadata: {},
    });

    const [payment] = (await reported(cart, won)).payments;
    expect(payment).toMatchObject({ status: 'refund_due', reason: 'late' });
    expect(await vendure.ship(cart)).toMatchObject({
      fulfillmentHandlerError: expect.stringContaining('must not ship'),
    });
    const { history } = await vendure.admin(`{ order(id: ${cart.id}) { history { items { data } } } }`);
    expect(JSON.stringify(history)).toContain('Do not ship');
    await untilFree(variant, 8);

    await flashsale.cancel(next);
    await bodyOf(flashsale.admin.post(`/v1/admin/payments/${payment.id}/apply`, {}));
    await untilFree(variant, 9);
    expect(await vendure.ship(cart)).toMatchObject({ state: 'Pending' });
  });

  it.concurrent('is not awaited for an order that Vendure cancels, and a free order can be cancelled too', async () => {
    const { sale, alice } = await setUp();
    const unpaid = await win(alice, sale);
    await vendure.cancel(unpaid.cart);
    expect(await reported(unpaid.cart, unpaid.won)).toMatchObject({ status: 'cancelled' });

    const giveaway = await setUp({ price: 0 });
    const free = await win(giveaway.alice, giveaway.sale);
    const order = await giveaway.alice.checkOut();
    expect(order).toMatchObject({ state: 'PaymentSettled', totalWithTax: 500 });
    await vendure.cancel(order);
    expect(await reported(order, free.won)).toMatchObject({ status: 'cancelled', payments: [] });
    expect(await vendure.stock(giveaway.variant)).toEqual({ onHand: 10, free: 6 });
  });
});

describe('a shop', () => {
  const setChannel = (fields: object) => vendure.mutate('updateChannel', 'UpdateChannelInput', { id: 1, ...fields });

  it('whose prices include tax charges the sale’s price, in each currency’s decimals and less the tax abroad', async () => {
    await setChannel({ pricesIncludeTax: true, availableCurrencyCodes: ['USD', 'JPY', 'KWD'] });
    try {
      const pricesIn = (currencyCode: string) => ({ prices: [{ currencyCode, price: 900_000 }] });
      const [yen, dinar] = await Promise.all([setUp({ currency: 'JPY' }), setUp({ currency: 'KWD', price: 1005 })]);
      await setStock(yen.variant, pricesIn('JPY'));
      const won = await flashsale.buy(yen.sale, yen.alice.id);
      await expect(yen.alice.addWon(won)).rejects.toThrow('only be bought in JPY');

      yen.alice.search = '?currencyCode=JPY';
      expect((await yen.alice.addWon(won)).lines).toMatchObject([{ unitPriceWithTax: 600_000 }]);
      const payments = [{ amount: 6000, currency: 'JPY', status: 'applied' }];
      expect(await reported(await yen.alice.checkOut(), won)).toMatchObject({ payments });

      const abroad = await setUp();
      const translations = '[{ languageCode: en, name: "Japan" }]';
      const { id } = await vendure.admin(
        `mutation { createCountry(input: { code: "JP", enabled: true, translations: ${translations} }) { id } }`,
      );
      await vendure.admin(`mutation { createZone(input: { name: "Untaxed", memberIds: [${id}] }) { id } }`);
      expect((await win(abroad.alice, abroad.sale)).cart.lines).toMatchObject([{ unitPriceWithTax: 6000 }]);
      await abroad.alice.call(
        'mutation { setOrderShippingAddress(input: { streetLine1: "1", countryCode: "JP" }) { __typename } }',
      );
      expect((await abroad.alice.cart()).lines).toMatchObject([{ unitPriceWithTax: 5455 }]);

      dinar.alice.search = '?currencyCode=KWD';
      await expect(win(dinar.alice, dinar.sale)).rejects.toThrow('more decimals');
    } finally {
      await setChannel({ pricesIncludeTax: false });
    }
  });

  it('sells won units in one channel only', async () => {
    const { sale, alice } = await setUp();
    const zones = { defaultTaxZoneId: 1, defaultShippingZoneId: 1 };
    const other = {
      code: 'other',
      token: 'other',
      defaultLanguageCode: 'en',
      defaultCurrencyCode: 'USD',
      pricesIncludeTax: false,
    };
    await vendure.mutate('createChannel', 'CreateChannelInput', { ...other, ...zones });
    alice.search = '?vendure-token=other';

    await expect(win(alice, sale)).rejects.toThrow('This channel has no flash sales');
  });

  it('goes on with ordinary checkouts while flashsale is down, and charges no winner', async () => {
    const { variant, sale, alice, bob } = await setUp();
    const { won } = await win(alice, sale);
    await alice.arrangePayment();

    await flashsale.instance(0).kill();
    try {
      expect(await alice.pay()).toMatchObject({
        ...DECLINED,
        paymentErrorMessage: expect.stringContaining('cannot be reached'),
      });
      await bob.addItem(variant);
      expect(await vendure.ship(await bob.checkOut())).toMatchObject({ state: 'Pending' });
      expect(vendure.charges(variant)).toMatchObject([{ amount: 11500 }]);
    } finally {
      await flashsale.instance(0).start();
    }

    expect(await reported(await alice.pay(), won)).toMatchObject({ status: 'paid' });
  });

  it('lets only one winner at a time wait for a flashsale that hangs', async () => {
    const { sale, alice, bob } = await setUp();
    for (const customer of [alice, bob]) {
      await win(customer, sale);
      await customer.arrangePayment();
    }
    await flashsale.instance(0).kill();
    await alice.pay();
    await flashsale.instance(0).start();

    flashsale.instance(0).signal('SIGSTOP');
    const payments = [alice.pay(), bob.pay()];
    await Promise.race(payments).finally(() => flashsale.instance(0).signal('SIGCONT'));

    const outcomes = (await Promise.all(payments)).map(({ state, errorCode }) => state ?? errorCode);
    expect(new Set(outcomes)).toEqual(new Set([DECLINED.errorCode, 'PaymentSettled']));
  });
});

describe('the plugin refuses to boot', () => {
  const outside = (path: string) => (globalThis as any).requireOutside(join(import.meta.dirname, '..', path));

  it.each([
    [{ url: 'sale.shop.example' }, 'url must be'],
    [{ adminToken: '' }, 'adminToken is missing'],
    [{ holdSeconds: 0.5 }, 'holdSeconds must be'],
  ])('with the option %j', (option, message) => {
    const options = { url: 'http://127.0.0.1', adminToken: 'key', jwtSecret: 'secret', ...option };

    expect(() => outside('').FlashsalePlugin.init(options)).toThrow(message);
  });

  it('where a later plugin adds a way to pay, or orders are split among sellers', () => {
    const { defaultConfig, dummyPaymentHandler, mergeConfig } = outside('node_modules/@vendure/core');
    const { addHooks, assertHooked } = outside('dist/integrations/vendure/src/hooks.js');
    const config = addHooks(mergeConfig(defaultConfig, {}));
    assertHooked(config);

    config.paymentOptions.paymentMethodHandlers.push(dummyPaymentHandler);
    expect(() => assertHooked(config)).toThrow('must come last');
    config.orderOptions.orderSellerStrategy = { splitOrder: () => [] };
    expect(() => assertHooked(addHooks(config))).toThrow('marketplace');
  });
});

describeInChromium('the demo’s storefront', () => {
  const { open } = useChromium();

  it('lets a customer sign in, wait in the room, win, and pay in Vendure’s checkout', async () => {
    const sale = await flashsale.openSale({ ...demoSale(Date.now() - 1000), room: { admitPerSecond: 0 } });
    const { page, faults } = await open(vendure.url);

    await page.getByLabel('Email').fill('erin@shop.example');
    await page.getByLabel('Password').fill("erin's password");
    const joined = page.waitForResponse(
      (reply) => reply.url().endsWith('tickets') && reply.request().method() === 'POST',
    );
    await page.getByRole('button', { name: 'Sign in', exact: true }).click();
    await joined;
    expect(await page.getByRole('button', { name: /^Buy/, disabled: false }).count()).toBe(0);
    await bodyOf(flashsale.admin.patch(`/v1/admin/sales/${sale.id}`, { room: { admitPerSecond: 100 } }));
    await page.getByRole('button', { name: /^Buy/ }).click();
    await page.getByRole('button', { name: /^Pay/ }).click();
    await page.getByRole('cell', { name: '1 × Runner, from the sale' }).waitFor();
    await page.getByLabel('Address').fill('1 Main Street');
    if (process.env.SCREENSHOT) await page.screenshot({ path: process.env.SCREENSHOT });
    await page.getByRole('button', { name: 'Place the order' }).click();

    await page.getByText(/is paid, with \$203\.00/).waitFor();
    await eventually(async () => expect(await flashsale.stock(sale)).toMatchObject({ sold: 1 }));
    expect(faults).toEqual([]);
  });
});

describe('a crowd', () => crowdTests(vendure));
