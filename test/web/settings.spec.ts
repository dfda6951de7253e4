import type { Page } from 'playwright-core';
import { answering, LocalServer } from '../integrate/local-server.js';
import { bodyOf, outcomeOf, times, until } from '../support/index.js';
import { describeInChromium } from './chromium.js';
import {
  button,
  field,
  group,
  link,
  loseReply,
  pickFile,
  refreshUntil,
  row,
  shows,
  submit,
  useDashboard,
  visit,
} from './dashboard.js';

const triangle = (lng: number) => ({
  type: 'Polygon',
  coordinates: [
    [
      [lng, 31],
      [lng + 1, 31],
      [lng, 32],
      [lng, 31],
    ],
  ],
});

async function startRegion(page: Page, id: string, content: string): Promise<void> {
  await button(page, 'Add region').click();
  await field(page, 'Region ID').fill(id);
  await pickFile(page, 'region.geojson', content);
  await button(page, 'Save').click();
}

describeInChromium('the settings, in Chromium', () => {
  const { shop, signIn, signInAnew } = useDashboard({ env: { WEBHOOK_ALLOW_PRIVATE: 'true' } });

  it('shows the one webhook or key that was made when the reply is lost and the operator tries again', async () => {
    const { url } = await LocalServer.start();
    const { page } = await signIn('/webhooks');
    const sendTwice = async (pattern: string, name: string) => {
      await loseReply(page, pattern);
      await button(page.getByRole('dialog'), name).click();
      await shows(page.getByRole('dialog'), 'The service did not answer');
      await button(page.getByRole('dialog'), name).click();
    };

    await button(page, 'Add webhook').click();
    await field(page, 'Address').fill(url);
    await sendTwice('**/v1/admin/webhooks', 'Add webhook');
    const secret = await field(page, 'Signing secret').inputValue();
    expect(await shop.sql('SELECT secret FROM webhooks WHERE url = ?', [url])).toEqual([{ secret }]);

    await submit(page, 'Done');
    await link(page, 'Access keys').click();
    await button(page, 'New key').click();
    await field(page, 'Who is it for?').fill('Mei');
    await sendTwice('**/v1/admin/keys', 'Create key');
    const holder = shop.withToken(await field(page, 'The new key').inputValue());
    expect(await bodyOf(holder.get('/v1/admin/me'))).toMatchObject({ name: 'Mei' });
    expect(await shop.admin.list('/v1/admin/keys')).toHaveLength(1);
  });

  it('shows a viewer a Chinese page that fits a phone and offers no change, until the key is revoked', async () => {
    const sale = await shop.openSale({ title: 'W'.repeat(200) });
    const key = await bodyOf(shop.admin.post('/v1/admin/keys', { name: '小王', role: 'viewer' }));
    const { page, faults } = await signInAnew(`/sales/${sale.id}`, key.token, {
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
  });

  it("shows a webhook's trouble as it starts, names the orders, and sends all again", async () => {
    const receiver = await LocalServer.start(answering(500));
    const webhook = await bodyOf(shop.admin.post('/v1/admin/webhooks', { url: `${receiver.url}/in` }));
    const sale = await shop.openSale();
    const { page, faults } = await signIn('/webhooks');
    const listed = row(page, `${receiver.url}/in`);
    await listed.waitFor();

    const orders = await times(2, () => shop.buy(sale));

    await refreshUntil(page, shows(listed, 'Failing'));
    await refreshUntil(page, shows(listed, 'The server answered 500 · Not delivered yet: 2'));
    await link(listed, 'Deliveries').click();
    await page.getByLabel('Status').selectOption('Failed');
    await page.waitForURL(/status=failed/);
    for (const { id } of orders) await refreshUntil(page, link(row(page, 'To be tried again'), id).waitFor());
    // Then only the button can bring them.
    await until(async () => {
      const postpone =
        'UPDATE webhook_deliveries SET next_attempt_at = 9e12 WHERE webhook_id = ? AND next_attempt_at > ?';
      return (await shop.sql(postpone, [BigInt(webhook.id), Date.now() + 1000])).affectedRows === 2;
    });
    receiver.handle = answering(200);
    await button(page, 'Send undelivered again').click();
    await shows(page, 'Deliveries that will be sent again: 2');
    await page.getByLabel('Status').selectOption('All');
    await refreshUntil(page, row(page, 'Delivered').nth(1).waitFor());

    await button(page, 'Send again').first().click();
    await shows(page.getByRole('dialog'), 'Your shop has had this event');
    expect(faults).toEqual([]);
  });

  it('drops the spaces that were pasted around a buyer ID, unless they belong to it', async () => {
    const sale = await shop.openSale();
    const order = await shop.buy(sale, 'eve ');
    const { page, faults } = await signIn('/bans');

    await button(page, 'Ban buyer').click();
    await field(page, 'Buyer ID').fill('\u200Bmallory ');
    await shows(page.getByRole('dialog'), 'Unless you tick this, they are dropped');
    await submit(page, 'Ban buyer');
    expect(outcomeOf(await shop.tryBuy(sale, 'mallory'))).toBe('banned');

    await visit(page, `/orders/${order.id}`);
    await button(page, 'Ban buyer').click();
    await submit(page, 'Ban buyer');
    await shows(page, '“eve ” is banned');
    await button(page, 'Lift ban').waitFor();
    expect(await button(page, 'Ban buyer').count()).toBe(0);

    await link(page, 'Banned buyers').click();
    await button(page, 'Ban buyer').click();
    await field(page, 'Buyer ID').fill('mallory');
    await submit(page, 'Ban buyer');
    await shows(page, 'Nothing changed');
    expect(await shop.admin.list('/v1/admin/bans')).toMatchObject([{ buyerId: 'eve ' }, { buyerId: 'mallory' }]);
    expect(faults).toEqual([]);
  });

  it("asks before it replaces a live sale's region, and names the sale", async () => {
    await bodyOf(shop.admin.put('/v1/admin/regions/city', triangle(121)));
    await shop.openSale({ title: 'Big night', regionIds: ['city'] });
    const { page, faults } = await signIn('/regions');

    await startRegion(page, 'city', JSON.stringify(triangle(100)));
    await shows(page, 'who can buy in: Big night');
    expect(await bodyOf(shop.admin.get('/v1/admin/regions/city'))).toMatchObject(triangle(121));
    await button(page, 'Replace').click();

    await shows(page, 'longitude 100 to 101');
    expect(faults).toEqual([]);
  });

  it("draws a file's areas, and names what it left out", async () => {
    const features = [
      { type: 'Feature', properties: { name: 'City hall' }, geometry: { type: 'Point', coordinates: [10, 10] } },
      { type: 'Feature', properties: null, geometry: null },
      { type: 'Feature', properties: null, geometry: { type: 'GeometryCollection', geometries: [triangle(121)] } },
    ];
    const { page, faults } = await signIn('/regions');

    await startRegion(page, 'mixed', JSON.stringify({ type: 'FeatureCollection', features }));

    const lines = ['longitude 121 to 122', 'not areas: 2', 'City hall · A point', 'features[1].geometry · No shape'];
    for (const line of lines) await shows(page.getByRole('dialog'), line);
    expect(faults).toEqual([]);
  });

  it('says where a file is broken, and names an edge that crosses the 180th meridian', async () => {
    const fiji = {
      type: 'Polygon',
      coordinates: [
        [
          [177, -19],
          [-178, -19],
          [-178, -16],
          [177, -16],
          [177, -19],
        ],
      ],
    };
    const { page } = await signIn('/regions');
    const dialog = page.getByRole('dialog');

    await startRegion(page, 'fiji', '{\n"type": "Polygon",\n"coordinates" []}');
    await shows(dialog, 'line 3');
    await pickFile(page, 'fiji.geojson', JSON.stringify(fiji));
    await shows(dialog, 'fiji.geojson');
    await button(page, 'Save').click();
    await shows(dialog, /177.*-178/);
  });

  it('drops a sale that a colleague has deleted from the page that shows it', async () => {
    const sale = await shop.openSale({ title: 'Short-lived' });
    const { page } = await signIn(`/sales/${sale.id}/items`);
    await page.getByRole('heading', { name: 'Short-lived' }).waitFor();

    await bodyOf(shop.admin.delete(`/v1/admin/sales/${sale.id}`));

    await refreshUntil(page, page.getByRole('heading', { name: 'Short-lived' }).waitFor({ state: 'hidden' }));
    await shows(page, 'There is no such sale');
  });
});
