import { readFileSync } from 'node:fs';
import { DateTime } from 'luxon';
import { LocalServer } from '../integrate/local-server.js';
import { roomOf } from '../room/visitors.js';
import { bodyOf, times, unique, until } from '../support/index.js';
import { describeInChromium } from './chromium.js';
import {
  answer,
  button,
  chooseFromMenu,
  chooseRule,
  field,
  fill,
  group,
  link,
  loseReply,
  openDialog,
  panel,
  picker,
  row,
  shows,
  submit,
  untilFocused,
  useDashboard,
} from './dashboard.js';

describeInChromium('the jobs around a sale, in Chromium', () => {
  // Without --demo, as in production.
  const { shop, signIn } = useDashboard({ instances: 1, env: { WEBHOOK_ALLOW_PRIVATE: 'true' } });
  const room = roomOf(shop);

  it('gives a sale a room and a challenge, and keeps a rate that a colleague sets during an edit', async () => {
    const { page, faults } = await signIn('/new-sale');
    await fill(page, { Title: 'Drop', 'Sale ID': 'drop', SKU: 'A', Price: '10', Stock: '5' });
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
    await shows(page, 'Saved.');

    expect((await shop.readSale(sale)).room).toEqual({ ...sale.room, admitPerSecond: 7, passSeconds: 120 });
    expect(faults).toEqual([]);
  });

  it('shows who waits and comes, changes the rate mid-sale, and asks before the room is removed', async () => {
    const sale = await room.open({ admitPerSecond: 0 });
    const tickets = await times(12, (number) => room.join(sale, `buyer-${number}`));
    const { page } = await signIn(`/sales/${sale.id}`);
    await shows(group(page, 'In the room'), /^12$/);
    await shows(page, 'Nobody is let in while the rate is 0.');

    await button(page, 'Change the rate').click();
    await field(page, 'Buyers let in per second').fill('100');
    await submit(page, 'Save');
    await Promise.all(tickets.slice(0, 5).map((ticket) => room.untilPass(sale, ticket)));

    await shows(group(page, 'Let in'), /^12$/);
    await shows(group(page, 'Came'), /^5$/);
    await shows(group(page, 'Expected wait'), /^0 sec/);
    await chooseFromMenu(page, 'Edit sale');
    await button(page, 'Remove the room').click();
    await button(page, 'Save').click();
    await answer(page, 'Remove the room of a running sale?', 'Remove the room');
    await shows(page, 'Refusals per second');
    expect((await shop.readSale(sale)).room).toBeNull();
  });

  it('rehearses once though the reply is lost, sends a crowd, refunds test money, and deletes it all', async () => {
    const sale = await shop.openSale({ stock: 100, visibility: 'hidden' });
    const { page } = await signIn(`/sales/${sale.id}`);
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
    await page.goto(`${shop.url}/admin/payments?reference=${payment.reference}`);
    await shows(page, 'No payments found');
    await page.getByLabel('Real or test').selectOption('Test');
    await shows(row(page, payment.reference), /^Test$/);
    await button(page, 'Record refund').click();
    await submit(page, 'Record refund');
    await shop.untilOrderIs(order, 'refunded');

    await page.goto(`${shop.url}/admin/sales/${copy.id}`);
    await chooseFromMenu(page, 'Delete');
    await shows(dialog, `Orders: ${(await shop.admin.list(`/v1/admin/orders?saleId=${copy.id}`)).length}`);
    await submit(page, 'Delete');
    await shows(page, 'No test sales');
    expect(await shop.stock(sale)).toMatchObject({ available: 100 });
  });

  it("cancels an item's unpaid orders with a reason, and finds that in the log by its request", async () => {
    const sale = await shop.openSale({ items: ['WRONG', 'RIGHT'].map((sku) => ({ sku, price: 100, stock: 9 })) });
    const [unpaid, , paid] = await times(3, () => shop.buy(sale));
    const other = await shop.buy(sale, undefined, { sku: 'RIGHT' });
    await shop.pay(paid!);
    const { page } = await signIn(`/sales/${sale.id}`);

    await chooseFromMenu(page, 'Cancel unpaid orders');
    await untilFocused(field(page, 'Reason'));
    await picker(page, 'Item').fill('wrong');
    await field(page, 'Reason').fill('A zero was missing');
    await button(page.getByRole('dialog'), 'Cancel unpaid orders').click();
    const sent = page.waitForResponse('**/cancel-unpaid');
    await answer(page, 'Cancel every unpaid order of WRONG?', 'Cancel them');

    await shows(page, 'Orders cancelled: 2.');
    expect(await Promise.all([unpaid!, paid!, other].map((order) => shop.readOrder(order)))).toMatchObject([
      { status: 'cancelled', cancelReason: 'A zero was missing' },
      { status: 'paid' },
      { status: 'pending_payment' },
    ]);
    await page.goto(`${shop.url}/admin/activity?requestId=${(await sent).headers()['x-request-id']}`);
    await shows(row(page, 'Cancel unpaid orders'), 'Orders cancelled: 2');
    expect(await page.locator('tbody tr').count()).toBe(1);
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
