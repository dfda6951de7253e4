import type { Locator, Page } from 'playwright-core';
import { describeInChromium } from './chromium.js';
import {
  button,
  chooseRule,
  field,
  fill,
  group,
  link,
  openDialog,
  panel,
  picker,
  pickFile,
  row,
  shows,
  submit,
  tab,
  useDashboard,
} from './dashboard.js';

/** A time of the evening as it is entered in Shanghai, and as the API gives it. */
const entered = (time: string) => `2099-11-11T${time}`;
const stored = (time: string) => new Date(`${entered(time)}+08:00`).toISOString();

async function pick(within: Locator, name: string, typed: string): Promise<void> {
  await picker(within, name).fill(typed);
  await picker(within, name).press('Enter');
}

describeInChromium("a sale's rules, in Chromium", () => {
  const { shop, signIn } = useDashboard();

  async function startSale(id: string, limitPerBuyer: string) {
    const opened = await signIn('/new-sale');
    await fill(opened.page, { Title: id, 'Sale ID': id, 'Limit per buyer': limitPerBuyer });
    await opened.page.getByLabel(/^Starts/).fill(entered('19:50'));
    await opened.page.getByLabel(/^Ends/).fill(entered('23:00'));
    return opened;
  }

  async function create(page: Page): Promise<void> {
    await button(page, 'Create sale').click();
    await tab(page, 'Items').waitFor();
  }

  it('stay out of the form of a plain sale', async () => {
    const { page } = await signIn('/new-sale');
    await button(page, 'More rules').waitFor();

    expect(await page.locator('main h2').allInnerTexts()).toEqual([
      'Name and time',
      'Items',
      'Who gets a unit',
      'Payment and display',
    ]);
    expect(await page.locator('main [data-rule]').count()).toBe(0);
  });

  it('make a presale for the invited, one for each person, with codes that are made, imported and exported', async () => {
    const { page, faults } = await startSale('invited-only', '1');
    await fill(page, { SKU: 'A', Price: '10', Stock: '5' });
    await chooseRule(page, 'One for each person');
    await page.keyboard.type('phone,');
    await chooseRule(page, 'Who may buy, and when');
    await page.locator('[data-rule=access]').selectOption('invited');
    await create(page);
    expect(await shop.readSale({ id: 'invited-only' })).toMatchObject({
      onePer: ['phone'],
      access: [{ kind: 'invited' }],
    });

    await tab(page, 'Rules').click();
    const invitations = panel(page, 'Invitations');
    await openDialog(button(invitations, 'Add invitations'));
    await field(page.getByRole('dialog'), 'Number of codes').fill('3');
    await submit(page, 'Add invitations');
    await openDialog(button(invitations, 'Import invitations'));
    await pickFile(page, 'codes.csv', 'code\nSPRING-2099\n');
    await submit(page, 'Import');

    await shows(invitations, 'SPRING-2099');
    expect(await invitations.locator('tbody tr').count()).toBe(4);
    const [download] = await Promise.all([page.waitForEvent('download'), button(invitations, 'Export').click()]);
    expect(download.suggestedFilename()).toBe('invited-only-invitations.csv');
    expect(faults).toEqual([]);
  });

  it('make a sneaker drop: one pair of each style, and members ten minutes early', async () => {
    const styles = ['runner', 'court', 'trail'];
    const { page, faults } = await startSale('drop', '3');

    await chooseRule(page, 'Groups', 'Item rules');
    for (const [index, style] of styles.entries()) {
      if (index > 0) await button(page, 'Add group').click();
      await field(group(page, `Group ${index + 1}`), 'Group name').fill(style);
    }
    await chooseRule(page, 'Sizes and colours', 'Item rules');
    await fill(group(page, 'Item 1'), { SKU: 'runner-36', Price: '899', Stock: '50', Variant: 'EU 36' });
    await pick(group(page, 'Item 1'), 'Group', 'run');
    await chooseRule(page, 'Who may buy');
    await field(page, 'Field of their login').fill('tier');
    await page.getByLabel('Is one of').first().pressSequentially('gold, platinum');
    await shows(page, 'Nobody else can buy.');
    await button(page, 'Add rule').click();
    await group(page, 'Rule 2').getByLabel('May buy from').fill(entered('20:00'));
    await create(page);
    const pairs = styles.flatMap((style) =>
      Array.from({ length: 12 }, (_, n) => ({
        sku: `${style}-${36 + n}`,
        group: style,
        metadata: { variant: `EU ${36 + n}` },
      })),
    );
    await button(page, 'Import items').click();
    await pickFile(
      page,
      'sizes.csv',
      [
        'sku,group,variant,price,stock',
        ...pairs.map((pair) => `${pair.sku},${pair.group},${pair.metadata.variant},899,50`),
      ].join('\n'),
    );
    await shows(page, '35 new, 0 changed, 1 unchanged');
    await submit(page, 'Import (36)');

    expect(await shop.readSale({ id: 'drop' })).toMatchObject({
      limitPerBuyer: 3,
      startsAt: stored('19:50'),
      access: [
        { claim: 'tier', values: ['gold', 'platinum'] },
        { kind: 'everyone', startsAt: stored('20:00') },
      ],
      groups: styles.map((id) => ({ id, limitPerBuyer: 1 })),
      items: pairs,
    });
    await shows(row(page, 'runner-37'), 'EU 37');
    await tab(page, 'Rules').click();
    await shows(row(page, 'Members whose tier is one of: gold, platinum'), '19:50');
    await shows(row(page, 'Everyone'), '20:00');
    await shows(panel(page, 'Groups'), 'trail-47');
    expect(faults).toEqual([]);
  });

  it('make an evening of three slots with one limit, and carts', async () => {
    const { page, faults } = await startSale('evening', '2');
    const slots = { PHONE: ['20:00', '21:00'], CASE: undefined, TV: ['21:00', '22:00'] };

    await chooseRule(page, 'Time slots', 'Item rules');
    for (const [index, [sku, slot]] of Object.entries(slots).entries()) {
      if (index > 0) await button(page, 'Add item').click();
      const item = group(page, `Item ${index + 1}`);
      await fill(item, { SKU: sku, Price: '99', Stock: '10' });
      if (!slot) continue;
      await item.getByLabel('Slot starts').fill(entered(slot[0]!));
      await item.getByLabel('Slot ends').fill(entered(slot[1]!));
    }
    await chooseRule(page, 'Carts');
    await create(page);
    await button(page, 'Import items').click();
    await pickFile(page, 'last.csv', 'sku,price,stock,starts at\nWATCH,99,10,2099-11-11 23:00\n');
    await shows(page.getByRole('dialog'), "must be within the sale's time");
    await pick(page.getByRole('dialog'), 'Time zone', 'Tokyo');
    await shows(page.getByRole('dialog'), '2099-11-11 23:00');
    await submit(page, 'Import (1)');

    expect(await shop.readSale({ id: 'evening' })).toMatchObject({
      limitPerBuyer: 2,
      carts: true,
      items: [
        { sku: 'PHONE', startsAt: stored('20:00'), endsAt: stored('21:00') },
        { sku: 'CASE', startsAt: stored('20:00'), endsAt: stored('21:00') },
        { sku: 'TV', startsAt: stored('21:00'), endsAt: stored('22:00') },
        { sku: 'WATCH', startsAt: stored('22:00'), endsAt: null },
      ],
    });
    await tab(page, 'Rules').click();
    await shows(group(page, 'Allow carts'), 'Yes');
    await shows(panel(page, 'Time slots'), 'PHONE, CASE');
    expect(faults).toEqual([expect.stringContaining('status of 400')]);
  });

  it('make a concert: two prices for the same seats, a presale code, carts and a paced line', async () => {
    const { page, faults } = await startSale('concert', '4');

    await fill(group(page, 'Item 1'), { SKU: 'ADULT', Price: '90', Stock: '2,000' });
    await button(page, 'Add item').click();
    await fill(group(page, 'Item 2'), { SKU: 'CHILD', Price: '45' });
    await chooseRule(page, 'Shared stock', 'Item rules');
    await pick(group(page, 'Item 2'), 'Shares the stock of', 'adult');
    await chooseRule(page, 'Who may buy');
    await picker(page, 'Buyers').selectOption('With a presale code');
    await field(page, 'Presale code').fill('FANCLUB27');
    await chooseRule(page, 'Carts');
    await page.getByRole('radio', { name: 'Waiting list' }).check();
    await chooseRule(page, 'Pace of the line');
    await field(page, 'Orders from the line per second').fill('20');
    await chooseRule(page, 'Grace for payments');
    await field(page, 'Seconds of grace for payments').fill('0');
    await create(page);

    expect(await shop.readSale({ id: 'concert' })).toMatchObject({
      carts: true,
      linePerSecond: 20,
      paymentGraceSeconds: 0,
      access: [{ code: 'FANCLUB27' }],
      items: [
        { sku: 'ADULT', stock: 2000 },
        { sku: 'CHILD', price: 4500, stockOf: 'ADULT' },
      ],
    });
    expect(await button(page, 'Adjust stock: CHILD').count()).toBe(0);
    await tab(page, 'Rules').click();
    await shows(panel(page, 'Shared stock'), 'ADULT, CHILD');
    await shows(panel(page, 'Who may buy, and when'), 'FANCLUB27');
    await link(page.getByRole('navigation'), 'Sales').click();
    await shows(row(page, 'concert'), '0 of 2,000');
    expect(faults).toEqual([]);
  });

  const everyRule = () => ({
    startsAt: stored('19:50'),
    endsAt: stored('23:00'),
    limitPerBuyer: 4,
    carts: true,
    line: 'waitlist',
    linePerSecond: 20,
    groups: [{ id: 'seats', limitPerBuyer: 2 }],
    access: [
      { claim: 'tier', values: ['gold', 'a,b'] },
      { code: 'FANCLUB27', startsAt: stored('20:00') },
    ],
    items: [
      { sku: 'ADULT', price: 9000, stock: 20, group: 'seats' },
      { sku: 'CHILD', price: 4500, stockOf: 'ADULT', group: 'seats' },
      { sku: 'POSTER', price: 500, stock: 5, startsAt: stored('21:00'), endsAt: stored('22:00') },
    ],
  });

  it('are kept by a copy, whose times move with its start', async () => {
    const sale = await shop.openSale(everyRule());
    const { page } = await signIn(`/sales/${sale.id}/copy`);
    const nextDay = (time: string) => time.replace('11-11T', '11-12T');

    await field(page, 'Sale ID').fill('encore');
    await page.getByLabel(/^Starts/).fill(nextDay(entered('19:50')));
    await create(page);

    expect(await shop.readSale({ id: 'encore' })).toMatchObject(
      JSON.parse(JSON.stringify(everyRule()).replace(/2099[^"]+/g, nextDay)),
    );
  });

  it('can be changed later, and one that contradicts another is refused in Chinese', async () => {
    const sale = await shop.openSale(everyRule());
    const { page } = await signIn(`/sales/${sale.id}/edit`, { language: 'zh' });

    await field(group(page, '分组 1'), '分组名称').fill('座位');
    await button(page, '保存').click();
    await shows(page, '商品 ADULT 仍属于分组 seats');
    await field(group(page, '分组 1'), '分组名称').fill('seats');
    await button(group(page, '规则 1'), '移除').click();
    await button(page, '保存').click();
    await tab(page, '商品').click();
    await openDialog(button(row(page, 'CHILD'), '编辑'));
    await pick(page.getByRole('dialog'), '与此商品共用库存', '');
    await field(page, '库存').fill('7');
    await submit(page, '保存');

    expect(await shop.readSale(sale)).toMatchObject({
      access: [{ code: 'FANCLUB27' }],
      items: [{ stock: 20 }, { stock: 7, stockOf: null, group: 'seats' }, {}],
    });
  });
});
