// A small Vendure shop. The line with FlashsalePlugin is all that it adds for flashsale.
import { readFileSync } from 'node:fs';
import vendure from '@vendure/core';
import { FlashsalePlugin } from 'flashsale-vendure';

process.env.VENDURE_DISABLE_TELEMETRY = 'true';

const { PORT, DATABASE_URL, SUPERADMIN_PASSWORD, COOKIE_SECRET, FLASHSALE_URL, FLASHSALE_KEY, JWT_SECRET } =
  process.env;

const FILES = { '/': ['storefront.html', 'text/html'], '/storefront.js': ['storefront.js', 'text/javascript'] };

function storefront(request, response, next) {
  if (!Object.hasOwn(FILES, request.path)) return next();
  const [name, type] = FILES[request.path];
  response
    .type(type)
    .send(readFileSync(new URL(name, import.meta.url), 'utf8').replace('FLASHSALE_URL', FLASHSALE_URL));
}

const database = new URL(DATABASE_URL);

export const config = {
  apiOptions: {
    hostname: '127.0.0.1',
    port: Number(PORT),
    cors: false,
    csrfPrevention: true,
    middleware: [{ route: '/', handler: storefront, beforeListen: true }],
  },
  authOptions: {
    tokenMethod: ['cookie', 'bearer'],
    requireVerification: false,
    superadminCredentials: { identifier: 'superadmin', password: SUPERADMIN_PASSWORD },
    cookieOptions: { secret: COOKIE_SECRET, sameSite: 'strict' },
  },
  dbConnectionOptions: {
    type: 'mysql',
    host: database.hostname,
    port: Number(database.port),
    username: database.username,
    password: decodeURIComponent(database.password),
    database: database.pathname.slice(1),
    extra: { allowPublicKeyRetrieval: true },
    // A real shop runs migrations.
    synchronize: true,
  },
  paymentOptions: { paymentMethodHandlers: [vendure.dummyPaymentHandler] },
  logger: new vendure.DefaultLogger({ level: vendure.LogLevel.Warn }),
  plugins: [
    vendure.DefaultSchedulerPlugin.init(),
    FlashsalePlugin.init({ url: FLASHSALE_URL, adminToken: FLASHSALE_KEY, jwtSecret: JWT_SECRET }),
  ],
};

const PRODUCTS = [
  { sku: 'RUNNER', name: 'Runner', price: 24000, stockOnHand: 200 },
  { sku: 'SOCKS', name: 'Socks', price: 1500, stockOnHand: 400 },
];

/** Starts the server, and stocks the shop if it is new. */
export async function openShop(shopConfig) {
  const app = await vendure.bootstrap(shopConfig);
  if ((await app.get(vendure.TransactionalConnection).rawConnection.getRepository(vendure.Product).count()) === 0) {
    await stock(app);
  }
  console.error(`Vendure is listening on http://127.0.0.1:${PORT}`);
}

async function stock(app) {
  const card = { code: vendure.dummyPaymentHandler.code, arguments: [{ name: 'automaticSettle', value: 'true' }] };
  await app.get(vendure.Populator).populateInitialData({
    defaultLanguage: 'en',
    defaultZone: 'Home',
    countries: [{ name: 'United States', code: 'US', zone: 'Home' }],
    taxRates: [{ name: 'Sales tax', percentage: 10 }],
    shippingMethods: [{ name: 'Standard', price: 500 }],
    paymentMethods: [{ name: 'Card', handler: card }],
    collections: [],
  });
  const ctx = await app.get(vendure.RequestContextService).create({ apiType: 'admin' });
  for (const { name, ...variant } of PRODUCTS) {
    const translations = [{ languageCode: 'en', name, slug: name.toLowerCase(), description: '' }];
    const product = await app.get(vendure.ProductService).create(ctx, { translations });
    const input = { ...variant, productId: product.id, translations: [{ languageCode: 'en', name }] };
    await app.get(vendure.ProductVariantService).create(ctx, [input]);
  }
}
