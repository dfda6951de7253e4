import { bodyOf, inSeconds, invalidFields, saleBody, useSharedShop } from '../support/index.js';

const shop = useSharedShop();

describe("a sale's room", () => {
  it.concurrent('gets its defaults, is merged by an edit, and can be removed', async () => {
    const sale = await shop.openSale({ room: { admitPerSecond: 5 } });
    const edit = (room: object | null) => bodyOf(shop.admin.patch(`/v1/admin/sales/${sale.id}`, { room }));

    expect(sale).toMatchObject({ room: { admitPerSecond: 5, passSeconds: 300 }, challenge: 'off' });
    expect((await edit({ admitPerSecond: 0 })).room).toEqual({ ...sale.room, admitPerSecond: 0 });
    expect((await edit(null)).room).toBeNull();
  });

  it.concurrent('has its new rate in the activity log', async () => {
    const sale = await shop.openSale({ room: { admitPerSecond: 5 } });
    await bodyOf(shop.admin.patch(`/v1/admin/sales/${sale.id}`, { room: { admitPerSecond: 50 } }));

    const [newest] = await shop.admin.list(`/v1/admin/activity?saleId=${sale.id}`);

    expect(newest.details).toEqual({ 'room.admitPerSecond': 50 });
  });

  it.concurrent.each([
    [{ room: {} }, 'room.admitPerSecond'],
    [{ room: { admitPerSecond: 100_001 } }, 'room.admitPerSecond'],
    [{ room: { admitPerSecond: 1, passSeconds: 0 } }, 'room.passSeconds'],
    [{ room: { admitPerSecond: 1, opensAt: inSeconds(9e6) } }, 'room.opensAt'],
    [{ room: { admitPerSecond: 1 }, line: 'draw', startsAt: inSeconds(600) }, 'room'],
    [{ challenge: 'work' }, 'challenge'],
  ])('refuses %j', async (fields, field) => {
    expect(await invalidFields(shop.admin.post('/v1/admin/sales', saleBody(fields)))).toEqual([field]);
  });
});

describe('a test sale', () => {
  it.concurrent.each([true, false])('marks its orders and carts with test: %s, also after a rebuild', async (test) => {
    const sale = await shop.openSale({ test, carts: true });
    const order = await shop.buy(sale, 'alice');
    const cart = await bodyOf(shop.tryBuyCart(sale, 'bob', { [sale.items[0].sku]: 1 }), 201);

    await shop.rebuild(sale);

    expect([sale.test, order.test, cart.orders[0].test]).toEqual([test, test, test]);
    expect(await bodyOf(shop.admin.get(`/v1/admin/orders/${order.id}`))).toMatchObject(order);
    await shop.expectBalanced(sale);
  });

  it.concurrent('cannot be made a real one', async () => {
    const sale = await shop.openSale({ test: true });

    expect(await invalidFields(shop.admin.patch(`/v1/admin/sales/${sale.id}`, { test: false }))).toEqual(['test']);
  });
});
