import iconv from 'iconv-lite';
import type { Page } from 'playwright-core';
import { bodyOf, inSeconds, SKU, unique } from '../support/index.js';
import { describeInChromium } from './chromium.js';
import {
  answer,
  button,
  chooseFromMenu,
  FAR_AHEAD,
  field,
  fill,
  group,
  link,
  loseReply,
  picker,
  pickFile,
  row,
  shows,
  submit,
  tab,
  useDashboard,
  visit,
} from './dashboard.js';

const TRIANGLE = {
  type: 'Polygon',
  coordinates: [
    [
      [121, 31],
      [122, 31],
      [121, 32],
      [121, 31],
    ],
  ],
};
const LEAVE = 'Leave without saving?';

describeInChromium("a sale's forms, in Chromium", () => {
  const { shop, signIn } = useDashboard();

  /** The form of a new sale, ready to be sent. */
  async function filledForm() {
    const opened = await signIn('/new-sale');
    const id = unique('sale');
    await fill(opened.page, { Title: id, 'Sale ID': id, Starts: FAR_AHEAD, SKU, Price: '19.90', Stock: '5' });
    return { ...opened, id };
  }

  async function create(page: Page, id: string) {
    await button(page, 'Create sale').click();
    await page.getByRole('heading', { name: id }).waitFor();
    return shop.readSale({ id });
  }

  beforeAll(async () => {
    for (const id of ['shanghai', 'shanghai-east']) await bodyOf(shop.admin.put(`/v1/admin/regions/${id}`, TRIANGLE));
  });

  it.each(['Enter', 'Tab'])('takes what was typed into a picker on %s, and does not send the form', async (key) => {
    const { page, id, faults } = await filledForm();
    const main = page.getByRole('main');

    for (const [name, typed] of Object.entries({ Regions: 'shanghai', Currency: 'cny', 'Time zone': '伦敦' })) {
      await picker(main, name).fill(typed);
      // The regions may still be on their way.
      if (name === 'Regions')
        await page.locator('[role=option]', { hasText: /^shanghai$/ }).waitFor({ state: 'attached' });
      await page.keyboard.press(key);
    }
    await picker(main, 'Currency').press('Enter');
    await page.getByLabel(/^Starts/).fill('2099-01-01T20:00');
    await page.getByLabel(/^Ends/).fill('2099-01-01T22:00');

    expect(await create(page, id)).toMatchObject({
      currency: 'CNY',
      regionIds: ['shanghai'],
      startsAt: '2099-01-01T20:00:00.000Z',
    });
    await tab(page, 'Rules').click();
    await shows(group(page, 'Regions'), 'shanghai');
    await shows(group(page, 'Currency'), 'CNY');
    await shows(group(page, 'Time to pay'), '15 minutes');
    expect(faults).toEqual([]);
  });

  it("keeps a picker's text that names no one choice, and sends nothing until it does", async () => {
    const { page, id } = await filledForm();

    await picker(page, 'Regions').fill('shang');
    await field(page, 'Title').press('Enter');
    await shows(page, 'Choose one from the list');
    expect(await picker(page, 'Regions').inputValue()).toBe('shang');
    await picker(page, 'Regions').fill('shanghai-');
    await page.getByRole('option', { name: 'shanghai-east' }).click();
    await picker(page, 'Currency').fill('XCG');
    await page.keyboard.press('Enter');

    expect(await create(page, id)).toMatchObject({ regionIds: ['shanghai-east'], currency: 'XCG' });
  });

  it('finds a time zone by its Chinese name, and refuses a time that its clocks skip', async () => {
    const { page } = await signIn('/new-sale', { timeZone: 'America/New_York' });

    await page.getByLabel(/^Starts/).fill('2099-03-08T02:30');
    await shows(page, 'The clocks skip this time');
    expect(await page.getByLabel(/^Starts/).inputValue()).toBe('2099-03-08T02:30');
    await picker(page.getByRole('banner'), 'Time zone').fill('上海');
    await page.keyboard.press('Enter');
    await shows(page, 'Asia/Shanghai (UTC+08:00)');
  });

  it('understands a number as it was typed, or keeps it and refuses it', async () => {
    const { page, id } = await filledForm();

    for (const typed of ['1万', '2k', '1,5', '1.000']) {
      await field(page, 'Stock').clear();
      await page.keyboard.type(`${typed}\n`);
      await shows(page, 'Enter a whole number from 0');
      expect(await field(page, 'Stock').inputValue()).toBe(typed);
    }
    await fill(page, { Stock: '１００', 'Limit per buyer': '1,000', 'Late payments': '1.1' });

    expect(await create(page, id)).toMatchObject({
      limitPerBuyer: 1000,
      latePaymentSeconds: 3960,
      items: [{ stock: 100 }],
    });
  });

  it('refuses a text that is too long, and a SKU that no address can name, without cutting either', async () => {
    const { page } = await filledForm();

    await field(page, 'SKU').fill('..');
    await button(page, 'Create sale').click();
    await shows(page, 'A SKU cannot be . or ..');
    await fill(page, { SKU, Title: 'x'.repeat(201) });
    await button(page, 'Create sale').click();
    await shows(page, 'Title: must be 1 to 200 characters');
  });

  it('asks before it saves an end that is past', async () => {
    const sale = await shop.openSale({ startsAt: '2020-01-01T00:00:00Z' });
    const { page } = await signIn(`/sales/${sale.id}/edit`);

    await page.getByLabel(/^Ends/).fill('2021-01-01T00:00');
    await button(page, 'Save').click();
    await answer(page, 'End this sale now?', 'Keep editing');
    expect(await shop.readSale(sale)).toMatchObject({ status: 'live' });
    await button(page, 'Save').click();
    await answer(page, 'End this sale now?', 'End sale');
    await shows(page, 'Saved.');
    expect(await shop.readSale(sale)).toMatchObject({ endsAt: '2020-12-31T16:00:00.000Z' });
  });

  it('asks before it leaves unsaved work, by a link, by Back, by closing a dialog or the tab', async () => {
    const sale = await shop.openSale();
    const { page } = await signIn(`/sales/${sale.id}/items`);

    await button(page, 'Add item').click();
    await field(page, 'SKU').fill('HALF-DONE');
    await page.keyboard.press('Escape');
    await answer(page, LEAVE, 'Keep editing');
    expect(await field(page, 'SKU').inputValue()).toBe('HALF-DONE');
    await button(page.getByRole('dialog'), 'Back').click();
    await answer(page, LEAVE, 'Leave');

    await chooseFromMenu(page, 'Edit sale');
    await field(page, 'Title').fill('Half done');
    await link(page, 'Orders').click();
    await answer(page, LEAVE, 'Keep editing');
    await page.evaluate('history.back()');
    await answer(page, LEAVE, 'Keep editing');
    const [warning] = await Promise.all([
      page.waitForEvent('dialog'),
      page.evaluate('setTimeout(() => location.reload())'),
    ]);
    await warning.dismiss();
    expect(await field(page, 'Title').inputValue()).toBe('Half done');
    await page.evaluate('history.back()');
    await answer(page, LEAVE, 'Leave');
    await button(page, 'Add item').waitFor();
  });

  it('shows the sale that was made when the reply is lost and the button is pressed again', async () => {
    const { page, id } = await filledForm();
    await loseReply(page, '**/v1/admin/sales');

    await button(page, 'Create sale').click();
    await shows(page, 'The service did not answer');
    await create(page, id);
    await shows(page, /^The sale is created/);
  });

  it('makes no second sale when the form is changed after a lost reply, and says what was not saved', async () => {
    const { page, id } = await filledForm();
    await loseReply(page, '**/v1/admin/sales');

    await button(page, 'Create sale').click();
    await shows(page, 'The service did not answer');
    await field(page, 'Sale ID').fill(`${id}-2`);
    await create(page, id);
    await shows(page, 'What you changed after it is not saved.');
    expect((await shop.admin.get(`/v1/admin/sales/${id}-2`)).status).toBe(404);
  });

  it("does not take someone else's sale for its own after a lost refusal", async () => {
    const { page, id } = await filledForm();
    await shop.openSale({ id });
    await loseReply(page, '**/v1/admin/sales');

    await button(page, 'Create sale').click();
    await shows(page, 'The service did not answer');
    await button(page, 'Create sale').click();
    await shows(page, 'This ID is already in use');
  });

  it('says that nothing changed when a colleague has just resumed the sale', async () => {
    const sale = await shop.openSale();
    await shop.control(sale, 'pause');
    const { page } = await signIn(`/sales/${sale.id}/items`);
    await page.route('**/resume', (route) => shop.control(sale, 'resume').then(() => route.continue()));

    await button(page, 'Resume').click();
    await shows(page, 'Nothing changed');
    expect(await page.getByText('The pause is over.').count()).toBe(0);
  });

  it('shows the real end of a sale that was ended early, and promises no sale of added units', async () => {
    const sale = await shop.openSale({ title: 'Cut short', endsAt: '2099-01-01T00:00:00Z' });
    const { endedAt } = await bodyOf(shop.control(sale, 'end'));
    const { page } = await signIn('/sales', { timeZone: 'UTC' });
    const minute = endedAt.slice(0, 16).replace('T', ' ');

    await row(page, 'Cut short').locator(`time[datetime="${endedAt}"]`).waitFor();
    await link(page, 'Cut short').click();
    await shows(page, `– ${minute} (UTC) · Ended early`);
    await shows(group(page, 'Available'), 'Left unsold');
    await button(page, `Adjust stock: ${SKU}`).click();
    await shows(page.getByRole('dialog'), 'added units will not go on sale');
  });

  it('shows nothing of a deleted sale after Back', async () => {
    const sale = await shop.openSale({ startsAt: inSeconds(600) });
    const { page } = await signIn(`/sales/${sale.id}/items`);

    await chooseFromMenu(page, 'Delete');
    await submit(page, 'Delete');
    await page.goBack();
    await shows(page, 'There is no such sale');
    expect(await page.getByRole('timer').count()).toBe(0);
  });

  it('counts and searches the items of a large sale', async () => {
    const items = Array.from({ length: 400 }, (_, n) => ({ sku: `SKU-${n}`, title: `鞋 ${n}`, price: 100, stock: 1 }));
    const sale = await shop.openSale({ items });
    const { page } = await signIn(`/sales/${sale.id}/items`);

    await shows(page, '400 items');
    await page.getByLabel('Find an item').fill('sku-399');
    await shows(page, '1 of 400 items');
    await row(page, '鞋 399').waitFor();
    await tab(page, 'Monitor').click();
    await group(page, 'SKU-0').waitFor();
    await page.getByLabel('Find an item').fill('鞋 377');
    await group(page, 'SKU-377').waitFor();
  });

  it('gives a viewer no form to fill in', async () => {
    const key = await bodyOf(shop.admin.post('/v1/admin/keys', { name: 'Auditor', role: 'viewer' }));
    const { page } = await signIn('/sales', { token: key.token });

    for (const path of ['/new-sale', '/sales/any/edit', '/sales/any/copy']) {
      await visit(page, '/sales');
      await page.getByRole('heading', { name: 'Sales' }).waitFor();
      await visit(page, path);
      await shows(page, 'Your role does not allow this');
      expect(await page.locator('main input').count()).toBe(0);
    }
  });

  it("asks for a file's encoding with the likely one selected, and imports it in the one that is chosen", async () => {
    const sale = await shop.openSale();
    const { page } = await signIn(`/sales/${sale.id}/items`);

    await button(page, 'Import items').click();
    await pickFile(page, 'items.csv', iconv.encode('sku,title,price,stock\nTEA,Thé vert,10,5\n', 'windows-1252'));
    await row(page, 'Thé vert').waitFor();
    await shows(page, 'Do the names below look right?');
    expect(await page.getByLabel('Text encoding').inputValue()).toBe('windows-1252');

    await pickFile(page, 'items.csv', iconv.encode('sku,title,price,stock\nTEA,烏龍茶禮盒,10,5\n', 'big5'));
    await row(page, '¯QÀs').waitFor();
    await page.getByLabel('Text encoding').selectOption('Traditional Chinese (Big5)');
    await row(page, '烏龍茶禮盒').waitFor();
    await submit(page, 'Import (1)');
    expect((await shop.readSale(sale)).items[1]).toMatchObject({ title: '烏龍茶禮盒' });

    await button(page, 'Import items').click();
    await pickFile(page, 'items.csv', 'sku,title\nTEA,绿茶\n');
    await row(page, '烏龍茶禮盒 → 绿茶').waitFor();
    expect(await page.getByLabel('Text encoding').inputValue()).toBe('utf-8');
  });

  it('shows what an import would overwrite, apart from its other rows', async () => {
    const sale = await shop.openSale({ items: ['SAME', 'ADJUSTED'].map((sku) => ({ sku, price: 100, stock: 10 })) });
    await bodyOf(shop.adjustStock(sale, 90, { sku: 'ADJUSTED' }));
    const { page } = await signIn(`/sales/${sale.id}/items`);

    await button(page, 'Import items').click();
    await pickFile(page, 'items.csv', 'sku,price,stock\nSAME,1,10\nFRESH,1,10\nADJUSTED,1,10\n');
    await shows(page, '1 new, 1 changed, 1 unchanged');
    expect(await page.getByRole('dialog').locator('tbody tr').allTextContents()).toEqual([
      expect.stringMatching(/^ADJUSTED.*100 → 10Changed$/),
      expect.stringMatching(/^FRESH.*New$/),
      expect.stringMatching(/^SAME.*Unchanged$/),
    ]);
    await submit(page, 'Import (3)');
    await shows(page, 'Imported: 1 new, 1 changed, 1 unchanged.');
  });
});
