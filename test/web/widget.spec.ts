import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import getPort from 'get-port';
import type { Page } from 'playwright-core';
import { picture } from '../../src/demo/pictures.js';
import { CHINESE } from '../../web/widget/chinese.js';
import { LocalServer } from '../integrate/local-server.js';
import { Program } from '../store/example-store.js';
import { bodyOf, inSeconds, type Resource, Shop, signToken, times, unique, until } from '../support/index.js';
import { describeInChromium } from './chromium.js';
import { button, field, group, link, shows } from './dashboard.js';
import { checkoutsOf, inspect, onWidget, refresh, secondTab, useStorefront } from './storefront.js';

const ROOT = join(import.meta.dirname, '../..');
const MARKUP = '<img src=x onerror=alert(1)>';
const PHONE = { sku: 'PHONE-1', title: 'Phone', price: 99_900, stock: 10, metadata: { image: picture('phone') } };
const WATCH = { sku: 'WATCH-1', title: 'Watch', price: 49_900, stock: 10, metadata: { image: picture('watch') } };

const payButton = (page: Page) => page.getByRole('button', { name: /^Pay / });
const alertOf = (page: Page) => page.getByRole('alert');

/** The service acts on each POST, and the page never hears, until the function that this gives is called. */
async function loseReplies(page: Page, url: string): Promise<() => Promise<void>> {
  await page.route(url, (route) =>
    route.request().method() === 'POST' ? route.fetch().then(() => route.abort()) : route.fallback(),
  );
  return () => page.unroute(url);
}

it('has the same blanks in both languages of the widget', () => {
  const blanksOf = (text: string) => String(text.match(/\{\w+\}/g)?.sort());
  expect(Object.entries(CHINESE).filter(([english, chinese]) => blanksOf(english) !== blanksOf(chinese))).toEqual([]);
});

describeInChromium('the widget', () => {
  const env: Record<string, string> = { CAPTCHA_SECRET: 'captcha-secret', CAPTCHA_SITE_KEY: 'site-key' };
  beforeAll(async () => {
    const provider = await LocalServer.start((response, { body }) => {
      const success = new URLSearchParams(body).get('response') === 'solved-site-key';
      response.setHeader('content-type', 'application/json').end(JSON.stringify({ success }));
    });
    env.CAPTCHA_VERIFY_URL = provider.url;
  });
  const { shop, open, visit } = useStorefront({ env });
  const edit = (sale: Resource, fields: object) => bodyOf(shop.admin.patch(`/v1/admin/sales/${sale.id}`, fields));
  const ordersOf = async (sale: Resource, buyerId: string) =>
    (await bodyOf(shop.buyer(buyerId).get(`/v1/orders?saleId=${sale.id}`))).data;

  it('is one script of at most 40 KB for any origin, and the same file as the export', async () => {
    const { headers, bytes } = await shop.anonymous.get('/widget.js', { headers: { 'accept-encoding': 'gzip' } });
    const { exports } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));

    expect(headers).toMatchObject({ 'access-control-allow-origin': '*', 'cache-control': 'public, max-age=300' });
    expect(bytes.length).toBeLessThanOrEqual(40_000);
    expect(gunzipSync(bytes).equals(readFileSync(join(ROOT, exports['./widget'])))).toBe(true);
  });

  it('tells a buyer that their payment came and could not be used, until the shop applies it', async () => {
    const sale = await shop.openSale({ price: 18_000 });
    const order = await shop.buy(sale);
    const payment = await bodyOf(shop.pay(order, { amount: 18_500 }));
    await until(async () => (await bodyOf(shop.buyer(order.buyerId).get('/v1/inbox'))).data[0]);

    const { page } = await visit(sale, { buyerId: order.buyerId });

    await shows(page, /Your payment of \S*185\.00 arrived, but could not be used/);
    await bodyOf(shop.admin.post(`/v1/admin/payments/${payment.id}/apply`));
    await refresh(page);
    await shows(page, 'It is yours');
    expect(await page.getByText('could not be used').count()).toBe(0);
  });

  it('takes a buyer through the room to a paid cart, with a reload at each step', async () => {
    const sale = await shop.openSale({
      title: 'Double 11 night',
      startsAt: inSeconds(3600),
      endsAt: inSeconds(7200),
      room: { opensAt: inSeconds(1800), admitPerSecond: 0, passSeconds: 20 },
      challenge: 'work',
      carts: true,
      line: 'waitlist',
      limitPerBuyer: 4,
      items: [PHONE, WATCH],
    });
    const requests: string[] = [];
    const { page, faults, buyerId } = await visit(sale, {
      prepare: async (page) => page.on('request', (request) => requests.push(request.url())),
    });
    const step = async (state: string, text: string | RegExp) => {
      await shows(page, text);
      await page.reload();
      await shows(page, text);
      await inspect(page, state);
    };
    const solverLoads = () => requests.filter((url) => url.includes('/widget/')).length;

    await step('room-not-open', 'The waiting room opens soon');
    expect(solverLoads()).toBe(0);

    await edit(sale, { room: { opensAt: inSeconds(-1) } });
    await page.reload();
    await step('room-gathering', 'Places are drawn at random');

    await button(group(page, 'Phone'), 'Add to cart').click();
    await button(group(page, 'Watch'), 'Add to cart').click();
    await button(group(page, 'Watch'), 'More').click();
    await edit(sale, { startsAt: inSeconds(-1) });
    await page.reload();
    await step('room-held', 'Nobody is being let in just now');
    await button(page, 'Wait for your turn').waitFor();

    await edit(sale, { room: { admitPerSecond: 100, passSeconds: 300 } });
    await step('room-admitted', 'It is your turn');
    expect(requests.filter((url) => url.endsWith('/room/tickets'))).toHaveLength(1);
    expect(solverLoads()).toBe(1);

    await button(page, 'Place order').click();
    await step('order-unpaid', 'Time left to pay');
    await button(page, 'Pay CN¥1,997.00').click();
    const [cart] = await checkoutsOf(page);
    expect(cart).toEqual(await bodyOf(shop.buyer(buyerId).get(`/v1/carts/${cart.id}`)));
    expect(cart.orders).toMatchObject([
      { sku: 'PHONE-1', quantity: 1 },
      { sku: 'WATCH-1', quantity: 2 },
    ]);

    await shop.pay(cart);
    await step('order-paid', 'It is yours');
    expect(faults).toEqual([]);
  });

  it('shares a place between tabs, keeps it under a new token, and offers a new one after the turn', async () => {
    const sale = await shop.openSale({ room: { admitPerSecond: 0, passSeconds: 6 }, items: [PHONE] });
    const buyerId = unique('buyer');
    let issued = 0;
    const token = () => signToken({ sub: buyerId, jti: issued++, exp: Math.ceil(Date.now() / 1000) + 2 });
    const { page } = await visit(sale, { token });
    await shows(page, 'You are in the waiting room');
    let tickets = 0;
    page.context().on('request', (request) => (tickets += Number(request.url().endsWith('/room/tickets'))));
    const tab = await secondTab(page);
    await shows(tab, 'You are in the waiting room');

    await edit(sale, { room: { admitPerSecond: 100 } });
    await Promise.all([shows(page, 'It is your turn'), shows(tab, 'It is your turn')]);
    await shows(page, 'Your turn is over');
    expect(tickets).toBe(0);
    await tab.close();
    await inspect(page, 'room-turn-over');

    await edit(sale, { room: { passSeconds: 300 } });
    await button(page, 'Join again').click();
    await button(page, 'Buy now').click();
    await payButton(page).waitFor();
    expect(await ordersOf(sale, buyerId)).toHaveLength(1);
  });

  it("asks for a code and for the page's captcha, and says which of them failed", async () => {
    const room = { admitPerSecond: 100 };
    const sale = await shop.openSale({
      title: 'Presale',
      room,
      challenge: 'captcha',
      access: [{ code: 'FANCLUB27' }],
      items: [PHONE],
    });
    const { page } = await visit(sale);
    await field(page, 'Access code').fill('WRONG-CODE');
    await onWidget(page, 'solveCaptcha = async (siteKey) => `solved-${siteKey}`');
    await button(page, 'Join the waiting room').click();
    await shows(page, 'That code is not valid for Presale.');
    await inspect(page, 'room-wrong-code');

    await onWidget(page, `solveCaptcha = () => Promise.reject(new Error('closed'))`);
    await field(page, 'Access code').fill(' fanclub27 ');
    await page.keyboard.press('Enter');
    await shows(page, 'The check did not succeed');

    await onWidget(page, 'solveCaptcha = async (siteKey) => `solved-${siteKey}`');
    await button(page, 'Join the waiting room').click();
    await button(page, 'Buy now').click();
    await payButton(page).waitFor();
  });

  it('takes a personal code, changes the entry to another item, and says when the shop has removed it', async () => {
    const sale = await shop.openSale({
      title: 'Raffle',
      line: 'draw',
      startsAt: inSeconds(600),
      access: [{ invited: true }],
      items: [PHONE, { sku: 'BUNDLE-1', title: 'Bundle', price: 109_900, stockOf: PHONE.sku }],
    });
    await bodyOf(shop.admin.post(`/v1/admin/sales/${sale.id}/invitations`, { codes: ['FAN-0001-X', 'FAN-0002-X'] }));
    await bodyOf(
      shop.buyer(unique('rival')).post(`/v1/sales/${sale.id}/entry`, { sku: PHONE.sku, code: 'FAN-0001-X' }),
    );
    const { page, buyerId } = await visit(sale);

    await field(page, 'Access code').fill('FAN-0001-X');
    await button(group(page, 'Phone'), 'Enter the draw').click();
    await shows(page, 'Somebody else has used that code.');

    await field(page, 'Access code').fill('FAN-0002-X');
    await button(group(page, 'Phone'), 'Enter the draw').click();
    await button(group(page, 'Bundle'), 'Change to this').click();
    await shows(page, 'The winners of Bundle are drawn when Raffle starts.');

    await bodyOf(shop.admin.delete(`/v1/admin/sales/${sale.id}/entries/${buyerId}`));
    await refresh(page);
    await shows(page, 'The shop has removed your entry, so you cannot take part in Raffle.');
  });

  it('shows the winner of a draw their order, though their token ended, and tells a loser why', async () => {
    const items = [
      { ...PHONE, stock: 1 },
      { ...WATCH, stock: 0 },
    ];
    const sale = await shop.openSale({
      title: 'Raffle',
      line: 'draw',
      challenge: 'work',
      startsAt: inSeconds(600),
      items,
    });
    // As when a shop changes its key: the page cannot tell that the first token is no good.
    const tokens = [signToken({ sub: 'winner' }, 'a-secret-that-the-shop-has-given-up')];
    const winner = await visit(sale, { token: () => tokens.pop() ?? signToken({ sub: 'winner' }) });
    const loser = await visit(sale);
    await button(group(winner.page, 'Phone'), 'Enter the draw').click();
    await button(group(loser.page, 'Watch'), 'Enter the draw').click();
    await shows(winner.page, 'The winners of Phone are drawn when Raffle starts.');
    await shows(group(loser.page, 'Phone'), 'You have entered for Watch.');
    await shows(winner.page, (await bodyOf(shop.buyer('winner').get(`/v1/sales/${sale.id}/entry`))).salt);
    await inspect(winner.page, 'draw-entered');

    await edit(sale, { startsAt: inSeconds(0) });
    await refresh(winner.page);
    await shows(winner.page, 'You won the draw');
    await shows(winner.page, 'Phone in Raffle is held for you.');
    await inspect(winner.page, 'draw-won');
    await refresh(loser.page);
    await shows(loser.page, /You were not drawn|You did not win the draw/);

    await shop.control(sale, 'end');
    await refresh(loser.page);
    await shows(loser.page, 'You did not win the draw');
    await shows(loser.page, 'The line for Watch in Raffle closed before a unit was free for you.');
    await inspect(loser.page, 'draw-lost');
    expect(loser.faults).toEqual([]);
  });

  it('recovers from failed first requests and a lost reply to joining the waitlist, on any device', async () => {
    const sale = await shop.openSale({ line: 'waitlist', items: [{ ...PHONE, stock: 1 }] });
    const rival = await shop.buy(sale);
    const { page, buyerId } = await visit(sale, {
      async prepare(page) {
        await page.route('**/v1/time', (route) => route.abort(), { times: 2 });
        await page.route('**/token?*', (route) => route.abort(), { times: 1 });
      },
    });
    await loseReplies(page, '**/entry');
    await button(page, 'Join the waitlist').click();
    await shows(page, 'You are on the waitlist');
    expect(await alertOf(page).innerText()).toBe('');
    await inspect(page, 'waitlist');

    const other = await visit(sale, { buyerId });
    await shows(other.page, 'You are on the waitlist');
    await shop.cancel(rival);
    await shows(other.page, 'The line has reached you');
    expect(other.faults).toEqual([]);
  });

  it('makes one order of a double click, and of a second press after no answer', async () => {
    const sale = await shop.openSale({ limitPerBuyer: null, items: [PHONE, WATCH] });
    const { page, buyerId } = await visit(sale);
    await button(group(page, 'Phone'), 'Buy now').dblclick({ delay: 50 });
    await button(group(page, 'Phone'), 'Held for you').waitFor();

    await page.route('**/v1/orders?*', (route) => route.abort());
    const mend = await loseReplies(page, '**/orders');
    await button(group(page, 'Watch'), 'Buy now').click();
    await shows(alertOf(page), 'No answer came');
    await inspect(page, 'no-answer');
    await mend();
    await button(group(page, 'Watch'), 'Buy now').click();
    await button(group(page, 'Watch'), 'Held for you').waitFor();

    expect(await ordersOf(sale, buyerId)).toMatchObject([
      { sku: 'WATCH-1', status: 'pending_payment' },
      { sku: 'PHONE-1', status: 'pending_payment' },
    ]);
  });

  it('lets an order be paid or cancelled by keyboard after the sale has ended or was hidden', async () => {
    const sale = await shop.openSale({ limitPerBuyer: 2, items: [PHONE, WATCH] });
    const { page, buyerId } = await visit(sale);
    await button(group(page, 'Phone'), 'Buy now').press('Enter');
    await payButton(page).waitFor();
    // The focus has moved to the order.
    for (const key of ['Tab', 'Tab', 'Enter']) await page.keyboard.press(key);
    expect(await checkoutsOf(page)).toEqual(await ordersOf(sale, buyerId));

    await shop.control(sale, 'end');
    await page.reload();
    await button(group(page, 'Watch'), 'Ended').waitFor();
    await payButton(page).click();
    expect(await checkoutsOf(page)).toHaveLength(1);

    await edit(sale, { visibility: 'hidden' });
    // The browser may keep the sale for a second, and the widget reads an ended one only once.
    await until(async () => {
      await page.reload();
      await page.getByRole('heading', { name: sale.title }).or(page.getByText('not available')).waitFor();
      return page.getByText('not available').isVisible();
    });
    await shows(page, 'Phone × 1');
    await inspect(page, 'sale-hidden');
    await button(page, 'Cancel order').press('Enter');
    await shows(page, 'Cancelled');
    expect(await ordersOf(sale, buyerId)).toMatchObject([{ status: 'cancelled' }]);
  });

  it('names the limit that was met, and a price that has changed', async () => {
    const items = [
      { ...PHONE, limitPerBuyer: 1 },
      { ...WATCH, group: 'watches' },
      { ...WATCH, sku: 'WATCH-2', title: 'Gold watch', group: 'watches' },
    ];
    const sale = await shop.openSale({ limitPerBuyer: 5, groups: [{ id: 'watches', limitPerBuyer: 1 }], items });
    const buyerId = unique('buyer');
    await shop.pay(await shop.buy(sale, buyerId));
    const { page } = await visit(sale, { buyerId });
    await shows(group(page, 'Phone'), 'Each buyer may have 1 of Phone.');

    // The page keeps the sale as it was.
    const stale = await bodyOf(shop.anonymous.get(`/v1/sales/${sale.id}`));
    await page.route(`**/v1/sales/${sale.id}`, (route) => route.fulfill({ json: stale }));
    await bodyOf(shop.admin.put(`/v1/admin/sales/${sale.id}/items/WATCH-1`, { price: 59_900 }));
    await button(group(page, 'Watch'), 'Buy now').click();
    await shows(alertOf(page), 'A price has changed');

    // Not before the press: a widget that has read this order offers no button.
    await page.route(`**/v1/sales/${sale.id}/orders`, async (route) => {
      await shop.buy(sale, buyerId, { sku: 'WATCH-1' });
      await route.continue();
    });
    await button(group(page, 'Gold watch'), 'Buy now').click();
    await shows(alertOf(page), 'Each buyer may have 1 of Gold watch and the others in its group.');
    await inspect(page, 'limits');
  });

  it("shows all of 70 items by slot and group, opens a slot on the server's clock, and keeps the shop's text as text", async () => {
    const metadata = { description: MARKUP, groupTitle: MARKUP, listPrice: '2000' };
    const items = await times(68, async (n) => ({ sku: `SKU-${n}`, price: 1005, stock: 5, group: 'rest', metadata }));
    const sale = await shop.openSale({
      title: MARKUP,
      currency: 'KWD',
      endsAt: inSeconds(5.5 * 3600),
      groups: [{ id: 'rest' }],
      items: [
        { ...WATCH, startsAt: inSeconds(3600) },
        { ...PHONE, title: MARKUP, metadata: {}, startsAt: inSeconds(3) },
        ...items,
      ],
    });
    const { page, faults } = await visit(sale, { prepare: (page) => page.clock.setSystemTime('2001-01-01') });
    await shows(page.getByRole('timer'), /^05:[23]\d:\d\d$/);
    expect(await page.locator('[part=item]').count()).toBe(70);
    await shows(group(page, 'SKU-67'), /KWD\s1\.005/);
    await button(group(page, 'Watch'), 'Not on sale yet').waitFor();

    await button(group(page, MARKUP), 'Buy now').click();
    await shows(page, `${MARKUP} × 1`);
    await button(page, 'Follow this sale').click();
    await button(page, 'Stop following').waitFor();
    await bodyOf(shop.admin.post(`/v1/admin/sales/${sale.id}/announcements`, { text: MARKUP }));
    await shows(page.getByRole('log'), MARKUP);
    expect(await page.locator('img').count()).toBe(1);
    expect(faults).toEqual([]);
  });

  it("follows the page's language, colours and login, and shows one buyer nothing of another's", async () => {
    const access = [{ claim: 'tier', values: ['gold'] }, { startsAt: inSeconds(600) }];
    const sale = await shop.openSale({
      access,
      carts: true,
      limitPerBuyer: 3,
      items: [PHONE, { ...WATCH, startsAt: inSeconds(900) }],
    });
    let token = '';
    const { page } = await visit(sale, { token: () => token });
    await page.getByRole('link', { name: 'Log in' }).waitFor();
    await inspect(page, 'signed-out');

    token = signToken({ sub: 'alice', tier: 'gold' });
    await refresh(page);
    await button(group(page, 'Phone'), 'Add to cart').click();
    await button(page, 'Place order').click();
    await payButton(page).waitFor();
    await button(group(page, 'Watch'), 'Add to cart').click();
    await page.locator('summary').click();
    await page.evaluate(`document.documentElement.style.colorScheme = 'dark'`);
    await onWidget(page, `style.setProperty('--flashsale-accent', 'rgb(0, 90, 200)')`);
    expect(await payButton(page).evaluate((pay) => (globalThis as any).getComputedStyle(pay).backgroundColor)).toBe(
      'rgb(0, 90, 200)',
    );
    await inspect(page, 'dark');

    token = signToken({ sub: 'bob' });
    await refresh(page);
    await payButton(page).waitFor({ state: 'hidden' });
    expect(await page.locator('summary').count()).toBe(0);
    await onWidget(page, `lang = 'zh'`);
    await button(group(page, 'Phone'), '加入购物车').click();
    await button(page, '提交订单').click();
    await shows(alertOf(page), /^您可以从 .+ 起购买「Phone」。$/);
  });

  it('keeps a guest of the demo over a reload, and says that a cancelled order will be refunded', async () => {
    const { page, faults } = await open(`${shop.url}/?sale=demo`);
    await button(group(page, 'Phone · 手机'), 'Buy now').click();
    await payButton(page).waitFor();
    await page.reload();
    await payButton(page).click();
    await shows(page, 'It is yours');
    await inspect(page, 'demo');

    await button(group(page, 'Watch · 手表'), 'Buy now').click();
    await page.route('**/sandbox-payment', async (route) => {
      const id = route.request().url().split('/').at(-2)!;
      await bodyOf(shop.admin.post(`/v1/admin/orders/${id}/cancel`, { reason: MARKUP }));
      await route.continue();
    });
    const [reply] = await Promise.all([page.waitForResponse('**/sandbox-payment'), payButton(page).click()]);
    expect(await reply.json()).toMatchObject({ status: 'refund_due', reason: 'cancelled' });
    await shows(page, `The shop cancelled this order: ${MARKUP}`);
    await shows(page, 'the money will be refunded');
    await inspect(page, 'demo-cancelled');
    expect(faults).toEqual([]);
  });

  it('sells in the example store, which one command starts, from signing in to a return', async () => {
    const servers = await new Shop({ instances: 0 }).open();
    const { REDIS_URL, REDIS_PREFIX, DATABASE_URL } = servers.env;
    const own = { STORE_PORT: String(await getPort()), EXAMPLE_DIR: servers.dir };
    const example = new Program(['start.js'], { REDIS_URL, REDIS_PREFIX, DATABASE_URL, ...own });
    try {
      const { page, faults } = await open(await example.address('The store is at'));
      await link(page, 'Sign in').click();
      await field(page, 'Name').fill('alice');
      await button(page, 'Sign in').click();
      for (const title of ['Runner', 'Socks']) await button(group(page, title), 'Add to cart').click();
      await button(page, 'Place order').click();
      await payButton(page).click();
      await field(page, 'Address').fill(MARKUP);
      await button(page, 'Go to payment').click();
      await button(page, 'Pay $215.00').click();
      await shows(page, 'Order W-1001');
      await until(async () => {
        await page.reload();
        return page.getByText(`Shipped to ${MARKUP}`).isVisible();
      });
      await button(page, 'Return one').last().click();
      await shows(page, '1 returned');
      await link(page, 'Back').click();
      await shows(page, 'It is yours');
      expect(faults.filter((fault) => !/401.*flashsale-token/.test(fault))).toEqual([]);
      await page.context().close();
    } finally {
      await example.stop('SIGTERM');
      await servers.close();
    }
  });
});
