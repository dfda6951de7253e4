import { eventually, inSeconds, outcomeOf, tally, times, until, untilTime, useShop } from '../support/index.js';
import { deliverTo, notify, PROVIDER_SETTINGS, PROVIDERS, tradeFor } from './providers.js';

const shop = useShop({ ownMysql: true, env: { ...PROVIDER_SETTINGS, ORDER_ACK: 'redis' } });

it('acknowledges nothing while MySQL is down, and the orders wait past their deadline for the repeat', async () => {
  const sale = await shop.openSale({ stock: PROVIDERS.length, paymentWindowSeconds: 1 });
  // Before the purchases, so that no deadline can come while MySQL is still up.
  await shop.mysqlServer.kill();
  const orders = await times(PROVIDERS.length, () => shop.buy(sale));
  const messages = PROVIDERS.map((provider, n) => provider.paid(tradeFor(orders[n]!)));

  const replies = await Promise.all(messages.map((message) => notify(shop, message)));
  expect(tally(replies)).toEqual({ unavailable: PROVIDERS.length });
  await untilTime(orders.at(-1)!.expiresAt, 1000);
  expect(outcomeOf(await shop.tryBuy(sale))).toBe('sold_out');

  await shop.mysqlServer.start();
  for (const message of messages) await until(async () => (await notify(shop, message)).status < 300);

  for (const order of orders) expect(await shop.readOrder(order)).toMatchObject({ status: 'paid', expiredAt: null });
  await shop.expectBalanced(sale);
});

it('answers 503 before WeChat Pay stops waiting while MySQL is frozen, and takes the repeat', async () => {
  const sale = await shop.openSale();
  const orders = await times(PROVIDERS.length, () => shop.buy(sale));
  const messages = PROVIDERS.flatMap((provider, n) => {
    const trade = tradeFor(orders[n]!);
    return [provider.paid(trade), provider.refunded(trade, 100)];
  });
  shop.mysqlServer.signal('SIGSTOP');

  const replies = await Promise.race([
    Promise.all(messages.map((message) => notify(shop, message))),
    untilTime(inSeconds(5)).then(() => []),
  ]).finally(() => shop.mysqlServer.signal('SIGCONT'));
  expect(tally(replies)).toEqual({ unavailable: messages.length });

  await eventually(() => deliverTo(shop, messages));
  for (const order of orders) {
    expect(await shop.readOrder(order)).toMatchObject({ status: 'paid', payments: [{ refundedAmount: 100 }] });
  }
});
