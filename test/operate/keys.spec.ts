import { createHash } from 'node:crypto';
import {
  bodyOf,
  eventually,
  invalidFields,
  outcomeOf,
  saleBody,
  SKU,
  tally,
  times,
  until,
  useShop,
} from '../support/index.js';

const shop = useShop({ instances: 2 });

const newKey = (role: string, name = `a ${role}`) => bodyOf(shop.admin.post('/v1/admin/keys', { name, role }));
const activity = (query: string) => shop.admin.list(`/v1/admin/activity?${query}`);

describe('admin keys', () => {
  it.concurrent('shows a token once, and keeps only its hash', async () => {
    const { token, ...key } = await newKey('viewer', "李's 🔑");

    expect(await shop.admin.list('/v1/admin/keys?limit=1')).toContainEqual(key);
    const [row] = await shop.sql('SELECT * FROM admin_keys WHERE id = ?', [BigInt(key.id)]);
    expect(row.token_digest).toBe(createHash('sha256').update(token).digest('hex'));
    const everything = [row, await shop.sql('SELECT * FROM admin_activity'), shop.instance(0).logs];
    expect(JSON.stringify(everything)).not.toContain(token.slice(4));
    expect(await bodyOf(shop.withToken(token).get('/v1/admin/me'))).toEqual({ name: "李's 🔑", role: 'viewer' });
    expect(await bodyOf(shop.admin.get('/v1/admin/me'))).toEqual({ name: 'ADMIN_TOKEN', role: 'owner' });
  });

  it.concurrent('makes one key of requests with one retry key, and stores neither token nor retry key', async () => {
    const create = (role: string, n: number) =>
      shop.admin.post('/v1/admin/keys', { name: 'till 7', role }, { key: 'a retry key', on: shop.instance(n) });

    const replies = await times(4, (n) => create('shop', n));

    const { body } = replies[0]!;
    for (const reply of replies) expect(reply).toMatchObject({ status: 201, body });
    expect(replies.filter(({ headers }) => headers['idempotent-replayed'])).toHaveLength(3);
    expect(await bodyOf(shop.withToken(body.token).get('/v1/admin/me'))).toEqual({ name: 'till 7', role: 'shop' });
    expect(outcomeOf(await create('operator', 0))).toBe('idempotency_conflict');
    const rows = await shop.sql("SELECT * FROM admin_keys WHERE name = 'till 7'");
    expect(rows).toHaveLength(1);
    for (const secret of [body.token.slice(4), 'a retry key']) expect(JSON.stringify(rows)).not.toContain(secret);
  });

  it.concurrent('holds on another instance from the reply that makes it to the reply that revokes it', async () => {
    const on = shop.instance(1);
    const ask = async (token: string) => outcomeOf(await shop.withToken(token).get('/v1/admin/me', { on }));
    // Guesses keep that instance's copy of the keys as fresh as it can be, and so trusted for longest.
    let isDone = false;
    const guessing = (async () => {
      while (!isDone) expect(await ask('fsk_guess')).toBe('unauthorized');
    })();

    for (let round = 0; round < 2; round++) {
      const { id, token } = await newKey('operator');
      expect(await ask(token)).toBe(200);
      expect(outcomeOf(await shop.admin.delete(`/v1/admin/keys/${id}`))).toBe(204);
      expect(await ask(token)).toBe('unauthorized');
      expect(outcomeOf(await shop.admin.delete(`/v1/admin/keys/${id}`))).toBe('not_found');
    }
    isDone = true;
    await guessing;
  });

  it.concurrent('makes no key with the rights of ADMIN_TOKEN, and none without a name', async () => {
    expect(await invalidFields(shop.admin.post('/v1/admin/keys', { role: 'owner' }))).toEqual(['name', 'role']);
  });
});

describe('the activity log', () => {
  it.concurrent('says who changed what, and leaves out reads, refusals and repeats', async () => {
    const key = await newKey('operator', 'Mei');
    const mei = shop.withToken(key.token);
    const sale = await bodyOf(mei.post('/v1/admin/sales', saleBody({ metadata: { note: 'for our eyes' } })));
    const path = `/v1/admin/sales/${sale.id}`;
    const adjustment = { sku: SKU, delta: 5, reason: '补货 "A"' };

    await bodyOf(mei.get(path));
    await invalidFields(mei.patch(path, { title: '' }));
    for (let n = 0; n < 2; n++) await bodyOf(mei.post(`${path}/stock-adjustments`, adjustment, { key: 'once' }));
    await bodyOf(shop.admin.post(`${path}/pause`, undefined, { on: shop.instance(1) }));

    // A reply waits only a second for its entry, and a list waits only for its own instance's entries.
    await until(async () => (await activity(`saleId=${sale.id}&action=pauseSale`)).length > 0);
    const entries = await activity(`saleId=${sale.id}&limit=2`);
    expect(entries).toMatchObject([
      { action: 'pauseSale', name: 'ADMIN_TOKEN', role: 'owner', keyId: null, method: 'POST', path: `${path}/pause` },
      { action: 'adjustStock', name: 'Mei', keyId: key.id, status: 201, details: adjustment },
      { action: 'createSale', resourceId: sale.id, details: { title: sale.title, items: { count: 1 } } },
    ]);
    expect(entries[2].details.metadata).toEqual(['note']);
    expect(await activity(`keyId=${key.id}&action=createSale`)).toEqual([entries[2]]);
  });

  it.concurrent('leaves out a ban or a lift that changed nothing', async () => {
    const key = await newKey('operator');
    const isReplayed = [];
    for (const method of ['PUT', 'PUT', 'DELETE', 'DELETE']) {
      const { headers } = await shop.withToken(key.token).send(method, '/v1/admin/bans/mallory');
      isReplayed.push('idempotent-replayed' in headers);
    }

    expect(isReplayed).toEqual([false, true, false, true]);
    expect(await activity(`keyId=${key.id}`)).toMatchObject([{ action: 'liftBan' }, { action: 'banBuyer' }]);
  });

  it.concurrent("names a refund's order and amount, and finds it by its payment", async () => {
    const sale = await shop.openSale({ price: 1990 });
    const payments = await times(2, async () => bodyOf(shop.pay(await shop.buy(sale))));
    for (const payment of payments) await bodyOf(shop.refund(payment));

    const { id, orderId } = payments[0];
    expect(await activity(`action=recordRefund&resourceId=${id}`)).toMatchObject([
      { saleId: sale.id, details: { orderId, amount: 1990, currency: 'CNY' } },
    ]);
  });

  it.concurrent("counts the shop's purchases in one entry", async () => {
    const [key, sale] = await Promise.all([newKey('shop'), shop.openSale({ stock: 30 })]);
    const buy = (n: number) =>
      shop.withToken(key.token).post(`/v1/admin/sales/${sale.id}/orders`, { buyerId: `buyer-${n}`, sku: SKU });

    expect(tally(await times(40, buy))).toEqual({ 201: 30, sold_out: 10 });

    await eventually(async () =>
      expect(await activity(`keyId=${key.id}`)).toMatchObject([{ action: 'buyForBuyer', saleId: sale.id, count: 30 }]),
    );
  });
});
