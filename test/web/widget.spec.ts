import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import getPort from 'get-port';
import type { Locator, Page } from 'playwright-core';
import { picture } from '../../src/demo/pictures.js';
import { CHINESE } from '../../web/widget/chinese.js';
import { actionsOf } from '../fair/actions.js';
import { LocalServer } from '../integrate/local-server.js';
import { Program } from '../store/example-store.js';
import {
  bodyOf,
  eventually,
  inSeconds,
  type Resource,
  Shop,
  signToken,
  times,
  unique,
  until,
} from '../support/index.js';
import { describeInChromium } from './chromium.js';
import { button, field, group, link, shows, untilFocused } from './dashboard.js';
import {
  checkoutsOf,
  comesToShow,
  hurryUntil,
  inspect,
  onWidget,
  press,
  refresh,
  secondTab,
  stepsOf,
  TOUCH_SCREEN,
  useStorefront,
} from './storefront.js';

const ROOT = join(import.meta.dirname, '../..');
const MARKUP = '<img src=x onerror=alert(1)>';
const PHONE = { sku: 'PHONE-1', title: 'Phone', price: 99_900, stock: 10, metadata: { image: picture('phone') } };
const WATCH = { sku: 'WATCH-1', title: 'Watch', price: 49_900, stock: 10, metadata: { image: picture('watch') } };
const COURT = ['41', '42', '43'].map((size) => ({
  sku: `COURT-${size}`,
  price: 18_000,
  stock: size === '41' ? 0 : 5,
  group: 'court',
  metadata: { groupTitle: 'Court', variant: `EU ${size}`, image: picture('shoe') },
}));

const payButton = (page: Page) => page.getByRole('button', { name: /^Pay / });
const alertOf = (page: Page) => page.getByRole('alert');
const untilNoNotice = (page: Page) => page.locator('[part=notice]').waitFor({ state: 'detached' });

/** A finger that stays on one spot of the screen, whatever comes to lie there. */
async function fingerOn(element: Locator): Promise<() => Promise<void>> {
  const { x, y, width, height } = (await element.boundingBox())!;
  return () => element.page().touchscreen.tap(x + width * 0.75, y + height / 2);
}

/** Taps on one spot then count as one run, however slow this machine is. */
const STOP_TAP_TIME = `Object.defineProperty(Event.prototype, 'timeStamp', { value: 0 })`;

async function applyCode(page: Page, code: string): Promise<void> {
  await page.getByRole('textbox', { name: 'Access code', disabled: false }).fill(code);
  await page.keyboard.press('Enter');
}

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
  const env: Record<string, string> = {
    CORS_ORIGINS: '*',
    CAPTCHA_SECRET: 'captcha-secret',
    CAPTCHA_SITE_KEY: 'site-key',
  };
  beforeAll(async () => {
    const provider = await LocalServer.start((response, { body }) => {
      const success = new URLSearchParams(body).get('response') === 'solved-site-key';
      response.setHeader('content-type', 'application/json').end(JSON.stringify({ success }));
    });
    env.CAPTCHA_VERIFY_URL = provider.url;
  });
  const instances = [{ args: ['--demo'] }, { env: { JWT_BUYER_CLAIM: 'uid' } }];
  const { shop, open, visit, moveClockTo } = useStorefront({ env, instances });
  const { edit, enter, putRegion } = actionsOf(shop);
  const ordersOf = async (sale: Resource, buyerId: string) =>
    (await bodyOf(shop.buyer(buyerId).get(`/v1/orders?saleId=${sale.id}`))).data;

  it('is one script of at most 40 KB for any origin, and the same file as the export', async () => {
    const { headers, bytes } = await shop.anonymous.get('/widget.js', { headers: { 'accept-encoding': 'gzip' } });
    const { exports } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));

    expect(headers).toMatchObject({ 'access-control-allow-origin': '*', 'cache-control': 'public, max-age=300' });
    expect(bytes.length).toBeLessThanOrEqual(40_000);
    expect(gunzipSync(bytes).equals(readFileSync(join(ROOT, exports['./widget'])))).toBe(true);
  });

  it('tells of a payment that could not be used until the shop refunds or applies it, and then leaves the inbox alone', async () => {
    const sale = await shop.openSale({ price: 18_000 });
    const order = await shop.buy(sale);
    const [refunded, applied] = [
      await bodyOf(shop.pay(order, { amount: 17_000 })),
      await bodyOf(shop.pay(order, { amount: 18_500 })),
    ];
    const { page } = await visit(sale, { buyerId: order.buyerId, hasFakeClock: true });
    await comesToShow(page, /Your payment of \S*185\.00 arrived, but could not be used/);

    await bodyOf(shop.refund(refunded));
    await comesToShow(page, /Your payment of \S*170\.00 has been refunded/);

    await bodyOf(shop.admin.post(`/v1/admin/payments/${applied.id}/apply`));
    await comesToShow(page, 'It is yours');
    // The inbox is read after the orders.
    await page.getByText('could not be used').waitFor({ state: 'detached' });
    expect(await page.getByText(/Your payment of/).allInnerTexts()).toEqual([expect.stringContaining('170.00')]);

    const reads: string[] = [];
    page.on('request', (request) => reads.push(new URL(request.url()).pathname));
    const countOf = (path: string) => reads.filter((read) => read === path).length;
    await hurryUntil(page, () => countOf('/v1/orders') >= 8, 80_000);
    expect(countOf('/v1/inbox')).toBeLessThanOrEqual(4);
  });

  it('takes a buyer through the room to a paid cart, with a reload at each step, and reports each step once', async () => {
    const sale = await shop.openSale({
      title: 'Double 11 night',
      startsAt: inSeconds(3600),
      endsAt: inSeconds(7200),
      room: { opensAt: inSeconds(1800), admitPerSecond: 0, passSeconds: 300 },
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
    const step = async (text: string) => {
      await comesToShow(page, text);
      await page.reload();
      await shows(page, text);
    };
    const solverLoads = () => requests.filter((url) => url.includes('/widget/')).length;

    await shows(page, 'The waiting room opens soon');
    expect(solverLoads()).toBe(0);

    await edit(sale, { room: { opensAt: inSeconds(-1) } });
    await step('Places are drawn at random');

    await press(group(page, 'Phone'), 'Add to cart');
    await press(group(page, 'Watch'), 'Add to cart');
    await press(group(page, 'Watch'), 'More');
    await edit(sale, { startsAt: inSeconds(-1) });
    await comesToShow(page, 'Nobody is being let in just now');
    await button(page, 'Wait for your turn').waitFor();
    await shows(page, 'Not known yet');
    await inspect(page, 'the room and a cart');

    await edit(sale, { room: { admitPerSecond: 100 } });
    await step('It is your turn');
    expect(requests.filter((url) => url.endsWith('/room/tickets'))).toHaveLength(1);
    expect(solverLoads()).toBe(1);

    await press(page, 'Place order');
    await step('Pay within');
    await press(page, 'Pay CN¥1,997.00');
    const [cart] = await checkoutsOf(page);
    expect(cart).toEqual(await bodyOf(shop.buyer(buyerId).get(`/v1/carts/${cart.id}`)));
    expect(cart.orders).toMatchObject([
      { sku: 'PHONE-1', quantity: 1 },
      { sku: 'WATCH-1', quantity: 2 },
    ]);

    await shop.pay(cart);
    await step('It is yours');
    expect(await stepsOf(page)).toBe('joined admitted ordered paid');
    expect(faults).toEqual([]);
  });

  it('keeps the card of a shoe under a hurried finger from the countdown to the order, and buys once', async () => {
    const sale = await shop.openSale({
      startsAt: inSeconds(600),
      limitPerBuyer: 3,
      access: [{ code: 'FANCLUB27' }, {}],
      groups: [{ id: 'court', limitPerBuyer: 2 }],
      items: [...COURT, { ...PHONE, startsAt: inSeconds(900) }],
    });
    const { page, buyerId, faults } = await visit(sale, TOUCH_SCREEN);
    const card = group(page, 'Court');
    await button(card, 'Choose a size').waitFor();
    await card.getByRole('radio', { name: 'EU 41, sold out' }).waitFor();
    await card.getByRole('radio', { name: 'EU 42' }).tap();
    await page.evaluate(STOP_TAP_TIME);
    const buy = button(card, 'Not on sale yet');
    await buy.evaluate((element) => element.scrollIntoView({ block: 'end' }));
    const placeOfCard = () => card.boundingBox();
    const [place, tap] = [await placeOfCard(), await fingerOn(buy)];

    await moveClockTo(page, sale, new Date(Date.parse(sale.startsAt) - 1500).toISOString());
    await until(async () => {
      await tap();
      return payButton(page).isVisible();
    });
    for (let more = 0; more < 3; more++) await tap();

    expect(await placeOfCard()).toEqual(place);
    expect(await ordersOf(sale, buyerId)).toMatchObject([{ sku: 'COURT-42', quantity: 1, status: 'pending_payment' }]);
    expect(await checkoutsOf(page)).toEqual([]);
    await shows(page, 'Court · EU 42 × 1');
    await inspect(page, 'sizes and an order');
    expect(faults).toEqual([]);
  });

  it('does one thing for a run of taps, though another button has come under the finger, and asks before a cancel', async () => {
    const sale = await shop.openSale({
      carts: true,
      limitPerBuyer: 9,
      items: [{ ...PHONE, price: 98_765_432_100 }, WATCH],
    });
    const { page, buyerId } = await visit(sale, { ...TOUCH_SCREEN, viewport: { width: 360, height: 500 } });
    await page.evaluate(STOP_TAP_TIME);
    await press(group(page, 'Phone'), 'Add to cart');
    expect(await page.locator('summary strong').evaluate((total) => total.offsetHeight)).toBeLessThan(30);

    const tap = await fingerOn(button(page, 'Place order'));
    await tap();
    await payButton(page).waitFor();
    await tap();
    expect(await checkoutsOf(page)).toEqual([]);

    await button(page, 'Cancel order').tap();
    await inspect(page, 'a question');
    await press(page, 'Keep it');
    await press(page, /^Pay /);
    expect(await checkoutsOf(page)).toHaveLength(1);
    expect(await ordersOf(sale, buyerId)).toMatchObject([{ status: 'pending_payment' }]);
  });

  it('buys with the very first click after the start, and a free item only once, which then leads to the checkout', async () => {
    const sale = await shop.openSale({ startsAt: inSeconds(600), limitPerBuyer: 5, price: 0 });
    const { page, buyerId } = await visit(sale, { hasFakeClock: true });
    const { x, y } = (await button(page, 'Not on sale yet').boundingBox())!;
    await button(page, 'Follow this sale').waitFor();
    await shop.moveClockTo(sale.startsAt);
    await page.clock.pauseAt(Date.now() + 5000);
    // The time passes with no timer, and so with no drawing.
    await page.evaluate(`{ const late = performance.now() + 600_000; performance.now = () => late }`);
    await page.evaluate(STOP_TAP_TIME);
    await page.route('**/v1/time', (route) => route.fulfill({ json: { now: shop.inSeconds(sale, 0) } }));

    await page.mouse.click(x + 9, y + 9);
    await button(page, 'Go to checkout').waitFor();
    await page.mouse.click(x + 9, y + 9);
    await press(page, 'Go to checkout');

    expect(await checkoutsOf(page)).toMatchObject([{ amount: 0, status: 'paid' }]);
    expect(await page.locator('[aria-busy]').allInnerTexts()).toEqual(['Go to checkout']);
    expect(await ordersOf(sale, buyerId)).toHaveLength(1);
  });

  it('shares a place between tabs, catches up after a freeze, and says what a turn is good for until it is over', async () => {
    const sale = await shop.openSale({
      room: { admitPerSecond: 0, passSeconds: 300 },
      items: [{ ...PHONE, stock: 1 }],
    });
    const buyerId = unique('buyer');
    let issued = 0;
    const token = () => signToken({ sub: buyerId, jti: issued++, exp: Math.ceil(Date.now() / 1000) + 4 });
    const { page } = await visit(sale, { token, hasFakeClock: true });
    await shows(page, 'You are in the waiting room');
    let tickets = 0;
    page.context().on('request', (request) => (tickets += Number(request.url().endsWith('/room/tickets'))));
    const tab = await secondTab(page);
    await shows(tab, 'You are in the waiting room');

    // No timer runs from here, as in a frozen page.
    await page.clock.pauseAt(Date.now() + 5000);
    await edit(sale, { room: { admitPerSecond: 100 } });
    await until(async () => (await bodyOf(shop.admin.get(`/v1/admin/sales/${sale.id}/room`))).letIn > 0);
    await until(async () => {
      await page.evaluate(`document.dispatchEvent(new Event('visibilitychange'))`);
      return page
        .getByText('You can order now')
        .waitFor({ timeout: 500 })
        .then(() => true);
    });
    await shows(tab, 'It is your turn');
    await tab.close();
    await page.clock.resume();

    await shop.control(sale, 'pause');
    await comesToShow(page, 'The sale is paused');
    await shop.control(sale, 'resume');
    const rival = await bodyOf(
      shop.admin.post(`/v1/admin/sales/${sale.id}/orders`, { buyerId: 'rival', sku: PHONE.sku }),
    );
    await comesToShow(page, 'Nothing to order just now');
    expect(await page.getByText('You can order now').count()).toBe(0);

    await shop.cancel(rival);
    await moveClockTo(page, sale, inSeconds(310));
    await shows(page, 'Your turn is over');
    expect(tickets).toBe(0);
    await press(group(page, 'Phone'), 'Join again');
    await press(page, 'Buy now');
    await payButton(page).waitFor();
    expect(await ordersOf(sale, buyerId)).toHaveLength(1);
  });

  it('calls a wrong code wrong and a right one right during the countdown, in a sale that opens to everyone later', async () => {
    const access = [{ code: 'FANCLUB27' }, { startsAt: inSeconds(1200) }];
    const sale = await shop.openSale({ startsAt: inSeconds(600), access, items: [PHONE] });
    const { page } = await visit(sale);

    await applyCode(page, 'FANCLUB72');
    await shows(page, 'That code is not valid.');
    await inspect(page, 'a wrong code');
    await moveClockTo(page, sale, sale.startsAt);
    await shows(page, 'On sale now');
    await shows(group(page, 'Phone'), /^You can buy from/);

    await applyCode(page, ' fanclub27 ');
    await shows(page, 'Code accepted.');
    await press(page, 'Buy now');
    await payButton(page).waitFor();
    expect(await page.getByText(/not valid|You can buy from/).count()).toBe(0);
  });

  it('takes its place in the room with a code that was typed before the room opened', async () => {
    const room = { opensAt: inSeconds(300), admitPerSecond: 100 };
    const access = [{ code: 'FANCLUB27' }, { startsAt: inSeconds(1200) }];
    const sale = await shop.openSale({ startsAt: inSeconds(600), room, access });
    const { page } = await visit(sale, { hasFakeClock: true });
    const joins: unknown[] = [];
    page.on('request', (request) => request.url().endsWith('/tickets') && joins.push(request.postDataJSON()));
    await shows(page, 'The waiting room opens soon');

    await applyCode(page, 'FANCLUB27');
    await shows(page, 'Code accepted.');
    await edit(sale, { room: { opensAt: inSeconds(-1) } });
    await hurryUntil(page, () => joins.length > 0, 10_000);

    expect(joins).toEqual([{ code: 'FANCLUB27' }]);
  });

  it("joins the room once the code is right, and says when the page's captcha has failed", async () => {
    const sale = await shop.openSale({
      room: { admitPerSecond: 100 },
      challenge: 'captcha',
      access: [{ code: 'FANCLUB27' }],
    });
    const { page } = await visit(sale);
    await press(page, 'Enter your code');
    await untilFocused(field(page, 'Access code'));

    await onWidget(page, `solveCaptcha = () => Promise.reject(new Error('closed'))`);
    await applyCode(page, 'FANCLUB27');
    await shows(page, 'The check did not succeed');

    await onWidget(page, 'solveCaptcha = async (siteKey) => `solved-${siteKey}`');
    await press(page.locator('[part=dock]'), 'Join the waiting room');
    await press(page, 'Buy now');
    await payButton(page).waitFor();
  });

  it('says so when the location is never given, the solver does not load, or the page is not on HTTPS', async () => {
    const ring = [
      [0, 0],
      [1, 0],
      [1, 1],
      [0, 0],
    ];
    await bodyOf(putRegion('corner', { type: 'Polygon', coordinates: [ring] }));
    const local = await shop.openSale({ regionIds: ['corner'] });
    const guarded = await shop.openSale({ room: { admitPerSecond: 100 }, challenge: 'work' });
    const { page } = await visit(local, { hasFakeClock: true });
    await page.evaluate('void (navigator.geolocation.getCurrentPosition = () => (window.isAsking = true))');

    await press(page, 'Buy now');
    await until(() => page.evaluate('window.isAsking'));
    await page.clock.fastForward(16_000);
    await shows(alertOf(page), 'This sale needs your location');

    await page.route('**/widget/*', (route) => route.abort());
    await onWidget(page, `sale = '${guarded.id}'`);
    await shows(page, 'The check could not be loaded');

    await page.evaluate(`Object.defineProperty(window, 'isSecureContext', { value: false })`);
    await press(page.locator('[part=dock]'), 'Join the waiting room');
    await shows(page, 'This page is not on HTTPS');
  });

  it('reads as a draw, takes a personal code, changes the entry, and tells of a pause and a removal', async () => {
    const sale = await shop.openSale({
      line: 'draw',
      startsAt: inSeconds(600),
      access: [{ invited: true }],
      items: [PHONE, { sku: 'BUNDLE-1', title: 'Bundle', price: 109_900, stockOf: PHONE.sku }],
    });
    await bodyOf(shop.admin.post(`/v1/admin/sales/${sale.id}/invitations`, { codes: ['FAN-0001-X', 'FAN-0002-X'] }));
    await enter(sale, unique('rival'), { code: 'FAN-0001-X' });
    const { page, buyerId } = await visit(sale);
    for (const text of ['Draw open', 'Entries close in', '10 to be drawn']) await shows(page, text);

    await applyCode(page, 'FAN-0001-X');
    await shows(page, 'or somebody else has used it.');
    await applyCode(page, 'FAN-0002-X');
    await press(group(page, 'Phone'), 'Enter the draw');
    await press(group(page, 'Bundle'), 'Change to this');
    await shows(page, 'The winners of Bundle are drawn on');
    expect(await stepsOf(page)).toBe('entered');

    await shop.control(sale, 'pause');
    await comesToShow(page, 'The draw is paused. Your entry for Bundle stays in it.');
    await bodyOf(shop.admin.delete(`/v1/admin/sales/${sale.id}/entries/${buyerId}`));
    await comesToShow(page, 'The shop has removed your entry, so you cannot take part.');
  });

  it('shows the winner of a draw their order, though their token ended, and tells a loser why', async () => {
    const items = [
      { ...PHONE, stock: 1 },
      { ...WATCH, stock: 0 },
    ];
    const sale = await shop.openSale({ line: 'draw', challenge: 'work', startsAt: inSeconds(600), items });
    // As when a shop changes its key: the page cannot tell that the first token is no good.
    const tokens = [signToken({ sub: 'winner' }, 'a-secret-that-the-shop-has-given-up')];
    const winner = await visit(sale, { token: () => tokens.pop() ?? signToken({ sub: 'winner' }) });
    const loser = await visit(sale);
    await press(group(winner.page, 'Phone'), 'Enter the draw');
    await press(group(loser.page, 'Watch'), 'Enter the draw');
    await shows(winner.page, 'The winners of Phone are drawn on');
    await shows(group(loser.page, 'Phone'), 'You have entered for Watch.');
    await shows(winner.page, (await bodyOf(shop.buyer('winner').get(`/v1/sales/${sale.id}/entry`))).salt);
    await inspect(winner.page, 'an entry');

    await edit(sale, { startsAt: inSeconds(0) });
    await comesToShow(winner.page, 'You won the draw');
    await shows(winner.page, 'Phone × 1');
    await comesToShow(loser.page, /You were not drawn|You did not win the draw/);

    await shop.control(sale, 'end');
    await comesToShow(loser.page, 'The line for Watch closed before a unit was free for you.');
    await shows(loser.page, 'You did not win the draw');
    expect(loser.faults).toEqual([]);
  });

  it('joins a waitlist through failed requests and a lost reply, and warns before an order that would cost the place', async () => {
    const sale = await shop.openSale({ line: 'waitlist', limitPerBuyer: 1, items: [{ ...PHONE, stock: 1 }, WATCH] });
    const rival = await shop.buy(sale);
    const { page, buyerId } = await visit(sale, {
      hasFakeClock: true,
      async prepare(page) {
        await page.route('**/v1/time', (route) => route.abort(), { times: 2 });
        await page.route('**/token?*', (route) => route.abort(), { times: 1 });
      },
    });
    await loseReplies(page, '**/entry');
    await hurryUntil(page, () => button(page, 'Join the waitlist').isVisible());
    await press(page, 'Join the waitlist');
    await hurryUntil(page, () => page.getByText('You are on the waitlist').isVisible());
    expect(await alertOf(page).innerText()).toBe('');

    await press(group(page, 'Watch'), 'Buy now');
    await shows(page.getByRole('alertdialog'), 'will not get Phone from the waitlist');
    expect(await ordersOf(sale, buyerId)).toEqual([]);
    await press(page, 'Order anyway');
    await shows(page, 'you will not get Phone while you keep your other order');
    await press(page, 'Cancel order');
    await press(page, 'Yes, cancel');
    await shows(page, 'You cancelled this order.');

    const other = await visit(sale, { buyerId });
    await shows(other.page, 'If Phone comes back and you are first');
    await shop.cancel(rival);
    await comesToShow(other.page, 'The line has reached you');
    expect(other.faults).toEqual([]);
  });

  it('makes one order of a double click, and of a second press after no answer', async () => {
    const sale = await shop.openSale({ limitPerBuyer: null, items: [PHONE, WATCH] });
    const { page, buyerId } = await visit(sale, { hasFakeClock: true });
    await button(group(page, 'Phone'), 'Buy now').dblclick({ delay: 50 });
    await button(group(page, 'Phone'), 'Held for you').waitFor();

    await page.route('**/v1/orders?*', (route) => route.abort());
    const mend = await loseReplies(page, '**/orders');
    await press(group(page, 'Watch'), 'Buy now');
    await hurryUntil(page, () => alertOf(page).getByText('No answer came').isVisible());
    await mend();
    await press(group(page, 'Watch'), 'Buy now');
    await button(group(page, 'Watch'), 'Held for you').waitFor();

    expect(await ordersOf(sale, buyerId)).toMatchObject([
      { sku: 'WATCH-1', status: 'pending_payment' },
      { sku: 'PHONE-1', status: 'pending_payment' },
    ]);
  });

  it('lets an order be paid or cancelled by keyboard after the sale has ended or was hidden, and keeps the focus', async () => {
    const sale = await shop.openSale({ limitPerBuyer: 2, paymentWindowSeconds: 900, items: [PHONE, WATCH] });
    const late = (page: Page) => page.route('**/v1/time', (route) => route.fulfill({ json: { now: inSeconds(-3) } }));
    const { page, buyerId } = await visit(sale, { prepare: late });
    await press(group(page, 'Phone'), 'Buy now');
    await payButton(page).waitFor();
    expect(await page.locator('[part=order]').getByRole('timer').innerText()).toMatch(/^(15:00|14:\d\d)$/);
    // The focus has moved to the order.
    for (const key of ['Tab', 'Tab', 'Enter', 'Enter']) await page.keyboard.press(key);
    const [order] = await ordersOf(sale, buyerId);
    expect(await checkoutsOf(page)).toEqual([order]);
    expect(await payButton(page).getAttribute('aria-busy')).toBe('true');
    await shop.pay(order);
    await comesToShow(page, 'It is yours');
    await untilFocused(group(page, `Order ${order.id}`));

    await press(group(page, 'Watch'), 'Buy now');
    await payButton(page).waitFor();
    await shop.control(sale, 'end');
    await comesToShow(page, button(group(page, 'Phone'), 'Ended'));
    await press(page, /^Pay /);
    expect(await checkoutsOf(page)).toHaveLength(2);

    await edit(sale, { visibility: 'hidden' });
    await comesToShow(page, 'not available');
    await page.reload();
    await shows(page, 'Watch × 1');
    await inspect(page, 'a hidden sale');
    await press(page, 'Cancel order');
    await press(page, 'Yes, cancel');
    await shows(page, 'Cancelled');
    expect(await ordersOf(sale, buyerId)).toMatchObject([{ status: 'cancelled' }, { status: 'paid' }]);
  });

  it('names the limit that was met, a pause and a new price, each only while it is so', async () => {
    const items = [{ ...PHONE, limitPerBuyer: 1 }, WATCH, ...COURT];
    const sale = await shop.openSale({ limitPerBuyer: 5, groups: [{ id: 'court', limitPerBuyer: 1 }], items });
    const buyerId = unique('buyer');
    await shop.pay(await shop.buy(sale, buyerId));
    const { page } = await visit(sale, { buyerId });
    await shows(group(page, 'Phone'), 'Phone is limited to 1 for each buyer.');
    // Not before the press: a widget that knows of it offers no button.
    const buyAfter = async (title: string, change: () => Promise<unknown>) => {
      await page.route('**/orders', (route) => change().then(() => route.continue()), { times: 1 });
      await press(group(page, title), 'Buy now');
    };

    await buyAfter('Watch', () => shop.control(sale, 'pause'));
    await shows(alertOf(page), 'The sale is paused');
    await shop.control(sale, 'resume');
    await untilNoNotice(page);

    await buyAfter('Watch', () => shop.admin.put(`/v1/admin/sales/${sale.id}/items/WATCH-1`, { price: 59_900 }));
    await shows(alertOf(page), 'A price has changed');

    await page.getByRole('radio', { name: 'EU 43' }).press('Space');
    await buyAfter('Court', () => shop.buy(sale, buyerId, { sku: 'COURT-42' }));
    await shows(alertOf(page), 'Court is limited to 1 for each buyer.');
    await payButton(page).waitFor();
    await inspect(page, 'a notice');
    await shop.pay((await ordersOf(sale, buyerId))[0]);
    await comesToShow(page, page.locator('[part=dock]').getByText('It is yours'));
    expect(await alertOf(page).innerText()).toBe('');
    expect(await stepsOf(page)).toBe('refused refused refused ordered paid');
  });

  it('takes an item out of the cart when its slot ends, and says so, and reports an order that expires', async () => {
    const endsAt = inSeconds(300);
    const sale = await shop.openSale({
      carts: true,
      limitPerBuyer: 2,
      items: [
        { ...PHONE, endsAt },
        { ...WATCH, endsAt: inSeconds(3000) },
      ],
    });
    const { page, buyerId } = await visit(sale);
    for (const title of ['Phone', 'Watch']) await press(group(page, title), 'Add to cart');
    const place = await group(page, 'Watch').boundingBox();

    await moveClockTo(page, sale, endsAt);
    await shows(alertOf(page), 'taken out of your cart: Phone');
    expect(await group(page, 'Watch').boundingBox()).toEqual(place);
    await press(page, 'Place order');
    await payButton(page).waitFor();
    const orders = await ordersOf(sale, buyerId);
    expect(orders).toMatchObject([{ sku: 'WATCH-1' }]);

    await shop.outlast(orders[0]);
    await comesToShow(page, 'The time to pay ran out');
    expect(await stepsOf(page)).toBe('ordered expired');
  });

  it("shows all of 70 items by slot and group, opens a slot on the server's clock, and keeps the shop's text as text", async () => {
    const metadata = { description: MARKUP, groupTitle: MARKUP, listPrice: '2000' };
    const items = await times(68, async (n) => ({ sku: `SKU-${n}`, price: 1005, stock: 5, group: 'rest', metadata }));
    const startsAt = inSeconds(300);
    const sale = await shop.openSale({
      title: MARKUP,
      currency: 'KWD',
      endsAt: inSeconds(5.5 * 3600),
      groups: [{ id: 'rest' }],
      items: [{ ...WATCH, startsAt: inSeconds(3600) }, { ...PHONE, title: MARKUP, metadata: {}, startsAt }, ...items],
    });
    const { page, faults } = await visit(sale, {
      hasFakeClock: true,
      prepare: (page) => page.clock.setSystemTime('2001-01-01'),
    });
    await shows(page.locator('[part=header]'), /^05:[23]\d:\d\d$/);
    expect(await page.locator('[part=item]').count()).toBe(70);
    await shows(group(page, 'SKU-67'), /KWD\s1\.005/);
    await button(group(page, 'Watch'), 'Not on sale yet').waitFor();

    await moveClockTo(page, sale, startsAt);
    await press(group(page, MARKUP), 'Buy now');
    await shows(page, `${MARKUP} × 1`);
    await press(page, 'Follow this sale');
    await button(page, 'Stop following').waitFor();
    await bodyOf(shop.admin.post(`/v1/admin/sales/${sale.id}/announcements`, { text: MARKUP }));
    await shows(page.getByRole('log'), MARKUP);
    expect(await page.locator('img').count()).toBe(1);
    expect(faults).toEqual([]);
  });

  it("follows the page's language, words, colours and login, and shows one buyer nothing of another's, whichever claim names them", async () => {
    const access = [{ claim: 'tier', values: ['gold'] }, { code: 'FANCLUB27' }, { startsAt: inSeconds(600) }];
    const sale = await shop.openSale({
      access,
      carts: true,
      limitPerBuyer: 3,
      items: [PHONE, { ...WATCH, startsAt: inSeconds(900) }],
    });
    let token = '';
    const { page } = await visit(sale, { token: () => token, serviceUrl: shop.instance(1).url });
    await page.getByRole('link', { name: 'Log in' }).waitFor();
    await inspect(page, 'signed out');

    token = signToken({ sub: 'storefront', uid: 'alice', tier: 'gold' });
    await refresh(page);
    await applyCode(page, 'FANCLUB27');
    await press(group(page, 'Phone'), 'Add to cart');
    await press(page, 'Place order');
    await payButton(page).waitFor();
    await press(group(page, 'Watch'), 'Add to cart');
    await page.locator('summary').click();
    await page.evaluate(`document.documentElement.style.colorScheme = 'dark'`);
    await onWidget(page, `style.setProperty('--flashsale-accent', 'rgb(0, 90, 200)')`);
    expect(await payButton(page).evaluate((pay) => (globalThis as any).getComputedStyle(pay).backgroundColor)).toBe(
      'rgb(0, 90, 200)',
    );
    await inspect(page, 'dark');

    token = signToken({ sub: 'storefront', uid: 'bob' });
    await refresh(page);
    await payButton(page).waitFor({ state: 'hidden' });
    expect(await page.locator('summary').count()).toBe(0);
    expect(await field(page, 'Access code').inputValue()).toBe('');
    await onWidget(page, `lang = 'zh'`);
    await press(group(page, 'Phone'), '加入购物车');
    await shows(page.locator('[part=cart]'), /^您可以从 \d+月.+ 起购买。$/);

    await onWidget(page, `lang = 'de-DE'`);
    await onWidget(page, `texts = { 'Cart ({count})': 'Warenkorb <b>{count}</b>' }`);
    await shows(page, /^Warenkorb <b>1<\/b> 999,00\sCN¥$/);
    await shows(page, /^You can buy from \d+\. /);
  });

  it('says that a malformed sale id is not available, and asks the service nothing', async () => {
    const requests: string[] = [];
    const prepare = async (page: Page) => page.on('request', (request) => requests.push(request.url()));
    const { page, faults } = await visit({ id: 'Double_11' }, { prepare });

    await shows(page, 'This sale is not available');
    expect(requests.filter((url) => url.includes('/v1/'))).toEqual([]);
    await eventually(() => expect(faults[0]).toContain(`"Double_11" cannot be a sale's id`));
  });

  it('keeps a guest of the demo and their size over a reload, and says who cancelled an order', async () => {
    const { page, faults } = await open(`${shop.url}/?sale=demo`);
    await button(page, 'Follow this sale').waitFor();
    await page.getByRole('radio', { name: '42' }).check();
    await page.reload();
    await press(group(page, 'Runner · 跑鞋'), 'Buy now');
    await payButton(page).waitFor();
    await page.reload();
    await press(page, /^Pay /);
    await shows(page, 'It is yours');
    await inspect(page, 'the demo');

    for (const [reason, sentence] of [
      [MARKUP, `The shop cancelled this order: ${MARKUP}`],
      [undefined, 'The shop cancelled this order.'],
    ] as const) {
      await press(group(page, 'Watch · 手表'), 'Buy now');
      await page.route(
        '**/sandbox-payment',
        async (route) => {
          const id = route.request().url().split('/').at(-2)!;
          await bodyOf(shop.admin.post(`/v1/admin/orders/${id}/cancel`, { reason }));
          await route.continue();
        },
        { times: 1 },
      );
      const [reply] = await Promise.all([page.waitForResponse('**/sandbox-payment'), press(page, /^Pay /)]);
      expect(await reply.json()).toMatchObject({ status: 'refund_due', reason: 'cancelled' });
      await comesToShow(page, sentence);
    }
    await comesToShow(page, 'The shop will refund it');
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
      for (const title of ['Runner', 'Socks']) await press(group(page, title), 'Add to cart');
      await press(page, 'Place order');
      await press(page, /^Pay /);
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
