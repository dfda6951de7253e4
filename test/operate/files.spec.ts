import { parse } from 'csv-parse/sync';
import ExcelJS from 'exceljs';
import iconv from 'iconv-lite';
import { bodyOf, invalidFields, outcomeOf, type Resource, SKU, useSharedShop } from '../support/index.js';

const shop = useSharedShop();

const download = (sale: Resource, file: string) => shop.admin.get(`/v1/admin/sales/${sale.id}/${file}`);
const csvOf = async (sale: Resource, file: string): Promise<any[]> =>
  parse((await download(sale, file)).bytes, { bom: true, columns: true });

async function xlsxOf(sale: Resource, file: string): Promise<Record<string, ExcelJS.Cell>[]> {
  const workbook = await new ExcelJS.Workbook().xlsx.load((await download(sale, file)).bytes as any);
  const sheet = workbook.worksheets[0]!;
  const names = (sheet.getRow(1).values as string[]).slice(1);
  const rows = sheet.getRows(2, sheet.rowCount - 1) ?? [];
  return rows.map((row) => Object.fromEntries(names.map((name, at) => [name, row.getCell(at + 1)])));
}

const valuesOf = (row: Record<string, ExcelJS.Cell>) =>
  Object.fromEntries(Object.entries(row).map(([name, cell]) => [name, cell.value]));

const upload = (sale: Resource, file: string | Buffer, query = '', type = 'text/csv') =>
  shop.admin.post(`/v1/admin/sales/${sale.id}/items/import${query}`, file, { headers: { 'content-type': type } });

describe('exports', () => {
  it.concurrent('keep Chinese readable, ids whole and formulas as text', async () => {
    const sale = await shop.openSale({ items: [{ sku: '手机,"黑"', price: 1990, stock: 9 }], limitPerBuyer: null });
    const order = await shop.buy(sale, '=1+1', { quantity: 3, metadata: { 备注: 'a\nb <&>' } });
    const expected = { ...order, metadata: JSON.stringify(order.metadata), test: 'false' };

    const [row, ...others] = await xlsxOf(sale, 'orders.xlsx');
    expect([valuesOf(row!), ...others]).toEqual([{ ...expected, unitPrice: 19.9, amount: 59.7 }]);
    expect([row!.id!.numFmt, row!.buyerId!.type, row!.amount!.numFmt]).toEqual(['@', ExcelJS.ValueType.String, '0.00']);

    const { bytes, headers } = await download(sale, 'orders.csv');
    expect(bytes.toString('hex', 0, 3)).toBe('efbbbf');
    expect(headers['content-disposition']).toBe(`attachment; filename="${sale.id}-orders.csv"`);
    expect(await csvOf(sale, 'orders.csv')).toEqual([
      {
        ...expected,
        cancelReason: '',
        cartId: '',
        cartAmount: '',
        checkoutAdjustment: '0.00',
        checkoutReference: '',
        buyerId: "'=1+1",
        quantity: '3',
        returnedQuantity: '0',
        restockedQuantity: '0',
        unitPrice: '19.90',
        amount: '59.70',
        version: '1',
      },
    ]);
  });

  it.concurrent("give each payment in its own currency's major units", async () => {
    const sale = await shop.openSale({ currency: 'JPY', price: 1000 });
    const order = await shop.buy(sale);
    const { order: _, ...coupon } = await bodyOf(shop.pay(order, { amount: 900, adjustment: -100, reference: '@x' }));
    await bodyOf(shop.pay(order, { currency: 'KWD', amount: 5, reference: ' -2+3' }));

    const rows = await csvOf(sale, 'payments.csv');
    expect(rows).toMatchObject([
      { id: coupon.id, amount: '900', adjustment: '-100', reference: "'@x", reason: '' },
      { amount: '0.005', reference: "' -2+3", status: 'refund_due' },
    ]);
    const cells = (await xlsxOf(sale, 'payments.xlsx')).map(valuesOf);
    expect(cells[0]).toEqual({ ...coupon, test: 'false' });
    expect(cells[1]).toMatchObject({ amount: 0.005, reference: ' -2+3' });
  });

  it.concurrent('hold every row of a large sale once, and none of another', async () => {
    const [sale, other] = await Promise.all([shop.openSale(), shop.openSale()]);
    const ids = Array.from({ length: 1500 }, (_, at) => String(131882049735426048n + BigInt(at)));
    await shop.sql(
      `INSERT INTO orders (id, sale_id, version, status, buyer_id, sku, quantity, unit_price, currency, created_at, expires_at, updated_at) VALUES ?`,
      [ids.map((id) => [id, sale.id, 2, 'expired', `b${id}`, SKU, 1, 100, 'CNY', 1, 2, 2])],
    );

    expect((await csvOf(sale, 'orders.csv')).map(({ id }) => id)).toEqual(ids);
    expect((await xlsxOf(sale, 'orders.xlsx')).map(({ id }) => id!.value)).toEqual(ids);
    expect(await csvOf(other, 'orders.csv')).toEqual([]);
    expect(outcomeOf(await download({ id: 'no-such-sale' }, 'orders.xlsx'))).toBe('not_found');
  });
});

describe('an import', () => {
  const CLEAN = 'sku,title,price,stock,limit\nA-1,华为手机,1299.00,1000,1\nB-2,手机壳,19.90,50,\n';
  const ITEMS = [
    { sku: 'A-1', title: '华为手机', price: 129_900, stock: 1000, limitPerBuyer: 1 },
    { sku: 'B-2', title: '手机壳', price: 1990, stock: 50, limitPerBuyer: null },
  ];

  it.concurrent("previews the clean file's items, however Excel saved them, and changes nothing", async () => {
    const sale = await shop.openSale();
    const saved =
      '双11 商品;;;;\r\n;;;;\r\n库存;商品编码;商品名称;价格;限购\r\n1000;A-1;华为手机;￥1,299.00;1\r\n\r\n50;B-2;手机壳;19,90;\r\n';
    const workbook = new ExcelJS.Workbook();
    workbook.addWorksheet().addRows(parse(CLEAN, { cast: true }));

    for (const [file, type, query = ''] of [
      [CLEAN, 'application/json'],
      [iconv.encode(saved, 'gbk'), 'application/vnd.ms-excel', '&charset=gbk'],
      [Buffer.from(`\uFEFF${saved.replaceAll(';', '\t')}`, 'utf16le'), 'text/plain; charset=utf-8'],
      [Buffer.from(await workbook.xlsx.writeBuffer()), 'application/x-www-form-urlencoded'],
    ] as const) {
      expect((await bodyOf(upload(sale, file, `?dryRun=true${query}`, type))).items).toEqual(ITEMS);
    }
    expect(await shop.readSale(sale)).toEqual(sale);
    expect(await shop.admin.list(`/v1/admin/activity?saleId=${sale.id}&action=importItems`)).toEqual([]);
  });

  it.concurrent('does not double stock when it is sent again, also after a purchase', async () => {
    const sale = await shop.openSale();
    expect((await bodyOf(upload(sale, CLEAN))).items).toEqual(ITEMS);
    await shop.buy(sale, 'alice', { sku: 'B-2' });

    expect((await bodyOf(upload(sale, CLEAN))).items).toEqual(ITEMS);

    expect((await shop.readSale(sale)).items).toMatchObject([{ sku: SKU }, ITEMS[0], { ...ITEMS[1], available: 49 }]);
    for (const query of ['', '?dryRun=true']) {
      const restocked = upload(sale, CLEAN.replace(',50,', ',60,'), query);
      expect(await invalidFields(restocked)).toEqual(['row 3, column stock']);
    }
    const [entry] = await shop.admin.list(`/v1/admin/activity?saleId=${sale.id}`);
    expect(entry).toMatchObject({ action: 'importItems', details: { items: ['A-1', 'B-2'] } });
  });

  it.concurrent('previews each value that it would change, such as a stock that was adjusted since', async () => {
    const sale = await shop.openSale();
    expect(await bodyOf(upload(sale, CLEAN))).toMatchObject({ added: ['A-1', 'B-2'], changes: [], charset: 'utf-8' });
    const adjustment = { sku: 'B-2', delta: 25, reason: 'Delivery' };
    await bodyOf(shop.admin.post(`/v1/admin/sales/${sale.id}/stock-adjustments`, adjustment, { key: 'k' }));

    expect(
      await bodyOf(upload(sale, `${CLEAN.replace('1000,1', '1000,none')}C-3,Cable,1,1,`, '?dryRun=true')),
    ).toMatchObject({
      added: ['C-3'],
      changes: [
        { sku: 'A-1', field: 'limitPerBuyer', old: 1, new: null },
        { sku: 'B-2', field: 'stock', old: 75, new: 50 },
      ],
    });
  });

  it.concurrent('reads a file in the charset that is named, and says which column it took', async () => {
    const file = iconv.encode('商品編碼,商品名稱,價格,庫存,秒殺庫存\nA,藍牙耳機,5,900,8', 'big5');
    const sale = await shop.openSale();
    expect(await invalidFields(upload(sale, file))).toEqual(['charset']);
    expect(await bodyOf(upload(sale, file, '?charset=Big5'))).toMatchObject({
      items: [{ title: '藍牙耳機', stock: 8 }],
      charset: 'big5',
      notes: [{ field: 'row 1, column stock', code: 'column_chosen' }],
    });
  });

  it.concurrent('sets groups, shared stock and slots', async () => {
    const window = { startsAt: '2040-11-11T00:00:00Z', endsAt: '2040-11-12T00:00:00Z' };
    const sale = await shop.openSale({ ...window, groups: [{ id: 'seats', limitPerBuyer: 1 }] });
    const file =
      'sku,price,stock,group,stock of,starts at\nCHILD,45,,seats,ADULT,\nADULT,90,20,seats,,\nLATE,1,1,,,2040/11/11 20:00';
    const items = [
      { sku: 'CHILD', stock: 20, group: 'seats', stockOf: 'ADULT', startsAt: null },
      { sku: 'ADULT', stock: 20, group: 'seats', stockOf: null, startsAt: null },
      { sku: 'LATE', startsAt: '2040-11-11T12:00:00.000Z' },
    ];
    const zone = '?timeZone=Asia/Shanghai';

    expect(await invalidFields(upload(sale, file))).toEqual(['row 4, column starts at']);
    expect(await invalidFields(upload(sale, file.replace('seats', 'saets'), zone))).toEqual(['row 2, column group']);
    expect((await bodyOf(upload(sale, file, zone))).items).toMatchObject(items);
    expect((await shop.readSale(sale)).items.slice(1)).toMatchObject(items);
    expect((await bodyOf(upload(sale, file, zone))).changes).toEqual([]);
  });

  it.concurrent('takes nothing from a file with one bad price, and names its row and column', async () => {
    const sale = await shop.openSale();
    const lines = ['sku,price,stock', ...Array.from({ length: 999 }, (_, at) => `S-${at},9.90,5`)];

    expect(await invalidFields(upload(sale, lines.with(411, 'BAD,9.9O,5').join('\n')))).toEqual([
      'row 412, column price',
    ]);
    expect(await invalidFields(upload(sale, lines.with(700, 'S-1,9.90,5').join('\n')))).toEqual([
      'row 701, column sku',
    ]);

    expect(await shop.readSale(sale)).toEqual(sale);
    await bodyOf(upload(sale, lines.join('\n')));
    expect((await shop.readSale(sale)).items).toHaveLength(1000);
  });
});

it("takes a region's polygons from a file that holds more, and names the rest", async () => {
  const area = {
    type: 'Polygon',
    coordinates: [
      [
        [1, 1],
        [3, 1],
        [2, 3],
        [1, 1],
      ],
    ],
  };
  const features = [area, { type: 'Point', coordinates: [2, 2] }, null].map((geometry) => ({
    type: 'Feature',
    geometry,
  }));
  const region = await bodyOf(shop.admin.put('/v1/admin/regions/town', { type: 'FeatureCollection', features }));

  expect(region).toMatchObject({
    leftOut: [{ path: 'features[1].geometry', type: 'Point' }, { type: null }],
    leftOutCount: 2,
  });
  expect((await bodyOf(shop.anonymous.get('/v1/regions?lat=2&lng=2'))).data).toEqual([{ id: 'town' }]);
  const mended = await bodyOf(shop.admin.put('/v1/admin/regions/town', { ...region, features: features.slice(0, 1) }));
  expect(mended).not.toHaveProperty('leftOut');
});
