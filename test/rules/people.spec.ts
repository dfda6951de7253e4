import {
  bodyOf,
  eventually,
  inSeconds,
  invalidFields,
  outcomeOf,
  type Reply,
  type Resource,
  saleBody,
  SKU,
  tally,
  times,
  unique,
  until,
  useSharedShop,
} from '../support/index.js';

const shop = useSharedShop();

const PHONE = '+49 170 5550123';
const INVITED = { access: [{ invited: true }] };

const pathOf = (sale: Resource) => `/v1/admin/sales/${sale.id}/invitations`;
const invite = (sale: Resource, body: object, key?: string) => shop.admin.post(pathOf(sale), body, { key });
const importFile = (sale: Resource, file: string) => shop.admin.post(`${pathOf(sale)}/import`, file);
const invitationsOf = (sale: Resource) => shop.admin.list(pathOf(sale));
const edit = (sale: Resource, fields: object) => shop.admin.patch(`/v1/admin/sales/${sale.id}`, fields);
const buyWith = (sale: Resource, claims: object, buyerId?: string) => shop.tryBuy(sale, buyerId, { claims });
const causeOf = (reply: Reply) => reply.body.limit ?? reply.body.reason ?? outcomeOf(reply);
const enter = (sale: Resource, buyerId: string, { claims, on, code }: Record<string, any>) =>
  shop.buyer(buyerId, claims).post(`/v1/sales/${sale.id}/entry`, { sku: SKU, code }, { on });

describe('one for each person', () => {
  it.concurrent('gives fifty accounts with one phone one order, on two instances and after a rebuild', async () => {
    const sale = await shop.openSale({ onePer: ['phone'] });
    const race = () =>
      times(50, (n) => shop.tryBuy(sale, undefined, { claims: { phone: PHONE }, on: shop.instance(n) }));

    const replies = await race();

    expect(tally(replies)).toEqual({ 201: 1, limit_reached: 49 });
    expect(replies.find(({ status }) => status === 409)!.body).toMatchObject({ limit: 'person', orderIds: [] });
    const order = replies.find(({ status }) => status === 201)!.body;
    await bodyOf(shop.cancel(order));
    await shop.rebuild(sale);
    expect(tally(await race())).toEqual({ limit_reached: 50 });
    expect(outcomeOf(await buyWith(sale, { phone: PHONE }, order.buyerId))).toBe(201);
    await shop.expectBalanced(sale);
  });

  it.concurrent('gives them one entry, which becomes one order', async () => {
    const sale = await shop.openSale({ onePer: ['phone'], line: 'draw', startsAt: inSeconds(600) });
    const race = () =>
      times(50, (n) => enter(sale, unique('buyer'), { claims: { phone: PHONE }, on: shop.instance(n) }));

    expect(tally(await race())).toEqual({ 201: 1, limit_reached: 49 });
    await shop.rebuild(sale);
    expect(tally(await race())).toEqual({ limit_reached: 50 });
    expect(await invalidFields(edit(sale, { onePer: [] }))).toEqual(['onePer']);

    await shop.moveClockTo(sale.startsAt, { sale });
    await eventually(async () => expect(await shop.stock(sale)).toMatchObject({ reserved: 1 }));
    await eventually(async () => expect(causeOf(await buyWith(sale, { phone: PHONE }))).toBe('person'));
    await shop.expectBalanced(sale);
  });

  it.concurrent('compares values as codes, each within its claim, and takes none from a refused buyer', async () => {
    const sale = await shop.openSale({ onePer: ['mail', 'card'], stock: 20 });
    await bodyOf(buyWith(sale, { mail: 'anna@example.com', card: [41, 'b'] }));
    const cases: [object, string | number][] = [
      [{ mail: ' ＡNNA@example.com', card: [] }, 'person'],
      [{ mail: 'ben@example.com', card: ['new', '41'] }, 'person'],
      [{ mail: 'ben@example.com', card: 'new' }, 201],
      [{ mail: 'b', card: [] }, 201],
      [{ mail: 'carl@example.com' }, 'not_eligible'],
      [{ mail: ' ', card: [] }, 'not_eligible'],
      [{ mail: true, card: [] }, 'not_eligible'],
      [{ mail: 'carl@example.com', card: [...'abcdefghijk'] }, 'not_eligible'],
    ];

    for (const [claims, cause] of cases)
      expect([claims, causeOf(await buyWith(sale, claims))]).toEqual([claims, cause]);

    expect((await buyWith(sale, { mail: {}, card: [] })).body.detail).toContain('`mail`');
  });

  it.concurrent('lets a buyer own fifty values', async () => {
    const sale = await shop.openSale({ onePer: ['card'], limitPerBuyer: null });
    const buyerId = unique('buyer');
    const cards = (from: number) => ({ card: Array.from({ length: 10 }, (_, n) => from + n) });

    expect(tally(await times(5, (n) => buyWith(sale, cards(10 * n), buyerId)))).toEqual({ 201: 5 });

    expect(causeOf(await buyWith(sale, { card: 50 }, buyerId))).toBe('person');
    expect(causeOf(await buyWith(sale, cards(0), buyerId))).toBe(201);
    await shop.expectBalanced(sale);
  });

  it.concurrent("checks the shop's purchases and carts only if they carry claims", async () => {
    const sale = await shop.openSale({ onePer: ['phone'], carts: true });
    const send = (route: string, body: object) =>
      shop.admin.post(`/v1/admin/sales/${sale.id}/${route}`, { buyerId: unique('buyer'), ...body });
    const [claims, items] = [{ phone: PHONE }, [{ sku: SKU }]];

    expect(causeOf(await send('carts', { items, claims }))).toBe(201);

    expect(causeOf(await send('carts', { items, claims }))).toBe('person');
    expect(causeOf(await send('orders', { sku: SKU, claims }))).toBe('person');
    expect(causeOf(await buyWith(sale, claims))).toBe('person');
    expect(causeOf(await send('orders', { sku: SKU }))).toBe(201);
    expect(await invalidFields(send('orders', { sku: SKU, claims: { phone: { mobile: PHONE } } }))).toEqual(['claims']);
  });

  it.concurrent('takes a list of five names, which is fixed from the first order', async () => {
    for (const onePer of ['phone', [1], ['a', 'a'], [...'abcdef']])
      expect(await invalidFields(shop.admin.post('/v1/admin/sales', saleBody({ onePer })))).toEqual(['onePer']);
    const sale = await shop.openSale();
    expect(await bodyOf(edit(sale, { onePer: ['phone'] }))).toMatchObject({ onePer: ['phone'] });

    await bodyOf(buyWith(sale, { phone: PHONE }));

    expect(await invalidFields(edit(sale, { onePer: ['card'] }))).toEqual(['onePer']);
    await bodyOf(edit(sale, { onePer: ['phone'], title: 'Renamed' }));
    expect(causeOf(await buyWith(sale, { phone: PHONE }))).toBe('person');
  });

  it.concurrent('stores digests alone, under a key that no other sale has and that goes at the close', async () => {
    const fields = { onePer: ['phone'], price: 0, latePaymentSeconds: 0 };
    const sales = [await shop.openSale(fields), await shop.openSale(fields)];
    const stored = (column: string, table: string) =>
      shop.sql(`SELECT DISTINCT ${column} AS value FROM ${table} WHERE sale_id IN (?)`, [sales.map(({ id }) => id)]);
    for (const sale of sales) {
      await bodyOf(buyWith(sale, { phone: PHONE }));
      await shop.untilPersisted(sale);
    }
    const digest = { value: expect.stringMatching(/^[\w-]{16}$/) };
    expect(await stored('digests', 'people')).toEqual([digest, digest]);

    for (const sale of sales) await shop.control(sale, 'end');
    for (const sale of sales) await shop.untilSaleIs(sale, 'closed');

    expect(await stored('person_key', 'sales')).toEqual([{ value: null }]);
  });

  it.concurrent('is checked by the audit', async () => {
    const sale = await shop.openSale({ onePer: ['phone'] });
    await bodyOf(buyWith(sale, { phone: PHONE }));
    const key = (await shop.keys(sale)).find((name) => name.endsWith(':owners'))!;

    await shop.redis.hset(key, (await shop.redis.hkeys(key))[0]!, 'somebody-else');

    const { findings } = await shop.audit(sale);
    expect(findings.map(({ code }: any) => code)).toEqual(['person_mismatch', 'owner_mismatch']);
    await shop.rebuild(sale);
    await shop.expectBalanced(sale);
  });
});

describe('invitations', () => {
  it.concurrent('give two buyers with one code one order, on two instances and after a rebuild', async () => {
    const sale = await shop.openSale({ ...INVITED, latePaymentSeconds: 0, price: 0 });
    expect(await invite(sale, { codes: ['Großartig-27', 'UNUSED-27'] })).toMatchObject({
      status: 201,
      body: { added: 2 },
    });
    const race = () => times(2, (n) => shop.tryBuy(sale, undefined, { code: 'grossartig-27 ', on: shop.instance(n) }));

    const replies = await race();

    expect(new Set(replies.map(causeOf))).toEqual(new Set([201, 'code_used']));
    await shop.rebuild(sale);
    expect((await race()).map(causeOf)).toEqual(['code_used', 'code_used']);
    await shop.expectBalanced(sale);
    await shop.control(sale, 'end');
    await shop.untilSaleIs(sale, 'closed');
    expect(await invitationsOf(sale)).toMatchObject([
      { code: 'Großartig-27', buyerId: null, usedBy: replies.find(({ status }) => status === 201)!.body.buyerId },
      { code: 'UNUSED-27', buyerId: null, usedBy: null },
    ]);
  });

  it.concurrent('give one entry for a code, and a buyer one code', async () => {
    const sale = await shop.openSale({ ...INVITED, line: 'draw', startsAt: inSeconds(600) });
    await bodyOf(invite(sale, { codes: ['FIRST-CODE', 'SECOND-CODE'] }));

    const replies = await times(2, (n) => enter(sale, unique('buyer'), { code: 'FIRST-CODE', on: shop.instance(n) }));

    expect(new Set(replies.map(causeOf))).toEqual(new Set([201, 'code_used']));
    const { buyerId } = replies.find(({ status }) => status === 201)!.body;
    await bodyOf(shop.buyer(buyerId).delete(`/v1/sales/${sale.id}/entry`));
    expect(causeOf(await enter(sale, buyerId, { code: 'SECOND-CODE' }))).toBe('person');
    expect(causeOf(await enter(sale, buyerId, { code: 'FIRST-CODE' }))).toBe(201);
  });

  it.concurrent('hold on every instance once they are added or deleted', async () => {
    const sale = await shop.openSale({ ...INVITED, limitPerBuyer: null });
    const buyerId = unique('buyer');
    const buyOnBoth = async () => tally(await times(2, (n) => shop.tryBuy(sale, buyerId, { on: shop.instance(n) })));
    expect((await bodyOf(shop.anonymous.get(`/v1/sales/${sale.id}`))).access).toEqual([
      { kind: 'invited', startsAt: sale.startsAt },
    ]);
    expect(await buyOnBoth()).toEqual({ not_eligible: 2 });

    await bodyOf(invite(sale, { buyerIds: [buyerId, 'absent'] }));
    expect(await buyOnBoth()).toEqual({ 201: 2 });

    const listed = await invitationsOf(sale);
    expect(listed).toMatchObject([
      { code: null, buyerId, usedBy: buyerId },
      { code: null, buyerId: 'absent', usedBy: null },
    ]);
    await bodyOf(shop.admin.delete(`${pathOf(sale)}/${listed[0].id}`));
    expect(await buyOnBoth()).toEqual({ not_eligible: 2 });
  });

  it.concurrent("count somebody else's code as a wrong one, unless the buyer needs none", async () => {
    const sale = await shop.openSale({ access: [{ invited: true }, { claim: 'tier', values: ['gold'] }] });
    const code = 'PERSONAL-1';
    await bodyOf(invite(sale, { codes: [code] }));
    await shop.buy(sale, undefined, { code });
    const guesser = unique('buyer');

    expect(causeOf(await shop.tryBuy(sale, undefined, { code, claims: { tier: 'gold' } }))).toBe(201);

    expect(causeOf(await shop.tryBuy(sale, guesser, { code }))).toBe('code_used');
    expect(tally(await times(9, (n) => shop.tryBuy(sale, guesser, { code: `GUESSED-${n}` })))).toEqual({
      not_eligible: 9,
    });
    expect((await shop.tryBuy(sale, guesser, { code })).body.detail).toContain('wrong codes');
  });

  it.concurrent('are generated once for a key, exported, and named in no log or event', async () => {
    const sale = await shop.openSale(INVITED);
    expect(await invalidFields(invite(sale, { generate: 3 }))).toEqual(['Idempotency-Key']);
    await bodyOf(invite(sale, { codes: ['CHOSEN-BY-HAND'] }));

    const replies = [await invite(sale, { generate: 3 }, 'key'), await invite(sale, { generate: 3 }, 'key')];

    expect(replies.map(({ body }) => body)).toEqual([{ added: 3 }, { added: 3 }]);
    expect(outcomeOf(await invite(sale, { generate: 4 }, 'key'))).toBe('idempotency_conflict');
    const codes = (await invitationsOf(sale)).map(({ code }) => code);
    expect(codes.slice(1)).toEqual(Array(3).fill(expect.stringMatching(/^[^01258BGILOSUVZ]{14}$/)));
    const order = await shop.buy(sale, undefined, { code: codes[1] });
    await shop.untilPersisted(sale);
    const file = await bodyOf(shop.admin.get(`${pathOf(sale)}.csv`));
    expect(file).toContain('id,code,buyerId,usedBy\r\n');
    expect(file).toContain(`,${codes[1]},,${order.buyerId}\r\n`);
    expect(await bodyOf(importFile(sale, file))).toEqual({ added: 0 });
    const activity = await until(async () => {
      const rows = await shop.sql("SELECT * FROM admin_activity WHERE sale_id = ? AND action = 'addInvitations'", [
        sale.id,
      ]);
      return rows.length === 2 && rows;
    });
    const told = JSON.stringify([activity, await shop.admin.list(`/v1/admin/events?saleId=${sale.id}`)]);
    expect(codes.filter((code) => told.includes(code))).toEqual([]);
  });

  it.concurrent('are read from a file as people save it', async () => {
    const sale = await shop.openSale(INVITED);
    const file = '\uFEFFPresale\r\n\r\nName;Code;Buyer ID\r\nAnna; ="00123456" ;\r\nBen;;0042\r\nNobody;;\r\n';

    expect(await bodyOf(importFile(sale, file))).toEqual({ added: 2 });

    expect(await invitationsOf(sale)).toMatchObject([{ code: '00123456' }, { buyerId: '0042' }]);
  });

  it.concurrent('are refused whole, with the place of each fault', async () => {
    const sale = await shop.openSale(INVITED);
    const cases: [object | string, string[]][] = [
      [{ codes: ['GOOD-CODE', 'SHORT', 'good-code', 12345678] }, ['codes[1]', 'codes[2]', 'codes[3]']],
      [{ buyerIds: ['anna', ''] }, ['buyerIds[1]']],
      [{ codes: ['GOOD-CODE'], buyerIds: ['anna'] }, ['body']],
      [{}, ['body']],
      [{ generate: 200_001 }, ['generate']],
      [
        'code\nGOOD-CODE\n1.23457E+11\ngood-code\nPARTED,BY-COMMA\n',
        ['row 3, column code', 'row 4, column code', 'row 5'],
      ],
      ['code,buyer id\nGOOD-CODE,anna\n', ['row 2']],
      ['name,code\n"Anna,FIRST-CODE\nBen",SECOND-CODE\n', ['row 2']],
      ['GOOD-CODE\nOTHER-CODE\n', ['body']],
    ];

    for (const [body, fields] of cases)
      expect(await invalidFields(typeof body === 'string' ? importFile(sale, body) : invite(sale, body))).toEqual(
        fields,
      );

    expect(await invitationsOf(sale)).toEqual([]);
    expect(await invalidFields(edit(sale, { access: [{ invited: true, code: 'SHARED' }] }))).toEqual([
      'access[0].invited',
    ]);
    expect(await invalidFields(edit(sale, { access: [{ kind: 'invited' }] }))).toEqual(['access[0].invited']);
  });

  it.concurrent('are unused in a rehearsal, whose crowd gets in', async () => {
    const sale = await shop.openSale({ ...INVITED, onePer: ['phone'] });
    const shown = { code: 'PERSONAL-1', claims: { phone: PHONE } };
    await bodyOf(invite(sale, { codes: [shown.code] }));
    await shop.buy(sale, undefined, shown);

    const copy = await bodyOf(shop.admin.post(`/v1/admin/sales/${sale.id}/rehearsals`));

    await until(() => shop.buy(copy, undefined, shown));
    await bodyOf(shop.admin.post(`/v1/admin/sales/${copy.id}/crowd`, { buyers: 3, seconds: 1 }));
    await eventually(async () => expect(await shop.admin.list(`/v1/admin/orders?saleId=${copy.id}`)).toHaveLength(4));
  });

  it.concurrent('do not pass to a new sale with the id of a deleted one', async () => {
    const sale = await shop.openSale(INVITED);
    await bodyOf(invite(sale, { codes: ['PERSONAL-1'] }));
    await bodyOf(shop.admin.delete(`/v1/admin/sales/${sale.id}`));

    await shop.openSale({ ...INVITED, id: sale.id });

    expect(await invitationsOf(sale)).toEqual([]);
    await eventually(async () =>
      expect(outcomeOf(await shop.tryBuy(sale, undefined, { code: 'PERSONAL-1' }))).toBe('not_eligible'),
    );
  });
});
