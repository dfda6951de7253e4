import {
  bodyOf,
  eventually,
  inSeconds,
  invalidFields,
  outcomeOf,
  type Reply,
  type Resource,
  saleBody,
  tally,
  times,
  until,
  untilTime,
  useShop,
} from '../support/index.js';
import { actionsOf } from '../fair/actions.js';

const shop = useShop({ instances: 2 });
const { edit, ban, tryEnter } = actionsOf(shop);

const GOLD = { claim: 'tier', values: ['gold', '7', 'true'] };
const FAN = { code: 'FANCLUB27' };

const putItem = (sale: Resource, sku: string, fields: object) =>
  shop.admin.put(`/v1/admin/sales/${sale.id}/items/${sku}`, fields);
const create = (fields: Record<string, unknown>) => shop.admin.post('/v1/admin/sales', saleBody(fields));

describe('access rules', () => {
  it.concurrent.each<[object, number | string]>([
    [{ claims: { tier: 'gold' } }, 201],
    [{ claims: { tier: ['blue', 'gold'] } }, 201],
    [{ claims: { tier: 7 } }, 201],
    [{ claims: { tier: true } }, 201],
    [{ code: '  fanClub27 ' }, 201],
    [{ code: 'FANCLUB２７' }, 201],
    [{ code: 'FANCLUB27\u200b' }, 201],
    [{ claims: { tier: 'Gold' } }, 'not_eligible'],
    [{ claims: { tier: [['gold']] } }, 'not_eligible'],
    [{ claims: { level: 'gold' } }, 'not_eligible'],
    [{ code: 'FANCLUB2' }, 'not_eligible'],
    [{ code: '' }, 'not_eligible'],
    [{}, 'not_eligible'],
  ])('answer %j with %s, with a key or without', async (shown, outcome) => {
    const sale = await shop.openSale({ access: [GOLD, FAN] });

    const replies = [await shop.tryBuy(sale, 'a', { ...shown }), await shop.tryBuy(sale, 'b', { ...shown, key: 'k' })];

    expect(replies.map(outcomeOf)).toEqual([outcome, outcome]);
  });

  it.concurrent('let a buyer in from the earliest time among the rules that match', async () => {
    const [forFans, forAll] = [inSeconds(300), inSeconds(600)];
    const sale = await shop.openSale({ access: [{ startsAt: forAll }, { ...FAN, startsAt: forFans }] });

    expect((await shop.tryBuy(sale, 'guest')).body).toMatchObject({ code: 'not_started', startsAt: forAll });
    expect((await shop.tryBuy(sale, 'fan', FAN)).body).toMatchObject({ code: 'not_started', startsAt: forFans });
    await shop.moveClockTo(forFans, { plusSeconds: -0.5 });
    const won = await until(async () => {
      const { status, body } = await shop.tryBuy(sale, 'fan', { ...FAN, key: 'k' });
      if (status !== 201) expect(body).toMatchObject({ code: 'not_started', startsAt: forFans });
      return status === 201 && body;
    });

    expect(won.createdAt >= forFans).toBe(true);
  });

  it.concurrent("answer a winner's retry on any instance, whatever it shows and whatever has changed", async () => {
    const sale = await shop.openSale({ stock: 100, access: [FAN] });

    await times(20, async (n) => {
      const order = await shop.buy(sale, `fan-${n}`, { ...FAN, key: 'k', on: shop.instance(n) });
      expect(await shop.buy(sale, `fan-${n}`, { key: 'k', expectedAmount: 1, on: shop.instance(n + 1) })).toEqual(
        order,
      );
    });
  });

  it.concurrent("come after a ban, do not bind the shop's server, and survive a rebuild", async () => {
    const sale = await shop.openSale({ access: [FAN] });
    await ban('outcast');
    await shop.rebuild(sale);

    const byShop = await shop.admin.post(`/v1/admin/sales/${sale.id}/orders`, {
      sku: sale.items[0].sku,
      buyerId: 'vip',
    });

    expect([byShop, await shop.tryBuy(sale, 'outcast'), await shop.tryBuy(sale)].map(outcomeOf)).toEqual([
      201,
      'banned',
      'not_eligible',
    ]);
    await edit(sale, { access: [] });
    expect(outcomeOf(await shop.tryBuy(sale, undefined, { on: shop.instance(1) }))).toBe(201);
    await shop.expectBalanced(sale);
  });

  it.concurrent('show buyers only their kind and time, and keep codes out of the logs', async () => {
    const later = inSeconds(60);
    const sale = await shop.openSale({ access: [GOLD, { code: 'SECRET-42', startsAt: later }, {}] });
    await shop.buy(sale, 'fan', { code: 'SECRET-42' });
    await edit(sale, { title: 'Again', access: sale.access });

    const shown = await bodyOf(shop.anonymous.get(`/v1/sales/${sale.id}`));

    expect(shown.access).toEqual([
      { kind: 'claim', startsAt: sale.startsAt },
      { kind: 'code', startsAt: later },
      { kind: 'everyone', startsAt: sale.startsAt },
    ]);
    expect((await shop.readSale(sale)).access[1]).toEqual({ kind: 'code', code: 'SECRET-42', startsAt: later });
    const seen = [
      await shop.anonymous.list('/v1/sales'),
      await shop.admin.list('/v1/admin/activity'),
      shop.instances.map(({ logs }) => logs),
    ];
    expect(JSON.stringify(seen)).not.toMatch(/secret-42/i);
  });

  it.concurrent("let into a draw only those who could buy at the sale's start", async () => {
    const [startsAt, later] = [inSeconds(600), inSeconds(900)];
    const sale = await shop.openSale({ line: 'draw', startsAt, access: [FAN, { code: 'LATECOMER', startsAt: later }] });

    expect(outcomeOf(await tryEnter(sale, 'fan', FAN))).toBe(201);
    expect(outcomeOf(await tryEnter(sale, 'guest'))).toBe('not_eligible');
    expect((await tryEnter(sale, 'late', { code: 'LATECOMER' })).body).toMatchObject({
      code: 'not_started',
      startsAt: later,
    });
  });

  it.concurrent.each<[object, string]>([
    [{ ...GOLD, ...FAN }, 'access[0].code'],
    [{ claim: 'tier' }, 'access[0].values'],
    [{ values: ['gold'] }, 'access[0].claim'],
    [{ code: ' short ' }, 'access[0].code'],
    [{ code: 'short\u200b' }, 'access[0].code'],
    [{ kind: 'code', code: null }, 'access[0].code'],
    [{ kind: 'code' }, 'access[0].code'],
    [{ kind: 'claim' }, 'access[0].claim'],
    [{ startsAt: '2020-01-01T00:00:00Z' }, 'access[0].startsAt'],
    [{ startsAt: '2090-01-01T00:00:00Z' }, 'access[0].startsAt'],
  ])('refuse %j, naming %s', async (rule, field) => {
    expect(await invalidFields(create({ access: [rule] }))).toEqual([field]);
  });
});

describe('an access code', () => {
  const tryTicket = (sale: Resource, buyerId: string, body: object) =>
    shop.buyer(buyerId).post(`/v1/sales/${sale.id}/room/tickets`, body);
  const ROUTES: [
    name: string,
    fields: object,
    send: (sale: Resource, buyerId: string, body: object) => Promise<Reply>,
  ][] = [
    ['an order', {}, (sale, buyerId, body) => shop.tryBuy(sale, buyerId, { ...body, key: 'k' })],
    [
      'a cart',
      { carts: true },
      (sale, buyerId, body) =>
        shop.buyer(buyerId).post(`/v1/sales/${sale.id}/carts`, { items: [{ sku: sale.items[0].sku }], ...body }),
    ],
    ['an entry', { line: 'waitlist', stock: 0 }, (sale, buyerId, body) => tryEnter(sale, buyerId, { ...body })],
    ['a ticket', { room: { admitPerSecond: 1 } }, tryTicket],
  ];

  it.concurrent.each(ROUTES)('can be guessed only ten times a minute for %s', async (name, fields, send) => {
    const sale = await shop.openSale({ ...fields, access: [{ code: 'Großartig27' }] });
    const guesser = `guesser of ${name}`;

    const guesses = await times(30, (n) => send(sale, guesser, { code: `GUESS-${n}` }));
    const right = await send(sale, guesser, { code: 'Großartig27' });

    expect(tally(guesses)).toEqual({ not_eligible: 10, rate_limited: 20 });
    expect(right.status).toBe(429);
    expect(Number(right.headers['retry-after'])).toBeGreaterThan(1);
    expect(outcomeOf(await send(sale, guesser, {}))).toBe('not_eligible');
    expect(outcomeOf(await send(sale, 'fan', { code: 'GROSSARTIG27' }))).toBe(201);
  });

  it.concurrent('counts once if it is wrong in the same way, and not where no code is asked for', async () => {
    const [sale, members, hidden] = await Promise.all([
      shop.openSale({ access: [FAN] }),
      shop.openSale({ access: [GOLD] }),
      shop.openSale({ access: [FAN], visibility: 'hidden' }),
    ]);

    const replies = [
      ...(await times(12, (n) => shop.tryBuy(sale, 'clumsy', { code: `FANCLUB26${' '.repeat(n)}` }))),
      ...(await times(12, (n) => shop.tryBuy(members, 'clumsy', { code: `GUESS-${n}` }))),
      ...(await times(12, (n) => shop.tryBuy(hidden, 'clumsy', { code: `GUESS-${n}` }))),
      await shop.tryBuy(sale, 'clumsy', FAN),
    ];

    expect(tally(replies)).toEqual({ not_eligible: 24, not_found: 12, 201: 1 });
  });

  it.concurrent('counts also if another rule lets the buyer in later, across sales', async () => {
    const access = [FAN, { startsAt: inSeconds(600) }];
    const sales = await times(2, () => shop.openSale({ access }));

    const guesses = await times(12, (n) => shop.tryBuy(sales[n % 2]!, 'impatient', { code: `GUESS-${n}` }));

    expect(tally(guesses)).toEqual({ not_started: 10, rate_limited: 2 });
  });

  it.concurrent('that was stored with no visible character matches itself, and no other blank', async () => {
    const code = '\u200b'.repeat(6);
    const sale = await shop.openSale({ access: [FAN] });
    await shop.sql('UPDATE sales SET access = ? WHERE sale_id = ?', [JSON.stringify([{ code }]), sale.id]);
    await shop.rebuild(sale);
    await until(() => edit(sale, { title: 'Stored' }));

    const replies = await Promise.all([code, ' ', '\u200d'].map((code) => shop.tryBuy(sale, undefined, { code })));

    expect(replies.map(outcomeOf)).toEqual([201, 'not_eligible', 'not_eligible']);
  });

  it.concurrent.each([
    ['viewer', null],
    ['shop', null],
    ['operator', 'BACKSTAGE-9'],
  ])('reads for the role %s as %s, and is in nothing else that the role reads', async (role, code) => {
    const sale = await shop.openSale({ access: [{ code: 'BACKSTAGE-9' }] });
    const staff = shop.withToken((await bodyOf(shop.admin.post('/v1/admin/keys', { name: role, role }))).token);
    const path = `/v1/admin/sales/${sale.id}`;
    await bodyOf(shop.pay(await shop.buy(sale, 'fan', { code: 'BACKSTAGE-9' })));
    await bodyOf(shop.admin.post(`${path}/orders`, { sku: sale.items[0].sku, buyerId: 'vip', code: 'BACKSTAGE-9' }));

    const listed = (await staff.list('/v1/admin/sales')).find(({ id }) => id === sale.id);
    const others = await Promise.all(
      ['/v1/admin/events', '/v1/admin/activity', `${path}/orders.csv`, `${path}/audit`].map((url) => staff.get(url)),
    );

    for (const { access } of [await bodyOf(staff.get(path)), listed])
      expect(access).toEqual([{ kind: 'code', code, startsAt: null }]);
    expect(tally(others)).toEqual({ 200: 4 });
    expect(others.map(({ bytes }) => bytes.toString()).join()).not.toMatch(/backstage/i);
  });
});

describe('time slots', () => {
  it.concurrent('show an item all along, and sell it only inside its slot', async () => {
    const sale = await shop.openSale({ limitPerBuyer: null, stock: 100_000 });
    const [startsAt, endsAt] = [inSeconds(300), inSeconds(600)];
    const { items } = await bodyOf(putItem(sale, sale.items[0].sku, { startsAt, endsAt }));
    const outcomes: (string | number)[] = [];
    const orders = [];

    for (let n = 0; outcomes.at(-1) !== 'ended'; n++) {
      const askedAt = shop.inSeconds(sale, 0);
      const reply = await shop.tryBuy(sale, `buyer-${n}`, { on: shop.instance(n), key: n % 3 ? 'k' : undefined });
      if (outcomeOf(reply) !== outcomes.at(-1)) outcomes.push(outcomeOf(reply));
      if (reply.status === 201) orders.push(reply.body);
      // No lease outlives the edge.
      if (reply.body.code === 'not_started')
        expect([reply.body.startsAt, askedAt < startsAt]).toEqual([startsAt, true]);
      // The clock itself runs over each edge, while the requests go on.
      if (n === 0) await shop.moveClockTo(startsAt, { plusSeconds: -0.5 });
      if (orders.length === 6) await shop.moveClockTo(endsAt, { plusSeconds: -0.5 });
    }

    expect(items).toMatchObject([{ startsAt, endsAt, status: 'scheduled' }]);
    expect(outcomes).toEqual(['not_started', 201, 'ended']);
    expect(orders.filter(({ createdAt }) => createdAt < startsAt || createdAt >= endsAt)).toEqual([]);
    expect(await shop.readSale(sale)).toMatchObject({ status: 'live', items: [{ status: 'ended' }] });
    expect(
      await shop.buy(sale, orders.find(({ buyerId }) => buyerId.slice(6) % 3).buyerId, { key: 'k' }),
    ).toMatchObject({ version: 1 });
  });

  it.concurrent("bind the shop's server too", async () => {
    const startsAt = inSeconds(600);
    const sale = await shop.openSale({ items: [{ sku: 'A', price: 1, stock: 1, startsAt }] });
    await shop.rebuild(sale);

    const reply = await shop.admin.post(
      `/v1/admin/sales/${sale.id}/orders`,
      { sku: 'A', buyerId: 'vip' },
      { key: 'k' },
    );

    expect(reply.body).toMatchObject({ code: 'not_started', startsAt });
  });

  it.concurrent('must lie inside the sale, also after an edit', async () => {
    const item = { sku: 'A', price: 1, stock: 1 };
    const sale = await shop.openSale({
      startsAt: inSeconds(100),
      items: [{ ...item, startsAt: inSeconds(200), endsAt: inSeconds(300) }],
    });
    const patch = (fields: object) => invalidFields(shop.admin.patch(`/v1/admin/sales/${sale.id}`, fields));

    expect(await invalidFields(create({ items: [{ ...item, startsAt: inSeconds(-600) }] }))).toEqual([
      'items[0].startsAt',
    ]);
    expect(await invalidFields(create({ items: [{ ...item, endsAt: inSeconds(7200) }] }))).toEqual(['items[0].endsAt']);
    expect(await invalidFields(putItem(sale, 'A', { endsAt: inSeconds(150) }))).toEqual(['endsAt']);
    expect(await patch({ endsAt: inSeconds(250) })).toEqual(['endsAt']);
    expect(await patch({ startsAt: inSeconds(250) })).toEqual(['startsAt']);
  });
});

describe('losing while others can still win', () => {
  it.each([
    ['not_eligible', { access: [FAN] }],
    ['not_started', { access: [FAN, { startsAt: inSeconds(3000) }] }],
    ['not_started', { items: [{ sku: 'A', price: 1, stock: 9, startsAt: inSeconds(3000) }] }],
    ['ended', { startsAt: inSeconds(-60), items: [{ sku: 'A', price: 1, stock: 9, endsAt: inSeconds(-10) }] }],
  ])('with %s costs no Redis call of its own, also with a key', async (code, fields) => {
    // A lease that runs out on its way sends all who waited for it to Redis, so a round with such a stall is repeated.
    await eventually(async () => {
      const sale = await shop.openSale(fields);
      await untilTime(inSeconds(0.25));

      const replies: Reply[] = [];
      const seen = await shop.redisCommandsDuring(async () => {
        for (let first = 0; first < 300; first += 30)
          replies.push(...(await times(30, (n) => shop.tryBuy(sale, `loser-${first + n}`, { key: 'k' }))));
      });

      expect(tally(replies)).toEqual({ [code]: 300 });
      const scripts = seen.filter((command) => /^eval/i.test(command) && command.includes(sale.id));
      expect(scripts.length).toBeGreaterThan(0);
      expect(scripts.length).toBeLessThan(100);
      expect(new Set(scripts.join().match(/loser-\d+/g)).size).toBeLessThan(100);
    }, 60_000);
  });
});
