import {
  bodyOf,
  eventually,
  inSeconds,
  invalidFields,
  outcomeOf,
  saleBody,
  SKU,
  tally,
  times,
  unique,
  until,
  untilTime,
  useShop,
} from '../support/index.js';
import { idsOf, items } from './matchers.js';

const shop = useShop({ instances: [{ env: { TZ: 'America/Los_Angeles' } }, { env: { TZ: 'Asia/Kathmandu' } }] });

const create = (fields: Record<string, unknown>) => shop.admin.post('/v1/admin/sales', saleBody(fields));
const edit = (sale: { id: string }, fields: object) => shop.admin.patch(`/v1/admin/sales/${sale.id}`, fields);
const itemPath = (sale: { id: string }, sku: string) => `/v1/admin/sales/${sale.id}/items/${encodeURIComponent(sku)}`;
const oneItem = (fields: object) => ({ items: [{ sku: SKU, price: 1, stock: 1, ...fields }] });
const manyItems = (count: number) => Array.from({ length: count }, (_, n) => ({ sku: `S${n}`, price: n, stock: 1 }));
const metadataOf = (keys: number) => Object.fromEntries(Array.from({ length: keys }, (_, n) => [`k${n}`, 'v']));

describe('creating a sale', () => {
  it.concurrent('fills in every default', async () => {
    const body = saleBody({ id: undefined, stock: 1000, startsAt: inSeconds(600) });

    const reply = await shop.admin.post('/v1/admin/sales', body);

    expect(reply.status).toBe(201);
    expect(reply.body).toMatchObject({
      ...body,
      id: expect.stringMatching(/^[a-z0-9][a-z0-9-]{0,63}$/),
      paymentWindowSeconds: 900,
      paymentGraceSeconds: 30,
      latePaymentSeconds: 3600,
      limitPerBuyer: 1,
      visibility: 'public',
      showStock: true,
      status: 'scheduled',
      items: [
        {
          sku: SKU,
          title: SKU,
          price: 99900,
          stock: 1000,
          limitPerBuyer: null,
          active: true,
          available: 1000,
          availability: 'available',
        },
      ],
    });
    expect([reply.body.metadata, reply.body.items[0].metadata]).toEqual([{}, {}]);
    expect(await shop.readSale(reply.body)).toEqual(reply.body);
  });

  it.concurrent('is ready on every instance, even one that has just said 404', async () => {
    const id = unique('sale');
    const early = await times(2, (n) => shop.tryBuy({ id, ...oneItem({}) }, undefined, { on: shop.instance(n) }));
    const sale = await shop.openSale({ id });

    expect(tally(early)).toEqual({ not_found: 2 });
    expect(tally(await times(2, (n) => shop.tryBuy(sale, undefined, { on: shop.instance(n) })))).toEqual({ 201: 2 });
  });

  it.concurrent('takes a reply as a request, ignoring status, available and availability', async () => {
    const original = await shop.openSale({ stock: 1 });
    await shop.buy(original);
    await shop.control(original, 'end');

    const copy = await create({ ...(await shop.readSale(original)), id: unique('copy'), endsAt: inSeconds(600) });

    expect(copy).toMatchObject({
      status: 201,
      body: { status: 'live', items: [{ available: 1, availability: 'available' }] },
    });
  });

  it.concurrent('makes one sale of an id, however many ask', async () => {
    const body = saleBody();
    const replies = await times(6, (n) => shop.admin.post('/v1/admin/sales', body, { on: shop.instance(n) }));
    await shop.buy(body);

    expect(tally(replies)).toEqual({ 201: 1, already_exists: 5 });
    expect(outcomeOf(await create({ id: body.id, stock: 99 }))).toBe('already_exists');
    expect(await shop.stock(body)).toMatchObject({ total: 10, available: 9 });
  });

  it.concurrent('keeps the largest values exact, from the sale to the payment', async () => {
    const sale = await shop.openSale({
      id: unique('s').padEnd(64, 'x'),
      title: '🎉'.repeat(200),
      limitPerBuyer: null,
      paymentWindowSeconds: 604800,
      latePaymentSeconds: 604800,
      metadata: { ...metadataOf(19), ['🔑'.repeat(40)]: '🎉'.repeat(500) },
      items: [
        { sku: '🎉'.repeat(64), price: 99_999_999_999, stock: 10_000 },
        { sku: 'dear', price: 1e11, stock: 1 },
        { sku: 'many', price: 1, stock: 1e9 },
      ],
    });
    const order = await shop.buy(sale, '🎉'.repeat(128), { quantity: 9999, key: 'k'.repeat(255) });

    expect(order.amount).toBe(999_899_999_990_001);
    expect((await shop.pay(order)).body).toMatchObject({ status: 'applied', amount: 999_899_999_990_001 });
    expect(await shop.stock(sale, 'many')).toMatchObject({ total: 1e9, available: 1e9 });
    expect(await shop.readSale(sale)).toMatchObject({ title: sale.title, metadata: sale.metadata });
    await shop.expectBalanced(sale);
  });

  it.concurrent('keeps 1,000 items in their order, and takes no more', async () => {
    const sale = await shop.openSale({ items: manyItems(1000), visibility: 'unlisted' });

    expect((await shop.readSale(sale)).items).toMatchObject(manyItems(1000));
    expect(await shop.buy(sale, 'alice', { sku: 'S999' })).toMatchObject({ amount: 999 });
    expect((await shop.admin.put(itemPath(sale, 'one more'), { price: 1, stock: 1 })).status).toBe(400);
  });

  it.concurrent('opens at the instant named in another zone, and reads back the same', async () => {
    const startsAt = inSeconds(30);
    const inShanghai = new Date(Date.parse(startsAt) + 8 * 3600_000).toISOString().replace('Z', '+08:00');
    const sale = await shop.openSale({ startsAt: inShanghai, endsAt: '2127-11-11T00:00:00+08:00' });
    const times = { startsAt, endsAt: '2127-11-10T16:00:00.000Z' };

    await shop.moveClockTo(startsAt, { plusSeconds: -0.5 });
    const first = await until(() => shop.buy(sale, 'alice', { on: shop.instance(1) }));

    expect(first.createdAt >= startsAt).toBe(true);
    expect(Math.abs(Date.parse(first.createdAt) - Date.now())).toBeLessThan(60_000);
    await shop.untilPersisted(sale);
    for (const on of shop.instances) {
      expect(await shop.admin.list('/v1/admin/sales', { on })).toContainEqual(
        expect.objectContaining({ id: sale.id, ...times }),
      );
      expect((await shop.anonymous.get(`/v1/sales/${sale.id}`, { on })).body).toMatchObject(times);
      expect(await shop.admin.list(`/v1/admin/orders?saleId=${sale.id}`, { on })).toEqual([first]);
    }
  });

  it.concurrent.each<[string, string, object]>([
    ['id', 'in upper case', { id: 'Sale' }],
    ['id', 'with a leading hyphen', { id: '-sale' }],
    ['id', 'with braces', { id: 'a{b}' }],
    ['id', 'ending in a newline', { id: 'sale\n' }],
    ['id', 'of 65 characters', { id: 'x'.repeat(65) }],
    ['title', 'missing', { title: undefined }],
    ['title', 'empty', { title: '' }],
    ['title', 'of 201 characters', { title: 'x'.repeat(201) }],
    ['title', 'of 201 code points with variation selectors', { title: `${'❤️'.repeat(100)}x` }],
    ['title', 'with half a surrogate pair', { title: 'a\ud83d' }],
    ['currency', 'missing', { currency: undefined }],
    ['currency', 'unknown', { currency: 'ABC' }],
    ['startsAt', 'without a zone', { startsAt: '2020-01-01T00:00:00' }],
    ['startsAt', 'without a time', { startsAt: '2020-01-01' }],
    ['startsAt', 'on 30 February', { startsAt: '2020-02-30T00:00:00Z' }],
    ['startsAt', 'on 29 February of a common year', { startsAt: '2021-02-29T00:00:00Z' }],
    ['startsAt', 'at hour 24', { startsAt: '2020-01-01T24:00:00Z' }],
    ['startsAt', 'as a number', { startsAt: 1_600_000_000_000 }],
    ['endsAt', 'missing', { endsAt: undefined }],
    ['endsAt', 'at startsAt', { startsAt: '2120-01-01T08:00:00+08:00', endsAt: '2120-01-01T00:00:00Z' }],
    ['paymentWindowSeconds', 'of 0', { paymentWindowSeconds: 0 }],
    ['paymentWindowSeconds', 'over a week', { paymentWindowSeconds: 604801 }],
    ['paymentWindowSeconds', 'null', { paymentWindowSeconds: null }],
    ['latePaymentSeconds', 'negative', { latePaymentSeconds: -1 }],
    ['latePaymentSeconds', 'over a week', { latePaymentSeconds: 604801 }],
    ['limitPerBuyer', 'of 0', { limitPerBuyer: 0 }],
    ['limitPerBuyer', 'of 1e21', { limitPerBuyer: 1e21 }],
    ['visibility', 'unknown', { visibility: 'secret' }],
    ['showStock', 'as text', { showStock: 'false' }],
    ['colour', 'that no sale has', { colour: 'red' }],
    ['items', 'missing', { items: undefined }],
    ['items', 'empty', { items: [] }],
    ['items', 'as an object', { items: { sku: 'A', price: 1, stock: 1 } }],
    ['items[0].sku', 'empty', oneItem({ sku: '' })],
    ['items[0].sku', 'of 65 characters', oneItem({ sku: 'x'.repeat(65) })],
    ['items[0].sku', 'with a control character', oneItem({ sku: 'a\u0000' })],
    ['items[0].price', 'missing', oneItem({ price: undefined })],
    ['items[0].price', 'negative', oneItem({ price: -1 })],
    ['items[0].price', 'in major units', oneItem({ price: 19.9 })],
    ['items[0].price', 'over 10^11', oneItem({ price: 1e11 + 1 })],
    ['items[0].stock', 'as text', oneItem({ stock: '1' })],
    ['items[0].stock', 'over 10^9', oneItem({ stock: 1e9 + 1 })],
    ['items[0].limitPerBuyer', "above the sale's", oneItem({ limitPerBuyer: 2 })],
    ['items[0].colour', 'that no item has', oneItem({ colour: 'red' })],
  ])('refuses %s %s', async (field, _how, fields) => {
    const id = unique('sale');

    expect(await invalidFields(create({ id, ...fields }))).toEqual([field]);
    expect((await shop.admin.get(`/v1/admin/sales/${id}`)).status).toBe(404);
  });

  it.concurrent.each<[string, string, object]>([
    ['items', 'that number 1,001', { items: manyItems(1001) }],
    ['items', 'with one SKU twice', { items: [...items(1), ...items(1)] }],
    ['items', 'worth more than 9 × 10^15', oneItem({ price: 1e11, stock: 90_001 })],
    ['items', 'that hold null', { items: [null] }],
    ['items', 'that hold a list', { items: [[]] }],
    ['metadata', 'of 21 keys', { metadata: metadataOf(21) }],
    ['metadata', 'with a long key', { metadata: { ['k'.repeat(41)]: 'v' } }],
    ['metadata', 'with a long value', { metadata: { k: 'v'.repeat(501) } }],
    ['metadata', 'with a number', { metadata: { k: 1 } }],
    ['metadata', 'with half a surrogate pair in a key', { metadata: { '\udc00': 'v' } }],
    ['metadata', 'as a list', { metadata: ['v'] }],
  ])('refuses %s %s, naming it or a part of it', async (field, _how, fields) => {
    expect(await invalidFields(create({ ...fields }))).toEqual([expect.stringMatching(`^${field}`)]);
  });

  it.concurrent('names every bad field at once', async () => {
    const fields = await invalidFields(create({ title: '', items: [...items(1), { sku: 'B', price: -1, stock: -1 }] }));

    expect(fields.sort()).toEqual(['items[1].price', 'items[1].stock', 'title']);
  });
});

describe('changing a sale', () => {
  it.concurrent('leaves stock and existing orders alone when a loaded sale is saved again', async () => {
    const loaded = await shop.openSale({ stock: 100, price: 500 });
    const [order] = await times(40, () => shop.buy(loaded));
    const {
      id: _id,
      currency: _currency,
      items: [{ sku: _sku, ...item }],
      ...fields
    } = loaded;

    await bodyOf(edit(loaded, { ...fields, title: 'Renamed' }));
    const saved = await shop.admin.put(itemPath(loaded, SKU), { ...item, price: 700 });

    expect(saved).toMatchObject({
      status: 200,
      body: { title: 'Renamed', items: [{ price: 700, stock: 100, available: 60 }] },
    });
    expect(await shop.readOrder(order!)).toMatchObject({ unitPrice: 500, amount: 500 });
    expect(await shop.buy(loaded, 'late', { on: shop.instance(1) })).toMatchObject({ unitPrice: 700 });
    expect((await shop.pay(order!)).body.status).toBe('applied');
    await shop.expectBalanced(loaded);
  });

  it.concurrent('changes only the fields given, and replaces metadata whole', async () => {
    const sale = await shop.openSale({ metadata: { a: '1', b: '2' }, paymentWindowSeconds: 77, showStock: false });

    const edited = await bodyOf(edit(sale, { metadata: { b: '3' }, limitPerBuyer: null }));

    expect(edited).toEqual({ ...sale, metadata: { b: '3' }, limitPerBuyer: null });
    expect(await bodyOf(edit(sale, {}))).toEqual(edited);
    expect(await shop.admin.list('/v1/admin/sales')).toContainEqual(edited);
  });

  it.concurrent('loses none of several edits made at once', async () => {
    const sale = await shop.openSale();
    const changes = [{ title: 'New' }, { showStock: false }, { paymentWindowSeconds: 5 }, { metadata: { a: 'b' } }];

    const replies = await Promise.all([
      ...changes.map((change, n) => shop.admin.patch(`/v1/admin/sales/${sale.id}`, change, { on: shop.instance(n) })),
      shop.admin.put(itemPath(sale, SKU), { price: 5 }),
      shop.admin.put(itemPath(sale, SKU), { title: 'Phone' }, { on: shop.instance(1) }),
    ]);

    expect(tally(replies)).toEqual({ 200: 6 });
    expect(await shop.readSale(sale)).toMatchObject(
      Object.assign({ items: [{ price: 5, title: 'Phone' }] }, ...changes),
    );
  });

  it.concurrent('applies a new limit and payment window to the next purchase', async () => {
    const sale = await shop.openSale();
    const first = await shop.buy(sale, 'alice', { on: shop.instance(1) });

    await bodyOf(edit(sale, { limitPerBuyer: 3, paymentWindowSeconds: 60 }));
    const second = await shop.buy(sale, 'alice', { quantity: 2, on: shop.instance(1) });

    expect(Date.parse(second.expiresAt) - Date.parse(second.createdAt)).toBe(60_000);
    expect((await shop.readOrder(first)).expiresAt).toBe(first.expiresAt);
  });

  it.concurrent('counts orders made before a limit was set', async () => {
    const sale = await shop.openSale({ limitPerBuyer: null });
    await shop.buy(sale, 'alice', { quantity: 2 });

    await bodyOf(shop.admin.put(itemPath(sale, SKU), { limitPerBuyer: 2 }));

    expect(outcomeOf(await shop.tryBuy(sale, 'alice'))).toBe('limit_reached');
  });

  it.concurrent('refuses id, currency, items, nulls and an end before the start', async () => {
    const sale = await shop.openSale({ startsAt: inSeconds(600) });
    const bad = {
      id: 'other',
      currency: 'USD',
      items: items(1),
      title: null,
      visibility: null,
      endsAt: inSeconds(300),
    };

    for (const [field, value] of Object.entries(bad)) {
      expect(await invalidFields(edit(sale, { [field]: value }))).toEqual([field]);
    }
    expect((await edit(sale, { startsAt: inSeconds(7200) })).status).toBe(400);
    expect(await shop.readSale(sale)).toEqual(sale);
  });

  it.concurrent("keeps an item's limit within the sale's from either side", async () => {
    const sale = await shop.openSale({ limitPerBuyer: 3, ...oneItem({ limitPerBuyer: 3 }) });

    expect(await invalidFields(shop.admin.put(itemPath(sale, SKU), { limitPerBuyer: 4 }))).toEqual(['limitPerBuyer']);
    expect(await invalidFields(edit(sale, { limitPerBuyer: 2 }))).toEqual(['limitPerBuyer']);
  });

  it.concurrent('moves the start only while scheduled', async () => {
    const sale = await shop.openSale({ startsAt: inSeconds(600) });
    expect(outcomeOf(await shop.tryBuy(sale, 'alice', { on: shop.instance(1) }))).toBe('not_started');

    expect(await bodyOf(edit(sale, { startsAt: '2020-01-01T00:00:00Z' }))).toMatchObject({ status: 'live' });

    expect(outcomeOf(await shop.tryBuy(sale, 'alice', { on: shop.instance(1) }))).toBe(201);
    expect(outcomeOf(await edit(sale, { title: 'New', startsAt: inSeconds(600) }))).toBe('invalid_state');
    expect(await bodyOf(edit(sale, { startsAt: '2020-01-01T08:00:00+08:00' }))).toMatchObject({ title: sale.title });
  });

  it.concurrent('moves the end only until the sale has ended', async () => {
    const sale = await shop.openSale();
    const endsAt = inSeconds(300);

    await bodyOf(edit(sale, { endsAt }));
    await shop.moveClockTo(endsAt);

    expect(outcomeOf(await shop.tryBuy(sale))).toBe('ended');
    expect(outcomeOf(await edit(sale, { endsAt: inSeconds(600) }))).toBe('invalid_state');
    expect(await bodyOf(edit(sale, { endsAt, title: 'Over' }))).toMatchObject({ status: 'ended', title: 'Over' });
  });

  it.concurrent('adds an item, which needs a price and a stock', async () => {
    const sale = await shop.openSale();
    const sku = '手机/1 {x}:%?#';
    expect(outcomeOf(await shop.tryBuy(sale, 'alice', { sku, on: shop.instance(1) }))).toBe('not_found');

    expect((await invalidFields(shop.admin.put(itemPath(sale, sku), { title: 'x' }))).sort()).toEqual([
      'price',
      'stock',
    ]);
    const reply = await shop.admin.put(itemPath(sale, sku), { price: 5, stock: 2 });

    expect(reply).toMatchObject({
      status: 200,
      body: { items: [{ sku: SKU }, { sku, title: sku, available: 2, active: true }] },
    });
    expect(await shop.buy(sale, 'alice', { sku, on: shop.instance(1) })).toMatchObject({ sku, amount: 5 });
    await shop.expectBalanced(sale);
  });

  it.concurrent('reaches an item with the longest SKU by its path', async () => {
    const sale = await shop.openSale();

    expect((await shop.admin.put(itemPath(sale, '🎉'.repeat(64)), { price: 5, stock: 2 })).status).toBe(200);
    expect([400, 404]).toContain((await shop.admin.put(itemPath(sale, 'x'.repeat(65)), { price: 5, stock: 2 })).status);
  });

  it.concurrent('sets stock directly only until the item has had an order', async () => {
    const sale = await shop.openSale({ items: items(5, 5) });
    await shop.cancel(await shop.buy(sale));
    await bodyOf(shop.adjustStock(sale, 2, { sku: 'B' }));

    const refusal = await shop.admin.put(itemPath(sale, 'A'), { stock: 9, price: 1 });
    const untouched = await bodyOf(shop.admin.put(itemPath(sale, 'B'), { stock: 9 }));

    expect(refusal.body.errors).toEqual([
      {
        field: 'stock',
        message: expect.stringMatching(/stock.adjustment/),
        code: 'stock_frozen',
        params: { total: 5 },
      },
    ]);
    expect(untouched.items).toMatchObject([
      { stock: 5, price: 100 },
      { stock: 9, available: 9, price: 200 },
    ]);
    await shop.expectBalanced(sale);
  });

  it.concurrent("keeps the sale's worth within 9 × 10^15 through edits and adjustments", async () => {
    const sale = await shop.openSale({ price: 1e11, stock: 90_000 });

    expect((await shop.admin.put(itemPath(sale, 'B'), { price: 1, stock: 1 })).status).toBe(400);
    expect((await shop.adjustStock(sale, 1)).status).toBe(400);
  });

  it.concurrent('deletes an item only if it never had an order', async () => {
    const sale = await shop.openSale({ items: items(5, 5) });
    await shop.cancel(await shop.buy(sale));

    expect(outcomeOf(await shop.admin.delete(itemPath(sale, 'A')))).toBe('invalid_state');
    expect(outcomeOf(await shop.admin.delete(itemPath(sale, 'B')))).toBe(204);
    expect(outcomeOf(await shop.admin.delete(itemPath(sale, 'B')))).toBe('not_found');
    expect(outcomeOf(await shop.tryBuy(sale, 'bob', { sku: 'B' }))).toBe('not_found');
    await shop.expectBalanced(sale);
  });

  it.concurrent('bears the loss of its last item, and sells again once it has one', async () => {
    const sale = await shop.openSale();

    await bodyOf(shop.admin.delete(itemPath(sale, SKU)));

    expect((await shop.anonymous.get(`/v1/sales/${sale.id}`)).body.items).toEqual([]);
    await bodyOf(shop.admin.put(itemPath(sale, SKU), { price: 1, stock: 1 }));
    expect(await shop.buy(sale)).toMatchObject({ amount: 1 });
  });

  it.concurrent('deletes a sale only if it never had an order', async () => {
    const sale = await shop.openSale();
    await shop.cancel(await shop.buy(sale));

    expect(outcomeOf(await shop.admin.delete(`/v1/admin/sales/${sale.id}`))).toBe('invalid_state');
    expect(outcomeOf(await shop.tryBuy(sale))).toBe(201);
  });

  it.concurrent("lets a deleted sale's id be used again, with nothing left of the old one", async () => {
    const old = await shop.openSale({ stock: 0, items: [{ sku: SKU, price: 1, stock: 0 }, ...items(1)] });
    await shop.adjustStock(old, 1, { sku: 'A', key: 'first' });
    expect(outcomeOf(await shop.tryBuy(old, 'alice', { on: shop.instance(1) }))).toBe('sold_out');

    expect((await shop.admin.delete(`/v1/admin/sales/${old.id}`)).status).toBe(204);
    expect(outcomeOf(await shop.tryBuy(old, 'alice', { on: shop.instance(1) }))).toBe('not_found');
    expect(outcomeOf(await shop.admin.delete(`/v1/admin/sales/${old.id}`))).toBe('not_found');
    await eventually(async () => expect(await shop.keys(old)).toEqual([]));
    const sale = await shop.openSale({ id: old.id, stock: 3 });

    expect(outcomeOf(await shop.tryBuy(sale, 'alice', { on: shop.instance(1) }))).toBe(201);
    expect(outcomeOf(await shop.adjustStock(sale, 2, { key: 'first' }))).toBe(201);
    expect((await shop.readSale(sale)).items).toMatchObject([{ sku: SKU, stock: 5, available: 4 }]);
    await shop.expectBalanced(sale);
  });

  it.concurrent('never both deletes a sale and sells from it', async () => {
    await times(5, async () => {
      const sale = await shop.openSale();

      const replies = await Promise.all([
        shop.admin.delete(`/v1/admin/sales/${sale.id}`),
        shop.tryBuy(sale, 'alice', { on: shop.instance(1) }),
      ]);

      expect([
        [204, 'not_found'],
        ['invalid_state', 201],
      ]).toContainEqual(replies.map(outcomeOf));
    });
  });
});

describe('pausing, ending and showing a sale', () => {
  it.concurrent.each([
    ['pause', 'paused'],
    ['end', 'ended'],
  ] as const)('sells nothing on any instance after the reply to %s', async (action, status) => {
    const sale = await shop.openSale();
    const buyEverywhere = async () =>
      tally(await times(4, (n) => shop.tryBuy(sale, undefined, { on: shop.instance(n) })));
    expect(await buyEverywhere()).toEqual({ 201: 4 });

    expect(await shop.control(sale, action)).toMatchObject({ status: 200, body: { id: sale.id, status } });

    expect(await buyEverywhere()).toEqual({ [status]: 4 });
    expect(await shop.control(sale, action)).toMatchObject({ status: 200, body: { status } });
  });

  it.concurrent('sells again after the reply to a resume', async () => {
    const sale = await shop.openSale();
    await shop.control(sale, 'pause');
    await shop.tryBuy(sale, 'alice', { on: shop.instance(1) });

    expect(await shop.control(sale, 'resume')).toMatchObject({ status: 200, body: { status: 'live' } });

    expect(outcomeOf(await shop.tryBuy(sale, 'alice', { on: shop.instance(1) }))).toBe(201);
    expect(outcomeOf(await shop.control(sale, 'resume'))).toBe(200);
  });

  it.concurrent('ranks ended over paused over scheduled, and ends for good', async () => {
    const sale = await shop.openSale({ startsAt: inSeconds(600) });

    expect((await shop.control(sale, 'pause')).body.status).toBe('paused');
    expect(outcomeOf(await shop.tryBuy(sale))).toBe('paused');
    expect((await shop.control(sale, 'resume')).body.status).toBe('scheduled');
    await shop.control(sale, 'pause');
    expect((await shop.control(sale, 'end')).body.status).toBe('ended');

    expect(outcomeOf(await shop.tryBuy(sale))).toBe('ended');
    expect(outcomeOf(await shop.control(sale, 'resume'))).toBe('invalid_state');
    expect(outcomeOf(await shop.control(sale, 'pause'))).toBe('invalid_state');
    expect(outcomeOf(await edit(sale, { endsAt: inSeconds(7200) }))).toBe('invalid_state');
    expect(outcomeOf(await edit(sale, { title: 'Called off' }))).toBe(200);
  });

  it.concurrent('takes a purchase from startsAt, with no wait for a cached refusal', async () => {
    const sale = await shop.openSale({ startsAt: inSeconds(600) });
    await shop.moveClockTo(sale.startsAt, { plusSeconds: -0.3 });
    await shop.tryBuy(sale);
    await until(() => shop.inSeconds(sale, 0) >= sale.startsAt);

    expect(outcomeOf(await shop.tryBuy(sale))).toBe(201);
  });

  it.concurrent('lists sales for the operator newest first, by status', async () => {
    const scheduled = await shop.openSale({ startsAt: inSeconds(600), visibility: 'hidden' });
    const live = await shop.openSale();
    const paused = await bodyOf(shop.control(await shop.openSale(), 'pause'));
    const ended = await bodyOf(shop.control(await shop.openSale(), 'end'));
    const ours = idsOf([ended, paused, live, scheduled]);
    const listed = async (query: string) =>
      idsOf(await shop.admin.list(`/v1/admin/sales?${query}`)).filter((id) => ours.includes(id));

    expect(await listed('limit=3')).toEqual(ours);
    for (const [status, sale] of Object.entries({ scheduled, live, paused, ended })) {
      expect(await listed(`status=${status}&limit=2`)).toEqual([sale.id]);
    }
    expect(await listed('status=closed')).toEqual([]);
    expect(await invalidFields(shop.admin.get('/v1/admin/sales?status=open'))).toEqual(['status']);
  });

  it.concurrent('lists for buyers the public sales that have not ended, soonest first', async () => {
    const startsAt = inSeconds(300);
    const sales = await Promise.all([
      shop.openSale(),
      shop.openSale({ startsAt }),
      shop.openSale({ startsAt }),
      shop.openSale({ startsAt: inSeconds(600) }),
      shop.openSale({ visibility: 'unlisted' }),
      shop.openSale({ visibility: 'hidden' }),
      shop.openSale().then((sale) => bodyOf(shop.control(sale, 'end'))),
    ]);

    await eventually(async () => {
      const listed = await shop.anonymous.list('/v1/sales?limit=2');
      const ours = listed.filter(({ id }) => idsOf(sales).includes(id));
      expect(idsOf(ours).sort()).toEqual(idsOf(sales.slice(0, 4)).sort());
      expect(ours.map((sale) => sale.startsAt)).toEqual(sales.slice(0, 4).map((sale) => sale.startsAt));
    });
  });

  it.concurrent('sells an unlisted sale to whoever has its id', async () => {
    const sale = await shop.openSale({ visibility: 'unlisted' });

    expect((await shop.anonymous.get(`/v1/sales/${sale.id}`)).body).toEqual(sale);
    expect(outcomeOf(await shop.tryBuy(sale))).toBe(201);
  });

  it.concurrent("hides a hidden sale from buyers, but not their orders, and not from the shop's server", async () => {
    const sale = await shop.openSale();
    const order = await shop.buy(sale, 'alice', { key: 'k' });

    await bodyOf(edit(sale, { visibility: 'hidden' }));

    expect(outcomeOf(await shop.anonymous.get(`/v1/sales/${sale.id}`))).toBe('not_found');
    expect(outcomeOf(await shop.tryBuy(sale, 'bob'))).toBe('not_found');
    expect(outcomeOf(await shop.tryBuy(sale, 'alice'))).toBe('not_found');
    expect(await shop.buy(sale, 'alice', { key: 'k' })).toEqual(order);
    expect(outcomeOf(await shop.admin.post(`/v1/admin/sales/${sale.id}/orders`, { sku: SKU, buyerId: 'bob' }))).toBe(
      201,
    );
    expect((await shop.buyer('alice').get(`/v1/orders/${order.id}`)).body).toEqual(order);
    expect((await shop.cancel(order)).body.status).toBe('cancelled');
  });

  it.concurrent('hides an inactive item from buyers, while its orders go on', async () => {
    const sale = await shop.openSale({ items: items(5, 5) });
    const order = await shop.buy(sale);

    const edited = await bodyOf(shop.admin.put(itemPath(sale, 'A'), { active: false }));

    expect(edited.items).toMatchObject([{ sku: 'A', active: false }, { sku: 'B' }]);
    expect((await shop.anonymous.get(`/v1/sales/${sale.id}`)).body.items).toMatchObject([{ sku: 'B' }]);
    expect(outcomeOf(await shop.tryBuy(sale))).toBe('not_found');
    expect((await shop.pay(order)).body.order.status).toBe('paid');
  });

  it.concurrent('keeps counts from buyers without showStock, in refusals too', async () => {
    const sale = await shop.openSale({ stock: 2, showStock: false, limitPerBuyer: null });
    const hidden = { items: [{ stock: null, available: null, availability: 'available' }] };

    expect(sale.items).toMatchObject([{ stock: 2, available: 2 }]);
    expect((await shop.anonymous.get(`/v1/sales/${sale.id}`)).body).toMatchObject(hidden);
    await eventually(async () =>
      expect((await shop.anonymous.list('/v1/sales')).find(({ id }) => id === sale.id)).toMatchObject(hidden),
    );
    const refusal = (await shop.tryBuy(sale, 'alice', { quantity: 3 })).body;
    expect(refusal).toMatchObject({ code: 'insufficient_stock', available: null });
    expect(refusal.detail).not.toContain('2');
    const forShop = await shop.admin.post(`/v1/admin/sales/${sale.id}/orders`, {
      sku: SKU,
      buyerId: 'bob',
      quantity: 3,
    });
    expect(forShop.body.available).toBe(2);
  });

  it.concurrent('shows buyers a change within a second, under a new ETag', async () => {
    const sale = await shop.openSale({ stock: 1 });
    const read = (etag = '"none"') =>
      shop.anonymous.get(`/v1/sales/${sale.id}`, { headers: { 'if-none-match': etag } });
    const { etag } = (await read()).headers;
    expect(await read(etag)).toMatchObject({ status: 304, body: '' });

    const order = await shop.buy(sale);
    await untilTime(inSeconds(1));
    expect((await read(etag)).body.items).toMatchObject([{ stock: 1, available: 0, availability: 'reserved' }]);
    await shop.pay(order);
    await untilTime(inSeconds(1));
    expect((await read()).body.items).toMatchObject([{ stock: 1, available: 0, availability: 'sold_out' }]);
  });
});
