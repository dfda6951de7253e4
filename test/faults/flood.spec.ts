import { Wire } from '../core/wire.js';
import { ADMIN_TOKEN, signToken, SKU, times, untilTime, useShop } from '../support/index.js';

const CROWD = 100;

const shop = useShop({ instances: [{ role: 'api' }, { role: 'worker' }], env: { EXPIRY_GRACE_SECONDS: '300' } });

function post(path: string, token: string, fields: object): Promise<Wire> {
  const body = JSON.stringify(fields);
  const headers = `host: shop\r\nauthorization: Bearer ${token}\r\ncontent-length: ${body.length}\r\n`;
  return new Wire(shop).send(`POST ${path} HTTP/1.1\r\n${headers}\r\n${body}`);
}

it('keeps the unit for a payer whose connection waits behind a flood until after the deadline', async () => {
  const sale = await shop.openSale({ stock: 1, paymentWindowSeconds: 2, paymentGraceSeconds: 0 });
  const order = await shop.buy(sale);
  const payment = { provider: 'bank', reference: order.id, amount: order.amount, currency: order.currency };
  const buy = (n: number) => post(`/v1/sales/${sale.id}/orders`, signToken({ sub: `rival-${n}` }), { sku: SKU });
  const sendAll = async () => {
    const rivals = await times(CROWD, buy);
    const payer = await post(`/v1/admin/orders/${order.id}/payments`, ADMIN_TOKEN, payment);
    // The worker looks twice in this time.
    await untilTime(order.expiresAt, 1200);
    return { rivals, payer };
  };

  // A real flood would need the whole machine to keep the process from accepting for as long.
  shop.instance(0).signal('SIGSTOP');
  const { rivals, payer } = await sendAll().finally(() => shop.instance(0).signal('SIGCONT'));

  expect(await payer.untilAnswered()).toEqual([201]);
  for (const rival of rivals) expect(await rival.untilAnswered()).not.toEqual([201]);
  // Version 3 would mean that it had expired first.
  expect(await shop.readOrder(order)).toMatchObject({ status: 'paid', version: 2 });
});
