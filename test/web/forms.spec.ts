import { answering, LocalServer } from '../integrate/local-server.js';
import { bodyOf, SKU, until } from '../support/index.js';
import { describeInChromium } from './chromium.js';
import {
  button,
  chooseFromMenu,
  FAR_AHEAD,
  field,
  fill,
  link,
  openDialog,
  pickFile,
  row,
  shows,
  submit,
  tab,
  untilFocused,
  useDashboard,
} from './dashboard.js';

const TWO_ITEMS = [SKU, 'CASE-1'].map((sku) => ({ sku, price: 1990, stock: 5 }));
const TRIANGLE = '{"type":"Polygon","coordinates":[[[121,31],[122,31],[121,32],[121,31]]]}';

describeInChromium('the forms, in Chromium', () => {
  const { shop, open, signIn, signInAnew } = useDashboard({
    instances: [{ args: ['--demo'] }],
    ownRedis: true,
    ownMysql: true,
    env: { WEBHOOK_ALLOW_PRIVATE: 'true' },
  });

  it('edits a sale and its items, announces and ends it, and makes and deletes a copy', async () => {
    const sale = await shop.openSale({ items: TWO_ITEMS });
    const follower = shop.buyer('follower');
    await follower.put(`/v1/sales/${sale.id}/follow`);
    const { page, faults } = await signIn(`/sales/${sale.id}/edit`);

    await field(page, 'Title').fill('Big night');
    await field(page, 'Limit per buyer').fill('3');
    await field(page, 'Time to pay').fill('5');
    await page.getByLabel('Visibility').selectOption('Only by its link');
    await button(page, 'Save').click();
    await tab(page, 'Items').click();
    await openDialog(button(page, 'Add item'));
    await field(page, 'SKU').fill(' 耳机/1 ');
    await field(page, 'Price').fill('5');
    await field(page, 'Stock').fill('7');
    await submit(page, 'Save');
    await openDialog(button(row(page, SKU), 'Edit'));
    await field(page, 'Price').fill('9.90');
    await page.getByLabel('Buyers can see and buy it').press('Space');
    await submit(page, 'Save');
    await button(row(page, 'CASE-1'), 'Delete').click();
    await submit(page, 'Delete');
    await chooseFromMenu(page, 'Send an announcement');
    await field(page, 'Message').fill('Last call');
    await submit(page, 'Send');
    await button(page, 'End sale').click();
    await submit(page, 'End sale');

    const edited = {
      limitPerBuyer: 3,
      paymentWindowSeconds: 300,
      visibility: 'unlisted',
      items: [
        { sku: SKU, price: 990, stock: 5, active: false },
        { sku: '耳机/1', price: 500, stock: 7, active: true },
      ],
    };
    expect(await shop.readSale(sale)).toMatchObject({ ...edited, title: 'Big night', status: 'ended' });
    await until(async () => (await follower.list('/v1/inbox')).some(({ data }) => data.text === 'Last call'));

    const copiedAtMs = Date.now();
    await chooseFromMenu(page, 'Copy to a new sale');
    expect(Date.parse(`${await field(page, 'Starts').inputValue()}+08:00`)).toBeGreaterThan(copiedAtMs);
    await shows(page, `stay hidden in the copy: ${SKU}`);
    await fill(page, { 'Sale ID': 'again', Starts: FAR_AHEAD });
    await button(page, 'Create sale').click();
    await page.getByRole('heading', { name: 'Big night (copy)' }).waitFor();
    const copy = await shop.readSale({ id: 'again' });
    expect(copy).toMatchObject({ ...edited, status: 'scheduled' });

    // A poll during the deletion would get a 404. Only a reading after it is a fault.
    let isDeleted = false;
    await page.route('**/v1/admin/sales/again', async (route) => {
      if (isDeleted) return route.continue();
      if (route.request().method() === 'GET') return route.fulfill({ json: copy });
      await route.fulfill({ response: await route.fetch() });
      isDeleted = true;
    });
    await chooseFromMenu(page, 'Delete');
    await submit(page, 'Delete');
    expect((await shop.admin.get('/v1/admin/sales/again')).status).toBe(404);
    expect(faults).toEqual([]);
  });

  it('moves a deadline, records payments and refunds, cancels an order and bans its buyer', async () => {
    const sale = await shop.openSale({ price: 1990 });
    const [order, unwanted] = [await shop.buy(sale), await shop.buy(sale, 'mallory')];
    const { page, faults } = await signIn(`/orders/${order.id}`);

    await button(page, 'Change deadline').click();
    await page.getByLabel('Pay by').fill('2099-01-01T08:00');
    await submit(page, 'Save');
    const startPayment = async (reference: string) => {
      await openDialog(button(page, 'Record payment'));
      await field(page, 'Paid through').fill('bank');
      await field(page, 'Reference').fill(reference);
      await field(page, 'Amount').fill('17.90');
    };
    await startPayment('too-little');
    await shows(page.getByRole('dialog'), 'It would not pay the order');
    await submit(page, 'Record payment');
    await button(page.getByRole('alert'), 'Close').click();
    await startPayment('with-coupon');
    await field(page, 'Of which shipping or tax').fill('-2');
    await submit(page, 'Record payment');

    await shop.untilPersisted(sale);
    await link(page, 'Payments and refunds').click();
    await button(row(page, 'Wrong amount').filter({ hasText: sale.id }), 'Record refund').click();
    await submit(page, 'Record refund');
    await shows(page, 'No refunds are due');
    const { status, expiresAt, payments } = await shop.readOrder(order);
    expect({ status, expiresAt }).toEqual({ status: 'paid', expiresAt: '2099-01-01T00:00:00.000Z' });
    expect(payments).toMatchObject([
      { reference: 'too-little', amount: 1790, status: 'refunded' },
      { reference: 'with-coupon', amount: 1790, adjustment: -200, status: 'applied' },
    ]);

    await page.getByLabel('Status').selectOption('All');
    await button(row(page, 'with-coupon'), 'Record refund').click();
    await submit(page, 'Record refund');
    expect(await shop.stock(sale)).toMatchObject({ total: 9, sold: 0 });
    await button(row(page, 'with-coupon'), 'Restock').click();
    await submit(page, 'Restock');

    await link(page, 'Orders').click();
    await page.getByLabel('Order ID').fill(`fs_${unwanted.id}_2`);
    await page.keyboard.press('Enter');
    await button(page, 'Cancel order').click();
    await submit(page, 'Cancel order');
    expect(await shop.stock(sale)).toMatchObject({ total: 10, available: 10 });
    await button(page, 'Ban buyer').click();
    await submit(page, 'Ban buyer');
    await until(async () => (await shop.tryBuy(sale, 'mallory')).body.code === 'banned');
    await link(page, 'Banned buyers').click();
    await button(row(page, 'mallory'), 'Lift ban').click();
    await shows(page, 'Nobody is banned');
    await until(() => shop.buy(sale, 'mallory'));
    expect(faults).toEqual([]);
  });

  it('adds and removes a region, a webhook and a key', async () => {
    const sale = await shop.openSale();
    const endpoint = await LocalServer.start(answering(410));
    const { page, faults } = await signIn('/regions');

    await button(page, 'Add region').click();
    await field(page, 'Region ID').fill('shanghai');
    await pickFile(page, 'shanghai.geojson', TRIANGLE);
    await button(page, 'Save').click();
    await shows(page, 'Latitude 31 to 32, longitude 121 to 122');
    await submit(page, 'Close');
    await field(page, 'Latitude').fill('31.2');
    await field(page, 'Longitude').fill('121.4');
    await page.keyboard.press('Enter');
    await shows(page, 'It lies in: shanghai');
    await button(page, 'Delete').click();
    await submit(page, 'Delete');
    expect(await shop.admin.list('/v1/admin/regions')).toEqual([]);

    await link(page, 'Webhooks').click();
    await button(page, 'Add webhook').click();
    await field(page, 'Address').fill(endpoint.url);
    await page.getByLabel('Order placed').check();
    await field(page, 'Address').press('Enter');
    expect(await field(page, 'Signing secret').inputValue()).toMatch(/^whsec_/);
    await submit(page, 'Done');
    await shop.buy(sale);
    const [webhook] = await shop.admin.list('/v1/admin/webhooks');
    expect(webhook).toMatchObject({ types: ['order.created'] });
    await until(async () => (await shop.admin.list(`/v1/admin/webhooks/${webhook.id}/deliveries`))[0]?.attempts > 0);
    endpoint.handle = answering(200);
    await link(page, 'Deliveries').click();
    await shows(page, 'The server answered 410');
    await button(page, 'Send again').first().click();
    await until(() => endpoint.received.length > 1);
    await page.goBack();
    await button(page, 'Delete').click();
    await submit(page, 'Delete');
    expect(await shop.admin.list('/v1/admin/webhooks')).toEqual([]);

    await link(page, 'Access keys').click();
    await button(page, 'New key').click();
    await field(page, 'Who is it for?').fill('小王');
    await shows(page, 'Cannot manage keys or webhooks, or erase buyers');
    await page.getByRole('radio', { name: 'Operator' }).check();
    await button(page, 'Create key').click();
    const holder = shop.withToken(await field(page, 'The new key').inputValue());
    await submit(page, 'Done');
    expect(await bodyOf(holder.get('/v1/admin/me'))).toMatchObject({ name: '小王', role: 'operator' });
    await button(row(page, '小王'), 'Revoke').click();
    await submit(page, 'Revoke');
    expect((await holder.get('/v1/admin/me')).status).toBe(401);
    expect(faults).toEqual([]);
  });

  it("keeps a viewer's pages within a phone's width, with nothing to change", async () => {
    const sale = await shop.openSale();
    await shop.pay(await shop.buy(sale, 'W'.repeat(128)), { reference: 'too-much', amount: 1e9 });
    await shop.untilPersisted(sale);
    const key = await bodyOf(shop.admin.post('/v1/admin/keys', { name: 'Auditor', role: 'viewer' }));
    const { page, faults } = await signIn(`/sales/${sale.id}/items`, { token: key.token });
    await page.setViewportSize({ width: 360, height: 740 });
    const expectToShow = async (text: string, buttons: string[]) => {
      const { x, width } = (await row(page, text).getByRole('cell').last().boundingBox())!;
      expect(x + width).toBeLessThanOrEqual(360);
      expect(await page.getByRole('main').getByRole('button').allInnerTexts()).toEqual(buttons);
    };

    await expectToShow(SKU, []);
    await tab(page, 'Orders').click();
    await expectToShow('WWW', ['Search']);
    await row(page, 'WWW').getByRole('link').click();
    await expectToShow('too-much', []);
    expect(faults).toEqual([]);
  });

  it('can be used by keyboard alone, through a refusal that it tells in Chinese', async () => {
    const order = await shop.buy(await shop.openSale());
    const { page, faults } = await signIn(`/orders/${order.id}`, { language: 'zh' });
    const { keyboard } = page;
    const dialog = page.getByRole('dialog');

    await button(page, '修改支付时限').press('Enter');
    await untilFocused(dialog.getByLabel('支付截止'));
    await dialog.getByLabel('支付截止').fill('2020-01-01T00:00');
    await button(dialog, '保存').press('Enter');
    await shows(dialog, '支付截止: 必须晚于当前时间');
    await untilFocused(button(dialog, '保存'));
    await keyboard.press('Tab');
    await untilFocused(button(dialog, '关闭'));
    await keyboard.press('Escape');
    await untilFocused(button(page, '继续编辑'));
    await keyboard.press('Tab');
    await keyboard.press('Enter');
    await untilFocused(button(page, '修改支付时限'));

    await keyboard.press('Shift+Tab');
    await keyboard.press('Enter');
    await untilFocused(field(dialog, '支付渠道'));
    await keyboard.type('bank\n');
    await untilFocused(field(dialog, '流水号'));
    await keyboard.type('42\n');
    await shop.untilOrderIs(order, 'paid');
    expect(faults).toEqual([expect.stringContaining('status of 400')]);
  });

  it('sends a crowd from the demo shop, to the sale that the guest chose', async () => {
    const sale = await shop.openSale({ title: 'Chosen' });
    const { page, faults } = await open(shop.url);

    await page.getByRole('combobox', { name: 'Sale' }).selectOption('Chosen');
    await button(page, 'Be someone else').click();
    await button(page, 'Send a crowd').click();
    await shows(page, 'buyers are arriving');
    await until(async () => (await shop.stock(sale)).available < 10);
    expect(faults).toEqual([]);
  });

  // Last, since the servers stay down.
  it('says what it means when MySQL and Redis are down', async () => {
    await Promise.all([shop.mysqlServer.kill(), shop.redisServer.kill()]);
    const { page, faults } = await signInAnew('/sales');

    await shows(page, 'MySQL is down. Payments and lists must wait');
    await shows(page, 'Redis is down, so nobody can buy');
    expect(faults.filter((fault) => !fault.includes('status of 503'))).toEqual([]);
  });
});
