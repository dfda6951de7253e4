import {
  bodyOf,
  eventually,
  inSeconds,
  invalidFields,
  outcomeOf,
  type Resource,
  saleBody,
  SKU,
  unique,
  useShop,
} from '../support/index.js';
import { actionsOf, polygon, square } from './actions.js';

const shop = useShop({ instances: 2 });
const { ban, edit, enter, enterInTurn, liftBan, putRegion, standings, tryEnter, untilEntryIs, withdraw } =
  actionsOf(shop);

const buyFor = (sale: Resource, buyerId: string, fields = {}) =>
  shop.admin.post(`/v1/admin/sales/${sale.id}/orders`, { buyerId, sku: SKU, ...fields });

async function regionsAt(lng: number, lat: number): Promise<string[]> {
  const { data } = await bodyOf(shop.anonymous.get(`/v1/regions?lat=${lat}&lng=${lng}`, { on: shop.instance(1) }));
  return data.map(({ id }: Resource) => id);
}

describe('a ban', () => {
  it.concurrent('holds on another instance as soon as it is answered, and so does lifting it', async () => {
    const sale = await shop.openSale({ limitPerBuyer: null });
    const buyerId = unique('cheat');
    for (let round = 0; round < 3; round++) {
      expect((await ban(buyerId)).status).toBe(200);
      expect(outcomeOf(await shop.tryBuy(sale, buyerId, { on: shop.instance(1) }))).toBe('banned');
      expect((await liftBan(buyerId)).status).toBe(204);
      expect(outcomeOf(await shop.tryBuy(sale, buyerId, { on: shop.instance(1) }))).toBe(201);
    }
    expect((await liftBan(buyerId)).status).toBe(204);
  });

  it.concurrent('stops new purchases and entries, but not repeats, reads, cancels or payments', async () => {
    const items = [SKU, 'EMPTY'].map((sku, at) => ({ sku, price: 1, stock: at === 0 ? 5 : 0 }));
    const sale = await shop.openSale({ items, limitPerBuyer: null, line: 'waitlist' });
    const buyerId = unique('cheat');
    const [kept, dropped] = [await shop.buy(sale, buyerId, { key: 'k' }), await shop.buy(sale, buyerId)];
    await enter(sale, buyerId, { sku: 'EMPTY' });
    await ban(buyerId);

    expect([await shop.tryBuy(sale, buyerId), await buyFor(sale, buyerId)].map(outcomeOf)).toEqual([
      'banned',
      'banned',
    ]);
    expect((await shop.buy(sale, buyerId, { key: 'k' })).id).toBe(kept.id);
    const allowed = [
      await tryEnter(sale, buyerId, { sku: 'EMPTY' }),
      await withdraw(sale, buyerId),
      await shop.buyer(buyerId).get(`/v1/orders/${kept.id}`),
      await shop.cancel(dropped),
      await shop.pay(kept),
    ];
    expect(allowed.map(outcomeOf)).toEqual([201, 200, 200, 200, 201]);
    expect(outcomeOf(await tryEnter(sale, buyerId, { sku: 'EMPTY' }))).toBe('banned');
  });

  it.concurrent('is checked after the sale and its SKU, and before the time and the stock', async () => {
    const buyerId = unique('cheat');
    const [scheduled, empty] = [await shop.openSale({ startsAt: inSeconds(600) }), await shop.openSale({ stock: 0 })];
    await ban(buyerId);
    const replies = [
      await shop.tryBuy(empty, buyerId, { sku: 'OTHER' }),
      await shop.tryBuy(scheduled, buyerId),
      await shop.tryBuy(empty, buyerId),
    ];
    expect(replies.map(outcomeOf)).toEqual(['not_found', 'banned', 'banned']);
  });

  it.concurrent('costs a waiting buyer their turn', async () => {
    const sale = await shop.openSale({ stock: 0, line: 'waitlist' });
    const buyerIds = [unique('cheat'), 'honest'];
    await enterInTurn(sale, buyerIds);
    await ban(buyerIds[0]!);
    await shop.adjustStock(sale, 1);
    await untilEntryIs(sale, 'honest', 'ordered');
    expect(await standings(sale, buyerIds)).toEqual(['lost', 'ordered']);
  });

  it.concurrent('names one buyer byte for byte, and is listed with its reason', async () => {
    const base = unique("a/b?%'\\😀");
    const sale = await shop.openSale();
    const first = await bodyOf(ban(`${base}x`, { reason: '脚本' }));
    expect(first).toEqual({ buyerId: `${base}x`, reason: '脚本', createdAt: expect.any(String) });
    expect(await bodyOf(ban(`${base}x`))).toEqual(first);
    const second = await bodyOf(ban(`${base}y`));
    const replies = await Promise.all(['x', 'X', 'x '].map((end) => shop.tryBuy(sale, base + end)));
    expect(replies.map(outcomeOf)).toEqual(['banned', 201, 201]);

    const listed = await shop.admin.list('/v1/admin/bans?limit=1');
    expect(listed.filter(({ buyerId }) => buyerId.startsWith(base))).toEqual([second, first]);
    expect([await ban('x'.repeat(129)), await ban('a\tb')].map(outcomeOf)).toEqual(['not_found', 'not_found']);
    expect(outcomeOf(await shop.buyer('x').delete('/v1/admin/bans/x'))).toBe('unauthorized');
  });
});

describe('maxLapsedOrders', () => {
  it.concurrent("counts expiries and the buyer's own cancels, but not the shop's or an order paid late", async () => {
    const sale = await shop.openSale({ maxLapsedOrders: 2, limitPerBuyer: null });
    const byShop = await shop.buy(sale, 'idler');
    await bodyOf(shop.admin.post(`/v1/admin/orders/${byShop.id}/cancel`));
    const cancelled = await bodyOf(shop.cancel(await shop.buy(sale, 'idler')));
    const expired = await shop.buy(sale, 'idler');
    await shop.outlast(expired);

    const refusal = (await shop.tryBuy(sale, 'idler')).body;
    expect(refusal).toMatchObject({ code: 'limit_reached', orderIds: [expired.id, cancelled.id] });
    await shop.pay(expired);
    expect(outcomeOf(await shop.tryBuy(sale, 'idler'))).toBe(201);
  });

  it.concurrent('holds in the line too', async () => {
    const sale = await shop.openSale({ stock: 1, line: 'waitlist', maxLapsedOrders: 1, limitPerBuyer: null });
    const order = await shop.buy(sale, 'idler');
    await enterInTurn(sale, ['idler', 'next']);
    await shop.cancel(order);
    await untilEntryIs(sale, 'next', 'ordered');
    expect(await standings(sale, ['idler'])).toEqual(['lost']);
    expect(outcomeOf(await tryEnter(sale, 'idler'))).toBe('limit_reached');
  });
});

// Each test has a part of the map to itself.
describe('a region', () => {
  it.concurrent('is found, replaced and deleted on another instance as soon as that is answered', async () => {
    const ring = polygon(square(10, 10, 4), square(11, 11, 2));
    expect(await bodyOf(putRegion('ring', ring))).toEqual({ id: 'ring', ...ring });
    await putRegion('islands', { type: 'MultiPolygon', coordinates: [[square(10, 10, 1)], [square(15, 15, 1)]] });
    expect(await regionsAt(10.5, 10.5)).toEqual(['islands', 'ring']);
    expect([await regionsAt(12, 12), await regionsAt(14, 12), await regionsAt(15.5, 15.5)]).toEqual([
      [],
      ['ring'],
      ['islands'],
    ]);

    const features = [{ type: 'Feature', properties: { name: '上海' }, geometry: polygon(square(11, 11, 2)) }];
    await putRegion('ring', { type: 'FeatureCollection', features });
    expect([await regionsAt(12, 12), await regionsAt(14, 12)]).toEqual([['ring'], []]);
    expect((await shop.admin.get('/v1/admin/regions/ring')).body).toMatchObject({ id: 'ring', features });
    expect(await shop.admin.list('/v1/admin/regions?limit=1')).toContainEqual(
      expect.objectContaining({ id: 'islands', polygons: 2, positions: 10 }),
    );

    expect((await shop.admin.delete('/v1/admin/regions/ring')).status).toBe(204);
    expect(await regionsAt(12, 12)).toEqual([]);
    const gone = [await shop.admin.get('/v1/admin/regions/ring'), await shop.admin.delete('/v1/admin/regions/ring')];
    expect(gone.map(outcomeOf)).toEqual(['not_found', 'not_found']);
  });

  it.concurrent("limits purchases and entries, the shop's server's too, but not repeats", async () => {
    await Promise.all(['east', 'west', 'unused'].map((id, at) => putRegion(id, polygon(square(20 + 2 * at, -5, 1)))));
    const sale = await shop.openSale({ stock: 2, line: 'waitlist', regionIds: ['east', 'west'] });
    const [east, west, unused] = [20.5, 22.5, 24.5].map((lng) => ({ lat: -4.5, lng }));
    const swapped = { lat: 20.5, lng: -4.5 };
    for (const location of [undefined, unused, swapped]) {
      const replies = [await shop.tryBuy(sale, 'far', { location }), await buyFor(sale, 'far', { location })];
      expect(replies.map(outcomeOf)).toEqual(['outside_region', 'outside_region']);
    }
    const order = await shop.buy(sale, 'near', { location: east, key: 'k' });
    await bodyOf(buyFor(sale, 'other', { location: west }));
    expect((await shop.buy(sale, 'near', { key: 'k' })).id).toBe(order.id);

    expect(outcomeOf(await shop.tryBuy(sale, 'far'))).toBe('outside_region');
    expect(outcomeOf(await tryEnter(sale, 'far', { location: unused }))).toBe('outside_region');
    await enter(sale, 'waiting', { location: west });
    await shop.cancel(order);
    await untilEntryIs(sale, 'waiting', 'ordered');
    await edit(sale, { regionIds: [] });
    expect(outcomeOf(await shop.tryBuy(sale, 'far', { on: shop.instance(1) }))).toBe('sold_out');
  });

  it.concurrent('must exist to be used, and cannot be deleted until its sales have closed', async () => {
    await Promise.all(['used', 'use'].map((id) => putRegion(id, polygon(square(30, 30, 1)))));
    const unknown = shop.admin.post('/v1/admin/sales', saleBody({ regionIds: ['used', 'nowhere'] }));
    expect(await invalidFields(unknown)).toEqual([expect.stringMatching(/^regionIds/)]);
    const sale = await shop.openSale({ regionIds: ['used'], latePaymentSeconds: 0 });
    expect((await shop.admin.patch(`/v1/admin/sales/${sale.id}`, { regionIds: ['nowhere'] })).status).toBe(400);

    expect(outcomeOf(await shop.admin.delete('/v1/admin/regions/used'))).toBe('invalid_state');
    expect(outcomeOf(await shop.admin.delete('/v1/admin/regions/use'))).toBe(204);
    await shop.control(sale, 'end');
    await shop.untilSaleIs(sale, 'closed');
    expect(outcomeOf(await shop.admin.delete('/v1/admin/regions/used'))).toBe(204);
  });

  it.concurrent('is refused with the place and the cause of its fault', async () => {
    const huge = [...Array.from({ length: 100_000 }, (_, at) => [40, at % 2]), [40, 0]];
    const deep = `{"type":"Feature","geometry":${JSON.stringify(polygon(square(40, 0, 1)))},"x":${'['.repeat(1e5)}${']'.repeat(1e5)}}`;
    const cases: [body: unknown, field: string, cause: RegExp][] = [
      [polygon(square(31, 121, 1)), 'coordinates[0][0]', /swapped/],
      [polygon(square(13_500_000, 3_600_000, 1)), 'coordinates[0][0]', /in degrees/],
      [polygon(square(40, 0, 3), square(41, 1, 1).slice(0, 4)), 'coordinates[1]', /open ring/],
      [polygon(square(40, 0, 1).slice(0, 3)), 'coordinates[0]', /at least 4/],
      [polygon([...square(40, 0, 1), ['40', '0']]), 'coordinates[0][5]', /numbers/],
      [polygon(), 'coordinates', /at least 1/],
      [polygon(huge), 'body', /100001 positions/],
      [{ type: 'Point', coordinates: [40, 0] }, 'type', /Polygon/],
      [
        { type: 'FeatureCollection', features: [{ type: 'Feature', geometry: null }] },
        'features[0].geometry',
        /object/,
      ],
      [[], 'body', /object/],
      ['{', 'body', /JSON/],
    ];
    for (const [body, field, cause] of cases) {
      expect((await putRegion('bad', body)).body.errors).toMatchObject([
        { field, message: expect.stringMatching(cause) },
      ]);
    }
    expect(outcomeOf(await shop.admin.get('/v1/admin/regions/bad'))).toBe('not_found');
    expect(outcomeOf(await putRegion('Not_A_Slug', polygon(square(40, 0, 1))))).toBe('not_found');
    // Newer versions of Node can write out any depth.
    expect([200, 'invalid_request']).toContain(outcomeOf(await putRegion('deep', deep)));
  });

  it.concurrent('is looked up only at a point that exists', async () => {
    const fieldsOf = (query: string) => invalidFields(shop.anonymous.get(`/v1/regions?${query}`));
    expect(await fieldsOf('')).toEqual(['lat', 'lng']);
    for (const lat of ['', '90.1', 'NaN', '0x10', '1&lat=2'])
      expect(await fieldsOf(`lng=0&lat=${lat}`)).toEqual(['lat']);
    expect((await shop.anonymous.get('/v1/regions?lat=-90&lng=1e-7&utm=x')).body).toEqual({
      data: [],
      nextCursor: null,
    });
    const sale = await shop.openSale();
    const swapped = shop.tryBuy(sale, 'x', { location: { lat: 121, lng: 31 } });
    expect(await invalidFields(swapped)).toEqual(['location.lat']);
  });
});

describe('the copies in memory', () => {
  it('are bounded', async () => {
    await shop.sql('UPDATE mirrored_tables SET size = size + 1000000');
    const replies = [await ban('one-more'), await putRegion('one-more', polygon(square(50, 0, 1)))];
    await shop.sql('UPDATE mirrored_tables SET size = size - 1000000');
    expect(replies.map(outcomeOf)).toEqual(['invalid_state', 'invalid_state']);
  });

  it('follow a MySQL that was restored from an older backup', async () => {
    await putRegion('lost', polygon(square(60, 0, 1)));
    await shop.sql("DELETE FROM regions WHERE id = 'lost'");
    await shop.sql("UPDATE mirrored_tables SET version = version - 1 WHERE name = 'regions'");
    await eventually(async () => expect(await regionsAt(60.5, 0.5)).toEqual([]));
  });

  it('take changes when a process has died', async () => {
    await shop.instance(1).kill();
    expect((await ban('after-a-crash')).status).toBe(200);
  });
});
