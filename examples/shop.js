// A whole shop in one file: it logs a buyer in, buys, takes payment, and ships on the signed webhook.
// docs/integrate.md says how to run it.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { createSigner } from 'fast-jwt';
import { AdminClient, BuyerClient } from 'flashsale/client';
import { Webhook } from 'standardwebhooks';

const { FLASHSALE_URL: baseUrl = 'http://127.0.0.1:3000', ADMIN_TOKEN, JWT_SECRET } = process.env;
if (!ADMIN_TOKEN || !JWT_SECRET) throw new Error('Set ADMIN_TOKEN and JWT_SECRET as the service has them.');

/** Refusals are values. A real shop would show the buyer `sold_out` or `limit_reached`; this one gives up. */
function dataOf(result) {
  if (!result.ok) throw new Error(`${result.problem.code}: ${result.problem.detail}`);
  return result.data;
}

// The shop's server opens a sale.
const admin = new AdminClient({ baseUrl, token: ADMIN_TOKEN });
const sale = dataOf(
  await admin.createSale({
    title: 'Example sale',
    currency: 'USD',
    startsAt: new Date(Date.now() - 1000).toISOString(),
    endsAt: new Date(Date.now() + 600_000).toISOString(),
    items: [{ sku: 'MUG-1', price: 1200, stock: 5 }],
  }),
);

// Its order system listens for paid orders. An event can come twice, so it ships each order once.
const shipped = new Set();
const orderSystem = createServer(async (request, response) => {
  let event;
  try {
    event = new Webhook(webhook.secret).verify(await text(request), request.headers);
  } catch {
    return response.writeHead(401).end();
  }
  const order = event.data;
  if (order.saleId === sale.id && !shipped.has(order.id)) {
    shipped.add(order.id);
    console.log(`Shipping order ${order.id} to ${order.buyerId}`);
    orderSystem.emit('shipped');
  }
  response.writeHead(204).end();
});
await once(orderSystem.listen(0, '127.0.0.1'), 'listening');
const url = `http://127.0.0.1:${orderSystem.address().port}/`;
const webhook = dataOf(await admin.createWebhook({ url, types: ['order.paid'] }));

try {
  // Its login gives the buyer a token, and the storefront buys with that.
  const token = createSigner({ key: JWT_SECRET, expiresIn: '15m' })({ sub: 'alice' });
  const storefront = new BuyerClient({ baseUrl, token });
  const order = dataOf(await storefront.buy(sale.id, { sku: 'MUG-1' }));
  console.log(`Order ${order.id} is held until ${order.expiresAt}`);

  // Its checkout takes the money, with 3.00 for shipping, and reports it.
  const shipping = once(orderSystem, 'shipped');
  const money = { amount: order.amount + 300, adjustment: 300, currency: order.currency };
  const payment = dataOf(await admin.recordPayment(order.id, { provider: 'till', reference: 'receipt-1', ...money }));
  console.log(`Payment ${payment.id} is ${payment.status}`);
  await shipping;
} finally {
  await admin.deleteWebhook(webhook.id);
  orderSystem.close();
}
