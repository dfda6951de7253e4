import type { Page } from 'playwright-core';
import { bodyOf, eventually, type Resource, SKU, times, unique } from '../support/index.js';
import { describeInChromium } from './chromium.js';
import {
  button,
  expectAccessible,
  field,
  group,
  link,
  openDialog,
  refreshUntil,
  row,
  shows,
  submit,
  useDashboard,
} from './dashboard.js';

const history = (page: Page) => page.getByRole('region', { name: 'History' });

async function startPayment(page: Page, reference: string): Promise<void> {
  await openDialog(button(page, 'Record payment'));
  await field(page, 'Paid through').fill('bank');
  await field(page, 'Reference').fill(reference);
}

describeInChromium('orders and payments, in Chromium', () => {
  const { shop, signIn } = useDashboard();

  const paidOrder = async (price = 1999) => {
    const sale = await shop.openSale({ price });
    const order = await shop.buy(sale);
    return { sale, order, payment: await bodyOf(shop.pay(order)) };
  };

  it('shows the remaining refunds due when the last page has been worked off, also by a colleague', async () => {
    const sale = await shop.openSale();
    const order = await shop.buy(sale);
    const payments = await times(27, () => bodyOf(shop.pay(order, { amount: 1 })));
    const [mine, theirs] = payments.toSorted((one, other) => Number(BigInt(one.id) - BigInt(other.id)));
    const { page, faults } = await signIn(`/payments?status=refund_due&saleId=${sale.id}`);

    await button(page, 'Next').click();
    await button(row(page, mine.reference), 'Record refund').click();
    await submit(page, 'Record refund');
    await row(page, mine.reference).waitFor({ state: 'hidden' });
    await bodyOf(shop.refund(theirs));

    await refreshUntil(page, row(page, 'Wrong amount').nth(24).waitFor());
    expect(await page.getByText('No refunds are due').count()).toBe(0);
    expect(faults).toEqual([]);
  });

  it('records a dispute, and shows it beside the payment and in the history', async () => {
    const { order, payment } = await paidOrder();
    const { page, faults } = await signIn(`/orders/${order.id}`);

    await openDialog(button(row(page, payment.reference), 'Dispute'));
    await field(page, 'Amount disputed').fill('5');
    await submit(page, 'Record dispute');

    await shows(row(page, payment.reference), 'Dispute open');
    await shows(history(page), 'Dispute open');
    await button(page, 'Record refund').click();
    await shows(page, 'Do not refund that part');
    expect(await field(page, 'Amount of this refund').inputValue()).toBe('14.99');
    expect((await shop.readOrder(order)).payments).toMatchObject([{ dispute: { status: 'open', amount: 500 } }]);
    expect(faults).toEqual([]);
  });

  it('tells a mistyped sale from one with no refunds due, and shows no filter that the list does not have', async () => {
    const sale = await shop.openSale();
    const { page } = await signIn(`/payments?status=refund_due&saleId=${sale.id}`);
    await shows(page, 'No refunds are due in this sale');

    await page.getByLabel('Sale ID').fill('dubble-11');
    await page.keyboard.press('Enter');

    await shows(page, 'There is no sale with the ID dubble-11');
    expect(await page.getByText('No refunds are due').count()).toBe(0);
    await link(page, 'Payments and refunds').click();
    await page.getByText('There is no sale').waitFor({ state: 'hidden' });
    // The field follows the address one render after the list.
    await eventually(async () => expect(await page.getByLabel('Sale ID').inputValue()).toBe(''));
  });

  it('says who has just refunded a payment, in place of asking for the money to be sent', async () => {
    const { order, payment } = await paidOrder();
    const key = await bodyOf(shop.admin.post('/v1/admin/keys', { name: 'Mei', role: 'shop' }));
    const { page } = await signIn(`/orders/${order.id}`);
    const dialog = page.getByRole('dialog');
    await button(page, 'Record refund').waitFor();
    // The page keeps its reading from before the refund.
    const stale = await shop.readOrder(order);
    await page.route(`**/v1/admin/orders/${order.id}`, (route) => route.fulfill({ json: stale }));
    await bodyOf(shop.withToken(key.token).post(`/v1/admin/payments/${payment.id}/refund`));

    await button(page, 'Record refund').click();

    await shows(dialog, /Mei recorded a refund|First refund/);
    expect(await dialog.innerText()).toMatch(/Refunded already\. Send no money\s+Mei recorded a refund at/);
    expect(await button(dialog, 'Record refund').count()).toBe(0);
  });

  it('adds a partial refund once when its reply is lost, and a further one on top', async () => {
    const { order } = await paidOrder();
    const { page } = await signIn(`/orders/${order.id}`);
    const dialog = page.getByRole('dialog');
    await page.route('**/refund', (route) => route.fetch().then(() => route.abort()), { times: 1 });

    await button(page, 'Record refund').click();
    await field(dialog, 'Amount of this refund').fill('5');
    await page.keyboard.press('Enter');
    await shows(dialog, /Admin token recorded a refund at .*5\.00 of \S*19\.99 is refunded/);
    await button(dialog, 'Record a further refund').click();
    await field(dialog, 'Amount of this refund').fill('15');
    await page.keyboard.press('Enter');
    await shows(dialog, /Only \S*14\.99 is left/);
    await field(dialog, 'Amount of this refund').fill('2');
    await submit(page, 'Record refund');

    expect(await shop.readOrder(order)).toMatchObject({ status: 'paid', payments: [{ refundedAmount: 700 }] });
    await shows(history(page), '5.00 refunded through bank');
    await shows(history(page), '2.00 refunded through bank');
  });

  it('gives totals that agree with the list when expired orders are paid or cancelled later', async () => {
    const sale = await shop.openSale();
    const [paid, cancelled] = await times(2, () => shop.buy(sale));
    await Promise.all([shop.expire(paid!), shop.expire(cancelled!)]);
    await bodyOf(shop.pay(paid!));
    await bodyOf(shop.admin.post(`/v1/admin/orders/${cancelled!.id}/cancel`));
    await shop.untilPersisted(sale);

    const { page, faults } = await signIn(`/sales/${sale.id}/reports`);

    for (const [name, count] of Object.entries({ Expired: 0, Paid: 1, Cancelled: 1 })) {
      expect(await group(page, name).innerText()).toMatch(new RegExp(`^${name}\\s+${count}\\s*$`));
    }
    expect(faults).toEqual([]);
  });

  it('offers no cancel in a closed sale, and says that money would be a refund due there', async () => {
    const sale = await shop.openSale({ latePaymentSeconds: 0 });
    const order = await shop.buy(sale);
    await shop.expire(order);
    await shop.control(sale, 'end');
    await shop.untilSaleIs(sale, 'closed');

    const { page } = await signIn(`/orders/${order.id}`);

    await button(page, 'Record payment').waitFor();
    await button(page, 'Cancel order').waitFor({ state: 'hidden' });
    await button(page, 'Record payment').click();
    await shows(page.getByRole('dialog'), 'The sale has closed, so this money would be a refund due');
  });

  it('reports and logs a restock once, and links a logged refund to its order', async () => {
    const { sale, order, payment } = await paidOrder();
    await bodyOf(shop.refund(payment));
    const { page, faults } = await signIn(`/orders/${order.id}`);

    await button(page, 'Restock').click();
    await submit(page, 'Restock');
    await shows(page, 'The units are back in stock');
    await shows(page.getByRole('row', { name: 'Units restocked' }), /^1$/);
    await shows(row(page, payment.reference), 'Restocked: 1');
    expect(await button(page, 'Restock').count()).toBe(0);

    expect(await shop.stock(sale)).toMatchObject({ total: 10, available: 10 });
    expect(await shop.admin.list(`/v1/admin/activity?saleId=${sale.id}&action=recordRefund`)).toHaveLength(2);
    await link(page, 'Activity log').click();
    const entry = row(page, sale.id).filter({ hasText: 'Record refund' }).last();
    await shows(entry, /Refunded in all: \S*19\.99/);
    await link(entry, order.id).click();
    await page.getByRole('heading', { name: order.id }).waitFor();
    expect(faults).toEqual([]);
  });

  it('takes back one unit of three, with its amount filled in, and warns of another amount', async () => {
    const sale = await shop.openSale({ price: 1000, limitPerBuyer: 3 });
    const order = await shop.buy(sale, unique('buyer'), { quantity: 3 });
    await bodyOf(shop.pay(order));
    const { page, faults } = await signIn(`/orders/${order.id}`);
    const dialog = page.getByRole('dialog');

    await button(page, 'Record refund').click();
    await dialog.getByLabel(`Units of ${SKU}`).fill('1');
    await eventually(async () => expect(await field(dialog, 'Amount of this refund').inputValue()).toBe('10.00'));
    await field(dialog, 'Amount of this refund').fill('1.10');
    await shows(dialog, /The ticked units cost \S*10\.00, and you are refunding \S*1\.10/);
    await expectAccessible(page);
    await field(dialog, 'Amount of this refund').fill('10');
    await dialog.getByLabel('Put the units on sale again').check();
    const [sent] = await Promise.all([page.waitForRequest('**/refund'), submit(page, 'Record refund')]);

    expect(sent.postDataJSON()).toMatchObject({ previousRefundedAmount: 0, refundedAmount: 1000 });
    expect(sent.headers()).toHaveProperty('idempotency-key');
    expect(await shop.readOrder(order)).toMatchObject({ status: 'paid', returnedQuantity: 1, restockedQuantity: 1 });
    await shows(history(page), 'Units returned so far: 1');
    expect(faults).toEqual([]);
  });

  it("finds a buyer's refund due, and applies it to their order", async () => {
    const sale = await shop.openSale({ price: 18_000 });
    const [order, other] = await times(2, () => shop.buy(sale));
    const [mine, theirs] = await Promise.all([order!, other!].map((one) => bodyOf(shop.pay(one, { amount: 18_500 }))));
    const { page, faults } = await signIn(`/payments?saleId=${sale.id}`);
    await row(page, theirs.reference).waitFor();

    await page.getByLabel('Buyer ID').fill(order!.buyerId);
    await page.keyboard.press('Enter');
    await row(page, theirs.reference).waitFor({ state: 'hidden' });
    await button(row(page, mine.reference), 'Apply payment').click();
    await button(page.getByRole('dialog'), 'Apply payment').click();
    await shows(page, /costs \S*180\.00, and the payment is \S*185\.00/);
    await button(page, 'Apply it').click();

    await shop.untilOrderIs(order!, 'paid');
    await shows(row(page, mine.reference), /Difference from the order: \S*5\.00/);
    expect(faults).toEqual([]);
  });

  it('names the other order before it records a reference a second time', async () => {
    const { sale, order: first, payment } = await paidOrder();
    const second = await shop.buy(sale);
    const { page, faults } = await signIn(`/orders/${second.id}`);

    await startPayment(page, `${payment.reference} `);
    await page.keyboard.press('Enter');
    await shows(page, `is already recorded on order ${first.id}`);
    await button(page, 'Keep editing').click();
    expect(await shop.readOrder(second)).toMatchObject({ payments: [] });

    await field(page, 'Reference').press('Enter');
    await button(page, 'Record it here too').click();
    await shop.untilOrderIs(second, 'paid');
    expect(faults).toEqual([]);
  });

  it("lists every change in an order's history, also one made while it is open", async () => {
    const order = await shop.buy(await shop.openSale());
    const edit = (body: object) => bodyOf(shop.admin.patch(`/v1/admin/orders/${order.id}`, body));
    await edit({ expiresAt: '2098-01-01T00:00:00Z' });
    await edit({ expiresAt: '2099-01-01T00:00:00Z', metadata: { gift: 'yes' } });
    const { page, faults } = await signIn(`/orders/${order.id}`);
    await shows(history(page), 'Further data changed');

    await edit({ checkoutAdjustment: 800 });

    await refreshUntil(page, shows(history(page), /Shipping or coupon set to \S*8\.00/));
    await shows(page.getByRole('region', { name: 'Details' }), 'Shipping or coupon');

    await bodyOf(shop.checkOut(order, { reference: 'W-1042' }));

    await refreshUntil(page, shows(history(page), 'In checkout as W-1042'));
    await shows(page.getByRole('region', { name: 'Details' }), 'W-1042');
    expect((await history(page).innerText()).match(/Deadline moved .*/g)).toEqual([
      expect.stringContaining('to 2098-01-01 08:00:00'),
      'Deadline moved from 2098-01-01 08:00:00 to 2099-01-01 08:00:00',
    ]);
    expect(faults).toEqual([]);
  });

  describe('a cart', () => {
    const items = [
      { sku: SKU, price: 10_000, stock: 5 },
      { sku: 'CASE-1', price: 2000, stock: 5 },
    ];
    const buyCart = (sale: Resource) =>
      bodyOf(
        shop.buyer(unique('buyer')).post(`/v1/sales/${sale.id}/carts`, { items: items.map(({ sku }) => ({ sku })) }),
      );
    const openSale = () => shop.openSale({ items, carts: true, limitPerBuyer: null });

    it('is paid whole, and has one order refunded and restocked alone', async () => {
      const sale = await openSale();
      const [phone, phoneCase] = (await buyCart(sale)).orders;
      await bodyOf(shop.admin.patch(`/v1/admin/orders/${phone.id}`, { checkoutAdjustment: 800 }));
      const { page, faults } = await signIn(`/orders/${phoneCase.id}`);
      const dialog = page.getByRole('dialog');
      await link(page.getByRole('region', { name: 'Cart' }), phone.id).waitFor();

      await startPayment(page, unique('ref'));
      expect(await field(dialog, 'Amount').inputValue()).toBe('128.00');
      await submit(page, 'Record payment');
      await shows(page, 'The cart is paid');
      await button(page, 'Record refund').click();
      await field(dialog, 'Amount of this refund').fill('20');
      await dialog.getByLabel('CASE-1').check();
      await dialog.getByLabel('Put the units on sale again').check();
      await submit(page, 'Record refund');

      await shows(page.getByRole('region', { name: 'Payments' }), '20.00 refunded');
      await shows(history(page), '20.00 refunded through bank');
      expect(await shop.readOrder(phone)).toMatchObject({ status: 'paid', payments: [{ refundedAmount: 2000 }] });
      expect(await shop.stock(sale, 'CASE-1')).toMatchObject({ total: 5, available: 5 });
      expect(faults).toEqual([]);
    });

    it('is found from the list of orders, and cancelled whole with a reason', async () => {
      const sale = await openSale();
      const [other] = (await buyCart(sale)).orders;
      const [phone, phoneCase] = (await buyCart(sale)).orders;
      await shop.untilPersisted(sale);
      const { page, faults } = await signIn('/orders');

      await row(page, phoneCase.id).getByRole('link', { name: 'In a cart of' }).click();
      await page.getByLabel('Cart ID').waitFor();
      await link(page, phone.id).waitFor();
      expect(await link(page, other.id).count()).toBe(0);
      await link(page, phoneCase.id).click();
      await button(page, 'Cancel order').click();
      await shows(page.getByRole('dialog'), 'A cart goes whole');
      await field(page, 'Reason').fill('The price was wrong');
      await submit(page, 'Cancel the whole cart');

      await shows(page.getByRole('region', { name: 'Details' }), 'The price was wrong');
      expect(await shop.readOrder(phone)).toMatchObject({ status: 'cancelled' });
      expect(faults).toEqual([]);
    });
  });
});
