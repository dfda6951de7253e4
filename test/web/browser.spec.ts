import { readFileSync } from 'node:fs';
import { strFromU8, unzipSync } from 'fflate';
import { bodyOf, tally, times } from '../support/index.js';
import { describeInChromium } from './chromium.js';
import { button, field, group, openDialog, pickFile, shows, submit, tab, useDashboard } from './dashboard.js';

const MARKUP = '<img src=x onerror=alert(1)>';
const JOURNEY_TIMEOUT_MS = 180_000;

describeInChromium('in Chromium', () => {
  const { shop, signIn } = useDashboard();

  it(
    'lets an operator prepare, watch and settle a sale',
    async () => {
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
      await shows(bar, 'Available 0');
      await shows(bar, 'Reserved 39');
      await shows(bar, 'Sold 1');
      await shows(page.getByRole('region', { name: 'Refusals per second' }), 'Sold out');

      await button(page, 'Pause').click();
      await button(page, 'Resume').waitFor();
      expect((await shop.tryBuy(sale)).body.code).toBe('paused');

      await openDialog(button(bar, 'Adjust stock: PHONE/1'));
      await field(dialog, 'Units').fill('25');
      await field(dialog, 'Reason').fill('A second pallet');
      await submit(page, 'Add units');
      await shows(bar, 'Available 25');

      await tab(page, 'Reports').click();
      await shows(group(page, 'Revenue'), '19.90');
      await shows(group(page, 'Got an order'), '40');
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
    },
    JOURNEY_TIMEOUT_MS,
  );

  it(
    'adds stock once when the reply is lost and the operator tries again',
    async () => {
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
    },
    JOURNEY_TIMEOUT_MS,
  );

  it(
    'shows a viewer a Chinese page that fits a phone and offers no change, until the key is revoked',
    async () => {
      const sale = await shop.openSale({ title: 'W'.repeat(200) });
      const key = await bodyOf(shop.admin.post('/v1/admin/keys', { name: '小王', role: 'viewer' }));
      const { page, faults } = await signIn(`/sales/${sale.id}`, key.token, {
        locale: 'zh-CN',
        viewport: { width: 360, height: 740 },
      });

      await shows(group(page, 'PHONE-1'), '可售 10');
      expect(await page.getByRole('main').getByRole('button').allInnerTexts()).toEqual([]);
      expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(360);
      await button(page, '菜单').click();
      expect(await page.getByRole('navigation').getByRole('link').allInnerTexts()).toEqual([
        '活动',
        '订单',
        '支付与退款',
        '黑名单',
        '区域',
        '操作日志',
      ]);
      expect(faults).toEqual([]);

      await shop.admin.delete(`/v1/admin/keys/${key.id}`);
      await page.getByRole('heading', { name: '登录' }).waitFor();
    },
    JOURNEY_TIMEOUT_MS,
  );
});
