import { bodyOf, type Resource, SKU } from '../support/index.js';
import { describeInChromium } from './chromium.js';
import {
  answer,
  button,
  chooseRule,
  field,
  fill,
  group,
  loseReply,
  openDialog,
  picker,
  pickFile,
  row,
  shows,
  submit,
  tab,
  useDashboard,
} from './dashboard.js';

const item = (sku: string, fields?: object) => ({ sku, price: 100, stock: 3, ...fields });
const evening = (day: string, offset: string) => {
  const at = (time: string) => new Date(`2099-${day}T${time}${offset}`).toISOString();
  return {
    startsAt: at('10:00'),
    endsAt: at('14:00'),
    access: [{ claim: 'tier', values: ['gold'] }, { startsAt: at('10:10') }],
    items: [item('A', { startsAt: at('11:00'), endsAt: at('12:00') }), item('B')],
  };
};

describeInChromium('what is entered for a sale, in Chromium', () => {
  const { shop, signIn } = useDashboard();
  const colleagueEdits = (sale: Resource, body: object) => bodyOf(shop.admin.patch(`/v1/admin/sales/${sale.id}`, body));

  it("starts no copy without a question, also on Enter in an item's field, and says what its rules will do", async () => {
    const sale = await shop.openSale({ line: 'draw', items: [item('A'), item('HIDDEN', { active: false })] });
    const { page } = await signIn(`/sales/${sale.id}/copy`);

    await shows(page, 'stay hidden in the copy: HIDDEN');
    await button(page, 'Show them to buyers').click();
    await fill(page, { 'Sale ID': 'hasty', Starts: '2020-01-01 20:00', Ends: '2020-01-01 20:10' });
    await shows(page, 'the units that they leave unpaid go to nobody');
    await field(page, 'Ends').fill('2099-01-01 20:00');
    await chooseRule(page, 'Groups', 'Item rules');
    await page.keyboard.insertText('shoes');
    await shows(page, 'The sale’s limit per buyer is 1, across all groups');
    expect(await page.getByText('go to nobody').count()).toBe(0);

    await field(group(page, 'Item 1'), 'Stock').press('Enter');
    await answer(page, 'Start this sale now?', 'Keep editing');
    expect((await shop.admin.get('/v1/admin/sales/hasty')).status).toBe(404);
    await button(page, 'Create sale').click();
    await answer(page, 'Start this sale now?', 'Start sale');
    await tab(page, 'Items').waitFor();
    expect(await shop.readSale({ id: 'hasty' })).toMatchObject({ status: 'live', items: [{}, { active: true }] });
  });

  it('postpones a sale across a change of the clocks with its slots and rules, unless told to move only the start', async () => {
    const sale = await shop.openSale(evening('03-21', '+01:00'));
    const { page, faults } = await signIn(`/sales/${sale.id}/edit`, { timeZone: 'Europe/Berlin' });
    const calendar = page.locator('input.calendar').first();

    await calendar.click({ trial: true });
    await calendar.fill('2099-03-21T09:00');
    expect(await field(page, 'Starts').inputValue()).toBe('2099-03-21 09:00');
    await button(page, 'Move only the start').click();
    expect(await field(page, 'Ends').inputValue()).toBe('2099-03-21 14:00');
    await field(page, 'Starts').fill('2099-03-21 10:00');
    await button(page, 'Move only the start').click();
    await field(page, 'Starts').fill('2099-04-04 10:00');
    await page.keyboard.press('Enter');
    await shows(page, 'Saved.');

    expect(await shop.readSale(sale)).toMatchObject(evening('04-04', '+02:00'));
    expect(faults).toEqual([]);
  });

  it('keeps what is half typed in its own row when a row is added or removed, or the page is turned', async () => {
    const items = Array.from({ length: 26 }, (_, n) => item(`SKU-${n}`));
    const sale = await shop.openSale({
      groups: [{ id: 'shoes' }],
      items: [evening('03-21', 'Z').items[0], ...items],
      startsAt: '2099-03-21T10:00:00Z',
      endsAt: '2099-03-21T14:00:00Z',
    });
    const { page } = await signIn(`/sales/${sale.id}/copy`);
    const at = (number: number) => page.locator(`[aria-label="Item ${number}"]`);
    const halfTyped = () =>
      Promise.all([picker(at(26), 'Group').inputValue(), field(at(26), 'Slot starts').inputValue()]);
    await button(page, 'Next').click();

    await picker(at(27), 'Group').fill('hats');
    await field(at(27), 'Slot starts').fill('2099-03-2');
    await button(at(26), 'Remove').click();
    expect(await halfTyped()).toEqual(['hats', '2099-03-2']);

    await field(at(26), 'Stock').focus();
    await button(page, 'Add item').click();
    await page.keyboard.insertText('1002');
    expect([await field(at(26), 'Stock').inputValue(), await field(at(27), 'SKU').inputValue()]).toEqual(['3', '1002']);

    await button(page, 'Previous').click();
    await button(page, 'Create sale').click();
    await button(page, 'Item 26 needs correcting').click();
    await shows(at(26), 'There is no such group');
    await shows(at(26), 'Enter a date and a time');
    expect(await halfTyped()).toEqual(['hats', '2099-03-2']);
  });

  it("refuses an edit after a colleague's, names that, and then saves both", async () => {
    const sale = await shop.openSale({ access: [{ claim: 'tier', values: ['gold'] }] });
    const { page } = await signIn(`/sales/${sale.id}/edit`);

    await field(page, 'Title').fill('Mine');
    await button(page, 'Add rule').click();
    await colleagueEdits(sale, {
      paymentWindowSeconds: 600,
      access: [{ claim: 'tier', values: ['gold'] }, { code: 'FANCLUB27' }],
    });
    await button(page, 'Save').click();
    await shows(page, /Who may buy: .* → .*With a presale code FANCLUB27/);
    expect((await shop.readSale(sale)).title).toBe(sale.title);
    expect(await field(page, 'Time to pay').inputValue()).toBe('10');

    // A pause is no reason to refuse.
    await shop.control(sale, 'pause');
    await button(page, 'Save').click();
    await shows(page, 'Saved.');
    expect(await shop.readSale(sale)).toMatchObject({
      title: 'Mine',
      paymentWindowSeconds: 600,
      access: [{ kind: 'claim' }, { kind: 'everyone' }, { code: 'FANCLUB27' }],
    });
  });

  it("overwrites neither a colleague's new item nor their stock, and takes its own lost reply for neither", async () => {
    const sale = await shop.openSale();
    const { page } = await signIn(`/sales/${sale.id}/items`);
    const dialog = page.getByRole('dialog');

    await openDialog(button(page, 'Add item'));
    await fill(dialog, { SKU: 'CASE', Price: '1', Stock: '1' });
    await bodyOf(shop.admin.put(`/v1/admin/sales/${sale.id}/items/CASE`, { price: 500, stock: 50 }));
    await page.keyboard.press('Enter');
    await shows(dialog, 'Item CASE was added');
    await page.keyboard.press('Enter');
    await shows(dialog, 'Another item has this SKU');
    await field(dialog, 'SKU').fill('CASE-2');
    await loseReply(page, '**/items/CASE-2');
    await page.keyboard.press('Enter');
    await shows(dialog, 'The service did not answer');
    await submit(page, 'Save');

    await button(page, 'Import items').click();
    await pickFile(page, 'items.csv', `sku,stock\n${SKU},20\n`);
    await row(page, '10 → 20').waitFor();
    await bodyOf(shop.adjustStock(sale, 90));
    await button(dialog, 'Import (1)').click();
    await shows(dialog, `${SKU} · Stock: 10 → 100`);
    await row(page, '100 → 20').waitFor();

    expect((await shop.readSale(sale)).items).toMatchObject([
      { stock: 100 },
      { price: 500, stock: 50 },
      { sku: 'CASE-2' },
    ]);
  });
});
