import { readFileSync } from 'node:fs';
import { strFromU8, unzipSync } from 'fflate';
import { DateTime } from 'luxon';
import { actionsOf } from '../fair/actions.js';
import { LocalServer } from '../integrate/local-server.js';
import { roomOf } from '../room/visitors.js';
import { bodyOf, inSeconds, tally, times, unique, until } from '../support/index.js';
import { describeInChromium } from './chromium.js';
import {
  answer,
  button,
  chooseFromMenu,
  chooseRule,
  FAR_AHEAD,
  field,
  fill,
  group,
  link,
  loseReply,
  openDialog,
  panel,
  picker,
  pickFile,
  refreshUntil,
  row,
  shows,
  submit,
  tab,
  untilFocused,
  useDashboard,
  visit,
} from './dashboard.js';

const MARKUP = '<img src=x onerror=alert(1)>';

describeInChromium('the jobs around a sale, in Chromium', () => {
  const { shop, signIn } = useDashboard({ env: { WEBHOOK_ALLOW_PRIVATE: 'true' } });
  const room = roomOf(shop);

  it('lets an operator prepare, watch and settle a sale', async () => {
    const { page, faults } = await signIn('');
    const dialog = page.getByRole('dialog');

    await button(page, 'New sale').click();
    await field(page, 'Title').fill(MARKUP);
    await field(page, 'Sale ID').fill('big-night');
    await page.getByLabel(/^Starts/).fill('2020-11-11T00:00');
    await page.getByLabel(/^Ends/).fill('2099-11-11T02:00');
    await field(page, 'SKU').fill('PHONE/1');
    await field(page, 'Price').fill('19.999');
    await field(page, 'Stock').fill('40');
    await button(page, 'Create sale').click();
    await shows(page, 'Enter an amount such as 19.00');
    await field(page, 'Price').fill('19.90');
    await button(page, 'Create sale').click();
    await answer(page, 'Start this sale now?', 'Start sale');
    await page.getByRole('heading', { name: MARKUP }).waitFor();
    expect(await page.locator('main img').count()).toBe(0);

    await button(page, 'Import items').click();
    await pickFile(page, 'items.csv', '商品编码;商品名称;价格;库存;颜色\nCASE-1;手机壳;1,299.00;5;红\n');
    await shows(dialog, 'These columns are not imported: 颜色');
    await shows(dialog, '1,299.00');
    expect((await shop.readSale({ id: 'big-night' })).items).toHaveLength(1);
    await submit(page, 'Import (1)');
    await shows(page.getByRole('main'), '手机壳');
    const sale = await shop.readSale({ id: 'big-night' });
    expect(sale).toMatchObject({
      title: MARKUP,
      startsAt: '2020-11-10T16:00:00.000Z',
      items: [
        { sku: 'PHONE/1', price: 1990, stock: 40 },
        { sku: 'CASE-1', price: 129_900, stock: 5 },
      ],
    });

    await tab(page, 'Monitor').click();
    const bar = group(page, 'PHONE/1');
    await shows(bar, 'Available 40');
    const order = await shop.buy(sale, MARKUP);
    await shop.pay(order);
    expect(tally(await times(100, () => shop.tryBuy(sale)))).toEqual({ 201: 39, sold_out: 61 });
    await refreshUntil(page, shows(bar, 'Available 0'));
    await shows(bar, 'Reserved 39');
    await shows(bar, 'Sold 1');
    await refreshUntil(page, shows(page.getByRole('region', { name: 'Refusals per second' }), 'Sold out'));

    await button(page, 'Pause').click();
    await button(page, 'Resume').waitFor();
    await shows(group(page, 'Available'), 'On sale once you resume');
    expect((await shop.tryBuy(sale)).body.code).toBe('paused');

    await openDialog(button(bar, 'Adjust stock: PHONE/1'));
    await field(dialog, 'Units').fill('25');
    await field(dialog, 'Reason').fill('A second pallet');
    await submit(page, 'Add units');
    await shows(bar, 'Available 25');

    await tab(page, 'Reports').click();
    await shows(group(page, 'Revenue'), '19.90');
    await shows(group(page, 'Revenue'), 'without shipping, tax or coupons');
    await refreshUntil(page, shows(group(page, 'Got an order'), '40'));
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      button(group(page, 'Orders'), 'Excel').click(),
    ]);
    expect(download.suggestedFilename()).toBe('big-night-orders.xlsx');
    const sheets = Object.values(unzipSync(readFileSync(await download.path())));
    expect(sheets.map((bytes) => strFromU8(bytes)).join()).toContain(order.id);
    await button(page, 'Run the audit').click();
    await shows(page, 'The books add up');

    await tab(page, 'Orders').click();
    await page.getByLabel('Buyer ID').fill(MARKUP);
    await page.keyboard.press('Enter');
    await page.getByRole('link', { name: order.id }).click();
    await shows(page.getByRole('region', { name: 'History' }), '19.90 received through bank');
    await button(page, 'Record refund').click();
    await dialog.getByLabel('Put the units on sale again').check();
    await submit(page, 'Record refund');
    expect(await shop.stock(sale)).toMatchObject({ total: 65, available: 26, sold: 0 });

    await page.getByRole('link', { name: 'Activity log' }).click();
    await shows(page, 'A second pallet');
    expect(faults).toEqual([]);
  });

  it('adds stock once when the reply is lost and the operator tries again', async () => {
    const sale = await shop.openSale({ stock: 10 });
    const { page } = await signIn(`/sales/${sale.id}/items`);
    await page.route('**/stock-adjustments', (route) => route.fetch().then(() => route.abort()), { times: 1 });

    await openDialog(button(page, 'Adjust stock: PHONE-1'));
    await field(page, 'Units').fill('50');
    await field(page, 'Reason').fill('recount');
    await page.keyboard.press('Enter');
    await shows(page.getByRole('dialog'), 'The service did not answer');
    await submit(page, 'Add units');

    expect(await shop.stock(sale)).toMatchObject({ total: 60 });
  });

  it('gives a sale a room and a challenge, and keeps a rate that a colleague sets during an edit', async () => {
    const { page, faults } = await signIn('/new-sale');
    await fill(page, { Title: 'Drop', 'Sale ID': 'drop', Starts: FAR_AHEAD, SKU: 'A', Price: '10', Stock: '5' });
    await chooseRule(page, 'Waiting room');
    await field(page, 'Buyers let in per second').fill('1万');
    await chooseRule(page, 'Check for scripts');
    await button(page, 'Create sale').click();
    await shows(panel(page, 'Waiting room'), 'Enter a whole number from 0 to 100,000');
    await field(page, 'Buyers let in per second').fill('50');
    await button(page, 'Create sale').click();
    await shows(page, /^The sale is created/);
    const sale = await shop.readSale({ id: 'drop' });
    expect(sale).toMatchObject({ challenge: 'work', test: false, room: { admitPerSecond: 50, passSeconds: 300 } });

    await chooseFromMenu(page, 'Edit sale');
    await field(page, 'Time to buy').fill('2');
    await room.edit(sale, { admitPerSecond: 7 });
    await button(page, 'Save').click();
    await shows(page, 'Buyers let in per second: 50 → 7');
    await button(page, 'Save').click();
    await shows(page, 'Saved.');

    expect((await shop.readSale(sale)).room).toEqual({ ...sale.room, admitPerSecond: 7, passSeconds: 120 });
    expect(faults).toEqual([expect.stringContaining('status of 412')]);
  });

  it('shows who waits and comes, changes the rate mid-sale, and asks before the room is removed', async () => {
    const sale = await room.open({ admitPerSecond: 0 });
    const tickets = await times(12, (number) => room.join(sale, `buyer-${number}`));
    const { page } = await signIn(`/sales/${sale.id}`);
    await refreshUntil(page, shows(group(page, 'In the room'), /^12$/));
    await shows(page, 'Nobody is let in while the rate is 0.');

    await button(page, 'Change the rate').click();
    await field(page, 'Buyers let in per second').fill('100');
    await submit(page, 'Save');
    await Promise.all(tickets.slice(0, 5).map((ticket) => room.untilPass(sale, ticket)));

    await refreshUntil(page, shows(group(page, 'Let in'), /^12$/));
    await refreshUntil(page, shows(group(page, 'Came'), /^5$/));
    await refreshUntil(page, shows(group(page, 'Expected wait'), /^0 sec/));
    await chooseFromMenu(page, 'Edit sale');
    await button(page, 'Remove the room').click();
    await button(page, 'Save').click();
    await answer(page, 'Remove the room of a running sale?', 'Remove the room');
    await tab(page, 'Monitor').click();
    await shows(page, 'Refusals per second');
    expect((await shop.readSale(sale)).room).toBeNull();
  });

  it('rehearses once though the reply is lost, sends a crowd, refunds test money, and deletes it all', async () => {
    const sale = await shop.openSale({ stock: 100, visibility: 'hidden' });
    const { page } = await signIn(`/sales/${sale.id}/items`);
    const dialog = page.getByRole('dialog');
    await chooseFromMenu(page, 'Rehearse this sale');
    expect(await button(page, 'Send a crowd').count()).toBe(0);
    await loseReply(page, '**/rehearsals');
    await button(dialog, 'Make a test copy').click();
    await shows(dialog, 'The service did not answer');
    await submit(page, 'Make a test copy');
    const [copy, ...others] = await shop.admin.list('/v1/admin/sales?test=true');
    expect(others).toEqual([]);
    expect(copy.id).toMatch(/^test-[\da-f]{24}$/);

    await openDialog(button(page, 'Send a crowd'));
    await fill(dialog, { Buyers: '20', 'Seconds in which they come': '1' });
    await submit(page, 'Send');
    await until(async () => (await shop.admin.list(`/v1/admin/orders?saleId=${copy.id}`)).length >= 20);
    const order = await shop.buy(copy);
    const payment = await bodyOf(shop.pay(order));
    await visit(page, `/payments?reference=${payment.reference}`);
    await shows(page, 'No payments found');
    await page.getByLabel('Real or test').selectOption('Test');
    await shows(row(page, payment.reference), /^Test$/);
    await button(page, 'Record refund').click();
    await submit(page, 'Record refund');
    await shop.untilOrderIs(order, 'refunded');

    await visit(page, `/sales/${copy.id}/items`);
    await chooseFromMenu(page, 'Delete');
    await shows(dialog, `Orders: ${(await shop.admin.list(`/v1/admin/orders?saleId=${copy.id}`)).length}`);
    await submit(page, 'Delete');
    await shows(page, 'No test sales');
    expect(await shop.stock(sale)).toMatchObject({ available: 100 });
  });

  it("cancels an item's unpaid orders with a reason, counts them though the reply is lost, and logs that once", async () => {
    const sale = await shop.openSale({ items: ['WRONG', 'RIGHT'].map((sku) => ({ sku, price: 100, stock: 9 })) });
    const [unpaid, , paid] = await times(3, () => shop.buy(sale));
    const other = await shop.buy(sale, undefined, { sku: 'RIGHT' });
    await shop.pay(paid!);
    const { page } = await signIn(`/sales/${sale.id}/items`);

    await chooseFromMenu(page, 'Cancel unpaid orders');
    await untilFocused(field(page, 'Reason'));
    await picker(page, 'Item').fill('wrong');
    await field(page, 'Reason').fill('A zero was missing');
    const send = async () => {
      await button(page.getByRole('dialog'), 'Cancel unpaid orders').click();
      await answer(page, 'Cancel every unpaid order of WRONG?', 'Cancel them');
    };
    const { lost } = await loseReply(page, '**/cancel-unpaid');
    await send();
    await shows(page, 'The service did not answer');
    await send();

    await shows(page, 'Orders cancelled: 2.');
    expect(await Promise.all([unpaid!, paid!, other].map((order) => shop.readOrder(order)))).toMatchObject([
      { status: 'cancelled', cancelReason: 'A zero was missing' },
      { status: 'paid' },
      { status: 'pending_payment' },
    ]);
    await visit(page, `/activity?requestId=${(await lost).headers()['x-request-id']}`);
    await shows(row(page, 'Cancel unpaid orders'), 'Orders cancelled: 2');
    expect(await page.locator('tbody tr').count()).toBe(1);
    expect(await shop.admin.list(`/v1/admin/activity?saleId=${sale.id}&action=cancelUnpaid`)).toHaveLength(1);
  });

  it("reviews a draw's entries: exports them, removes one, and shows who won", async () => {
    const sale = await shop.openSale({ stock: 1, line: 'draw', startsAt: inSeconds(600) });
    await actionsOf(shop).enterInTurn(sale, ['fan', 'reseller']);
    await shop.untilPersisted(sale);
    const { page, faults } = await signIn(`/sales/${sale.id}/line`);
    const review = panel(page, 'Review the entries before the draw');

    await shows(page, 'Secret until the start');
    const [file] = await Promise.all([page.waitForEvent('download'), button(review, 'CSV').click()]);
    expect(readFileSync(await file.path(), 'utf8').match(/,(fan|reseller),/g)).toHaveLength(2);
    await button(row(page, 'reseller'), 'Remove').click();
    await submit(page, 'Remove entry');
    await shows(row(page, 'reseller'), 'Removed by the shop');
    expect(await button(row(page, 'reseller'), 'Remove').count()).toBe(0);

    await shop.moveClockTo(sale.startsAt);
    const { orderId } = await actionsOf(shop).untilEntryIs(sale, 'fan', 'ordered');
    await shop.untilPersisted(sale);
    await refreshUntil(page, link(panel(page, 'Entries in the line'), orderId).waitFor());
    expect(faults).toEqual([]);
  });

  it("exports one provider's day in the chosen zone, and says when that is empty", async () => {
    const sale = await shop.openSale();
    const payThrough = async (provider: string, time: string) => {
      const { id, reference } = await bodyOf(shop.pay(await shop.buy(sale), { provider }));
      await shop.untilPersisted(sale);
      const createdMs = DateTime.fromISO(time, { zone: 'Asia/Shanghai' }).toMillis();
      await shop.sql('UPDATE payments SET created_at = ? WHERE id = ?', [createdMs, id]);
      return reference as string;
    };
    const references = [
      await payThrough('wechat', '2025-11-11T00:00'),
      await payThrough('wechat', '2025-11-12T00:00'),
      await payThrough('alipay', '2025-11-11T12:00'),
    ];
    const { page } = await signIn('/payments');
    const dialog = page.getByRole('dialog');

    await button(page, 'Export a day').click();
    await dialog.getByLabel('Paid through').first().fill('wechta');
    await dialog.getByLabel('Date').fill('2025-11-11');
    await dialog.getByText('CSV').click();
    await button(dialog, 'Export').click();
    await answer(page, 'No payments found', 'Keep editing');
    await dialog.getByLabel('Paid through').first().fill('wechat');
    const [file] = await Promise.all([page.waitForEvent('download'), button(dialog, 'Export').click()]);

    const text = readFileSync(await file.path(), 'utf8');
    expect(file.suggestedFilename()).toBe('statement-wechat-2025-11-11.csv');
    expect(references.map((reference) => text.includes(reference))).toEqual([true, false, false]);
  });

  it('says what erasing a buyer removes, and does it only once their sale has closed', async () => {
    const sale = await shop.openSale({ latePaymentSeconds: 0 });
    const order = await shop.buy(sale, 'mei/梅', { metadata: { phone: '555' } });
    await shop.pay(order);
    await shop.untilPersisted(sale);
    const { page } = await signIn('/orders');
    const dialog = page.getByRole('dialog');
    const lookUp = async () => {
      await button(page, 'Erase buyer').click();
      await field(dialog, 'Buyer ID').fill('mei/梅 ');
      await button(dialog, 'Look up').click();
      await shows(dialog, 'Orders that get a random name and lose their further data: 1');
    };

    await lookUp();
    await shows(dialog, sale.id);
    expect(await button(dialog, 'Erase for good').isDisabled()).toBe(true);
    await submit(page, 'Back');
    await shop.control(sale, 'end');
    await shop.untilSaleIs(sale, 'closed');
    await lookUp();
    await submit(page, 'Erase for good');

    await shows(row(page, order.id), /^erased-/);
    expect((await shop.readOrder(order)).metadata).toEqual({});
  });

  it("adds a webhook for tests, and shows a refusal's request id", async () => {
    const url = `${(await LocalServer.start()).url}/${unique('in')}`;
    const { page } = await signIn('/sales');
    const dialog = page.getByRole('dialog');
    await link(page, 'Webhooks').click();
    await openDialog(button(page, 'Add webhook'));
    await fill(dialog, { Address: url.replace('//', '//user:password@'), 'Requests at once': '4' });
    await dialog.getByLabel('For test sales only').check();

    const [refusal] = await Promise.all([
      page.waitForResponse((response) => response.status() === 400),
      button(dialog, 'Add webhook').click(),
    ]);
    await shows(dialog, `Request ID: ${refusal.headers()['x-request-id']}`);
    await field(dialog, 'Address').fill(url);
    await button(dialog, 'Add webhook').click();
    await submit(page, 'Done');

    await shows(row(page, url), /^Test$/);
    expect(await shop.admin.list('/v1/admin/webhooks')).toMatchObject([{ url, concurrency: 4, test: true }]);
  });
});
