// The demo's shop, with strategies and a payment provider of its own. Its argument is `new`, `again`, `worker` or `alone`.
import { appendFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import vendure from '@vendure/core';
import { FlashsalePlugin } from 'flashsale-vendure';
import { config, openShop } from '../demo/shop.js';

const [mode] = process.argv.slice(2);
const { CHARGES_FILE, FLASHSALE_URL, FLASHSALE_KEY, JWT_SECRET } = process.env;

/** Like a real provider, it has the money a moment before Vendure hears so. */
const provider = new vendure.PaymentMethodHandler({
  code: 'provider',
  description: [],
  args: {},
  async createPayment(_, order, amount, __, { state = 'Settled' }) {
    appendFileSync(
      CHARGES_FILE,
      `${JSON.stringify({ code: order.code, amount, skus: order.lines.map((line) => line.productVariant.sku) })}\n`,
    );
    await sleep(300);
    return { amount, state, transactionId: order.code };
  },
  settlePayment: () => ({ success: true }),
  cancelPayment: () => ({ success: true }),
  // A refund that it does not answer stays pending.
  createRefund: (_, { reason }) => reason !== 'slow' && { state: 'Settled' },
});

/** A tenth off from three units. It keeps a private field, which `init` must reach. */
class BulkPrices {
  #bulk;
  init() {
    this.#bulk = 3;
  }
  calculateUnitPrice(_, { listPrice, listPriceIncludesTax }, __, ___, quantity) {
    return { price: quantity >= this.#bulk ? listPrice * 0.9 : listPrice, priceIncludesTax: listPriceIncludesTax };
  }
}

class NewestLocationFirst extends vendure.MultiChannelStockLocationStrategy {
  forAllocation(ctx, locations, line, quantity) {
    const newestFirst = locations.toSorted((one, other) => other.id - one.id);
    return super.forAllocation(ctx, newestFirst, line, quantity);
  }
}

const plugin = FlashsalePlugin.init({
  url: FLASHSALE_URL,
  adminToken: FLASHSALE_KEY,
  jwtSecret: JWT_SECRET,
  claims: (_, customer) => ({ email: customer.emailAddress, sub: 'somebody else' }),
});

const testConfig = {
  ...config,
  authOptions: {
    ...config.authOptions,
    passwordHashingStrategy: { hash: async (text) => text, check: async (text, hash) => text === hash },
  },
  dbConnectionOptions: { ...config.dbConnectionOptions, synchronize: mode === 'new', poolSize: 50 },
  paymentOptions: { paymentMethodHandlers: [...config.paymentOptions.paymentMethodHandlers, provider] },
  orderOptions: { orderItemPriceCalculationStrategy: new BulkPrices() },
  catalogOptions: { stockLocationStrategy: new NewestLocationFirst() },
  taxOptions: { taxZoneStrategy: new vendure.AddressBasedTaxZoneStrategy() },
  customFields: { OrderLine: [{ name: 'giftNote', type: 'string' }] },
  plugins: mode === 'alone' ? [] : [plugin],
};

if (mode === 'worker') {
  await vendure.bootstrapWorker(testConfig);
  console.error('The worker is listening for work');
} else {
  await openShop(testConfig);
}
