import { decodeJwt } from 'jose';
import type { RoomProgress, Ticket } from '../../src/client/index.js';
import { lotOf } from '../../src/client/places.js';
import { bodyOf, eventually, inSeconds, type Resource, SKU, tally, times, until, useShop } from '../support/index.js';
import { roomOf } from './visitors.js';

const shop = useShop({ instances: 2 });
const room = roomOf(shop);

const setActive = (sale: Resource, active: boolean) =>
  bodyOf(shop.admin.put(`/v1/admin/sales/${sale.id}/items/${SKU}`, { active }));

describe('a pass', () => {
  it.concurrent('is needed for a purchase and a cart, on any instance, but not by the shop', async () => {
    const sale = await room.open({ carts: true, limitPerBuyer: null });
    const { pass, expiresAt } = await room.enter(sale, 'alice');

    expect(decodeJwt(pass)).toMatchObject({ sub: 'alice', aud: sale.id, exp: Date.parse(expiresAt) / 1000 });
    expect(await shop.tryBuy(sale, 'alice')).toMatchObject({ status: 403, body: { code: 'pass_required' } });
    expect((await shop.tryBuyCart(sale, 'alice', { [SKU]: 1 })).body.code).toBe('pass_required');
    await shop.buy(sale, 'alice', { pass, on: shop.instance(1) });
    await shop.buyCart(sale, 'alice', { [SKU]: 1 }, { pass });
    await bodyOf(shop.admin.post(`/v1/admin/sales/${sale.id}/orders`, { sku: SKU, buyerId: 'bob' }));
    await eventually(async () =>
      expect(await room.figures(sale)).toMatchObject({ state: 'admitting', waiting: 0, letIn: 1, came: 1 }),
    );
  });

  it.concurrent('is good for one buyer in one sale, and is no login', async () => {
    const [sale, other] = await Promise.all([room.open(), room.open()]);
    const { pass, ticket } = await room.enter(sale, 'alice');

    const purchases = await Promise.all([
      shop.tryBuy(sale, 'bob', { pass }),
      shop.tryBuy(other, 'alice', { pass }),
      ...[ticket, '', '..', pass.slice(0, -2), '票'].map((text) => shop.tryBuy(sale, 'alice', { pass: text })),
    ]);
    const exchanges = await Promise.all([
      room.tryPass(sale, 'bob', ticket),
      room.tryPass(other, 'alice', ticket),
      ...[pass, '', ticket.replace(/^\d+/, '0')].map((text) => room.tryPass(sale, 'alice', text)),
    ]);

    expect(tally(purchases)).toEqual({ pass_required: 7 });
    expect(tally(exchanges)).toEqual({ invalid_ticket: 5 });
    expect((await shop.withToken(pass).get('/v1/orders')).status).toBe(401);
  });

  it.concurrent('lasts from its first issue, and the next one needs a newer ticket', async () => {
    const sale = await room.open({ limitPerBuyer: null });
    const first = await room.enter(sale, 'alice');
    const again = await room.untilPass(sale, first, { on: shop.instance(1) });
    const order = await shop.buy(sale, 'alice', { pass: first.pass, key: 'k' });
    const joinedMeanwhile = await room.join(sale, 'alice');
    expect(again.expiresAt).toBe(first.expiresAt);

    await shop.moveClockTo(first.expiresAt);

    expect((await shop.tryBuy(sale, 'alice', { pass: first.pass })).body.code).toBe('pass_required');
    expect((await shop.tryBuy(sale, 'alice', { pass: first.pass, key: 'k' })).body.id).toBe(order.id);
    for (const { ticket } of [first, joinedMeanwhile]) {
      await until(async () => (await room.tryPass(sale, 'alice', ticket)).body.code === 'ticket_lapsed');
    }
    await shop.buy(sale, 'alice', { pass: (await room.enter(sale, 'alice')).pass });
  });

  it.concurrent('is not good for a new sale with the same id', async () => {
    const sale = await room.open();
    const { pass, ticket } = await room.enter(sale, 'alice');
    await shop.control(sale, 'end');
    await until(async () => (await shop.admin.delete(`/v1/admin/sales/${sale.id}`)).status === 204);
    expect(await shop.sql('SELECT 1 FROM room_fronts WHERE sale_id = ?', [sale.id])).toEqual([]);

    await room.open({ id: sale.id });

    await until(async () => (await shop.tryBuy(sale, 'alice', { pass })).body.code === 'pass_required');
    await until(async () => (await room.tryPass(sale, 'alice', ticket)).body.code === 'invalid_ticket');
  });
});

describe('a ticket', () => {
  it.concurrent('is refused as a purchase would be', async () => {
    const opensAt = inSeconds(600);
    const [later, members, hidden, plain] = await Promise.all([
      room.open({ opensAt }),
      room.open({ access: [{ code: 'VIP-CODE' }] }),
      room.open({ visibility: 'hidden' }),
      shop.openSale(),
    ]);
    await shop.admin.put('/v1/admin/bans/mallory', {});

    expect((await room.tryJoin(later, 'alice')).body).toMatchObject({ code: 'not_started', startsAt: opensAt });
    expect(await room.read(later)).toMatchObject({ state: 'not_open', opensAt });
    expect((await room.tryJoin(members, 'alice')).body.code).toBe('not_eligible');
    await room.join(members, 'alice', { code: 'VIP-CODE' });
    await until(async () => (await room.tryJoin(members, 'mallory', { code: 'VIP-CODE' })).body.code === 'banned');
    for (const sale of [hidden, plain, { id: 'nothing' }]) {
      expect((await room.tryJoin(sale, 'alice')).status).toBe(404);
      expect((await shop.anonymous.get(`/v1/sales/${sale.id}/room`)).status).toBe(404);
    }
    expect((await shop.anonymous.post(`/v1/sales/${members.id}/room/tickets`)).status).toBe(401);
    expect((await room.tryJoin(members, 'alice', { colour: 'red' })).status).toBe(400);
    await shop.control(members, 'end');
    expect((await room.tryJoin(members, 'alice', { code: 'VIP-CODE' })).body.code).toBe('ended');
  });

  it.concurrent('has a secret place until the start, which is its lot, ahead of all later ones', async () => {
    const sale = await room.open({ admitPerSecond: 0, startsAt: inSeconds(600) });
    const early = await times(40, (n) => room.join(sale, `early-${n}`, { on: shop.instance(n) }));
    const ask = async ({ buyerId, ticket }: Ticket) => (await room.tryPass(sale, buyerId, ticket)).body;
    expect(await room.untilShown(sale, ({ waiting }) => waiting === 40)).toMatchObject({
      state: 'gathering',
      key: null,
    });
    expect(await ask(early[0])).toMatchObject({ code: 'waiting', ahead: null, waitSeconds: null });
    const repeats = await times(40, (n) => room.join(sale, `early-${n}`));

    await shop.moveClockTo(sale.startsAt);
    const { key } = await room.untilShown(sale, ({ state }) => state === 'held');
    const late = await room.join(sale, 'late');
    const { curve } = await room.untilShown(sale, (shown) => shown.curve.at(-1)[0] > late.place);

    const earlyCount = curve.find(([place]: number[]) => place === 1)[1];
    for (const ticket of [...early, ...repeats]) {
      expect((await ask(ticket)).ahead).toBe(Math.round(earlyCount * lotOf(key, ticket.buyerId)));
    }
    expect((await ask(late)).ahead).toBeGreaterThanOrEqual(earlyCount);
  });

  it.concurrent('lapses after its turn, but not while the door is held', async () => {
    const [held, running] = await Promise.all([room.open({ passSeconds: 3 }), room.open({ passSeconds: 3 })]);
    const kept = await room.join(held, 'alice');
    await room.untilShown(held, ({ front }) => front > kept.place);
    await room.edit(held, { admitPerSecond: 0 });

    const lost = await room.join(running, 'alice');
    const storedFront = await until(async () => {
      const [row] = await shop.sql('SELECT front FROM room_fronts WHERE sale_id = ?', [running.id]);
      const { lapsed, curve } = JSON.parse(row.front);
      return lapsed > lost.place && curve[0][0];
    });
    await room.untilShown(running, ({ front }) => front > storedFront);

    expect((await room.tryPass(running, 'alice', lost.ticket)).body.code).toBe('ticket_lapsed');
    await room.edit(held, { admitPerSecond: 100 });
    await room.untilPass(held, kept);
  });
});

describe('nobody waits for nothing', () => {
  it.concurrent('holds the door while the sale is paused', async () => {
    const sale = await room.open();
    await shop.control(sale, 'pause');
    const ticket = await room.join(sale, 'alice');
    await room.untilShown(sale, ({ state, waiting }) => state === 'held' && waiting === 1);
    expect((await room.tryPass(sale, 'alice', ticket.ticket)).body.code).toBe('waiting');

    await shop.control(sale, 'resume');

    await room.untilPass(sale, ticket);
  });

  it.concurrent('holds it while units may come back, and says `sold_out` once none can', async () => {
    const sale = await room.open({ stock: 1 });
    const order = await shop.buy(sale, 'alice', { pass: (await room.enter(sale, 'alice')).pass });
    await room.untilShown(sale, ({ state }) => state === 'held');
    const bob = await room.join(sale, 'bob');
    expect((await room.tryPass(sale, 'bob', bob.ticket)).body.code).toBe('waiting');

    await shop.cancel(order);
    const { pass } = await room.untilPass(sale, bob);
    await shop.pay(await until(() => shop.buy(sale, 'bob', { pass })));

    await room.untilShown(sale, ({ state }) => state === 'sold_out');
    const carol = await room.join(sale, 'carol');
    expect((await room.tryPass(sale, 'carol', carol.ticket)).body).toMatchObject({ code: 'sold_out' });
    expect(await room.client('dave').waitForPass(sale.id)).toMatchObject({ problem: { code: 'sold_out' } });
  });

  it.concurrent('soon calls a new buyer who is behind thousands who left on `sold_out`', async () => {
    const sale = await room.open({ stock: 0 });
    await shop.sql(
      'INSERT INTO room_joins (sale_id, sale_created_at, wave, tickets) SELECT sale_id, created_at, 1, 10000 FROM sales WHERE sale_id = ?',
      [sale.id],
    );
    await room.untilShown(sale, ({ state, waiting }) => state === 'sold_out' && waiting === 10_000);
    const seen: RoomProgress[] = [];

    await bodyOf(shop.adjustStock(sale, 5));
    await room.untilShown(sale, ({ state }) => state === 'admitting');
    const waited = await room.client('alice').waitForPass(sale.id, { onProgress: (progress) => seen.push(progress) });

    expect(waited).toMatchObject({ ok: true });
    expect(seen[0]).toMatchObject({ state: 'admitting', waitSeconds: null });
    expect(seen[0]!.ahead).toBeGreaterThan(5000);
    // She looks about once a second.
    expect(seen.length).toBeLessThan(20);
  });

  it.concurrent('counts only active items inside their slot, and waits for a later slot', async () => {
    const item = { price: 1, stock: 5 };
    const inactive = { ...item, sku: 'OFF', active: false };
    const [later, none] = await Promise.all([
      room.open({ items: [inactive, { ...item, sku: 'LATER', startsAt: inSeconds(600) }] }),
      room.open({ items: [inactive, { ...item, sku: 'GONE', stock: 0 }] }),
    ]);

    expect(await room.read(later)).toMatchObject({ state: 'held' });
    expect(await room.read(none)).toMatchObject({ state: 'sold_out' });
  });

  it.concurrent('holds it while its only item is inactive, and loses nobody', async () => {
    const sale = await room.open();
    await setActive(sale, false);
    await shop.moveClockTo(inSeconds(600));
    await room.untilShown(sale, ({ state }) => state === 'held');
    const seen: RoomProgress[] = [];
    const waiting = room.client('alice').waitForPass(sale.id, { onProgress: (progress) => seen.push(progress) });
    await until(() => seen.length > 0);

    await setActive(sale, true);

    expect(seen[0]).toMatchObject({ state: 'held', waitSeconds: null });
    expect(await waiting).toMatchObject({ ok: true });
  });

  it.concurrent('holds it for five minutes for an item that was made inactive when the rest is sold', async () => {
    const items = [SKU, 'GONE'].map((sku, at) => ({ sku, price: 1, stock: at === 0 ? 5 : 0 }));
    const sale = await room.open({ items });

    await setActive(sale, false);

    expect(await room.figures(sale)).toMatchObject({ state: 'held' });
    await shop.moveClockTo(inSeconds(301));
    expect(await room.figures(sale)).toMatchObject({ state: 'sold_out' });
  });

  it.concurrent('goes on admitting to a waitlist, which needs the pass too', async () => {
    const sale = await room.open({ stock: 1, line: 'waitlist' });
    await shop.pay(await shop.buy(sale, 'alice', { pass: (await room.enter(sale, 'alice')).pass }));
    const enter = (pass?: string) => shop.buyer('bob').post(`/v1/sales/${sale.id}/entry`, { sku: SKU, pass });

    expect((await enter()).body.code).toBe('pass_required');
    expect((await enter((await room.enter(sale, 'bob')).pass)).body).toMatchObject({ state: 'waiting' });
  });
});

describe('waitForPass', () => {
  it.concurrent('waits from before the opening to a pass, and says how it goes', async () => {
    const sale = await room.open({ passSeconds: 6, opensAt: inSeconds(500), startsAt: inSeconds(600) });
    const seen: RoomProgress[] = [];
    const waiting = room.client('alice').waitForPass(sale.id, { onProgress: (progress) => seen.push(progress) });

    await until(() => seen.at(-1)?.state === 'not_open');
    await room.edit(sale, { opensAt: inSeconds(0) });
    await until(() => seen.at(-1)?.state === 'gathering');
    await bodyOf(shop.admin.patch(`/v1/admin/sales/${sale.id}`, { startsAt: inSeconds(0.5) }));

    const { data } = (await waiting) as any;
    await shop.buy(sale, 'alice', { pass: data.pass });
    expect(seen.at(-1)).toMatchObject({ state: 'admitting', ahead: 0, waitSeconds: 0 });
  });

  it.concurrent('stops when told to, and goes on with the same ticket', async () => {
    const sale = await room.open({ admitPerSecond: 0 });
    const stop = new AbortController();
    const tickets: Ticket[] = [];
    const onTicket = (ticket: Ticket) => tickets.push(ticket);
    const onProgress = () => stop.abort(new Error('left the page'));
    const first = room.client('alice').waitForPass(sale.id, { onTicket, onProgress, signal: stop.signal });
    await expect(first).rejects.toThrow('left the page');

    await room.edit(sale, { admitPerSecond: 10 });

    expect(await room.client('alice').waitForPass(sale.id, { onTicket, ticket: tickets[0] })).toMatchObject({
      ok: true,
    });
    expect(tickets).toHaveLength(1);
  });
});
