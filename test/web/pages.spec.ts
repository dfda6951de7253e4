import { gunzipSync } from 'node:zlib';
import { type FieldError, fieldErrorIn } from '../../web/shared/field-errors.js';
import { detailIn } from '../../web/shared/service-messages.js';
import { bodyOf, eventually, inSeconds, saleBody, until, useShop } from '../support/index.js';

const shop = useShop({ instances: [{}, { args: ['--demo'] }] });
const onDemo = () => ({ on: shop.instance(1) });

describe('the dashboard', () => {
  it.each(['/admin', '/admin/', '/admin/sales/double-11/orders?status=paid'])('is served at %s', async (path) => {
    const { status, headers, body } = await shop.anonymous.get(path);

    expect(status).toBe(200);
    expect(headers).toMatchObject({ 'content-type': 'text/html; charset=utf-8', 'cache-control': 'no-store' });
    expect(body).toContain('<div id="root">');
  });

  it('allows nothing inline or from other hosts, but for styles under a fresh nonce', async () => {
    const replies = [await shop.anonymous.get('/admin'), await shop.anonymous.get('/admin')];
    const nonces = replies.map(({ body }) => /property="csp-nonce" nonce="([^"]{20,})"/.exec(body)![1]);
    const policy = replies[0]!.headers['content-security-policy'];

    expect(nonces[0]).not.toBe(nonces[1]);
    expect(policy).toContain(`default-src 'none'; script-src 'self'; style-src 'self' 'nonce-${nonces[0]}'`);
    expect(policy).toContain("frame-ancestors 'none'");
    expect(policy).not.toMatch(/unsafe|\*|https?:/);
  });

  it('sends its script compressed, to be kept for a year', async () => {
    const [path] = /\/admin\/assets\/[^"]+\.js/.exec((await shop.anonymous.get('/admin')).body)!;
    const plain = await shop.anonymous.get(path);
    const packed = await shop.anonymous.get(path, { headers: { 'accept-encoding': 'gzip' } });

    expect(packed.headers).toMatchObject({
      'content-encoding': 'gzip',
      'cache-control': 'public, max-age=31536000, immutable',
    });
    expect(packed.headers['content-type']).toContain('javascript');
    expect(gunzipSync(packed.bytes).equals(plain.bytes)).toBe(true);
  });

  it.each(['gone-1234.js', '..%2fadmin.html', '%00'])('has no asset named %s', async (name) => {
    expect((await shop.anonymous.get(`/admin/assets/${name}`)).status).toBe(404);
  });
});

describe("the service's refusals", () => {
  // Fails when a field error gains a code, or another refusal a wording, that the pages do not know.
  it('reach an operator in Chinese', async () => {
    const sale = await shop.openSale();
    const order = await shop.buy(sale);
    const salePath = `/v1/admin/sales/${sale.id}`;
    const files = [
      'A,abc,1.5,2',
      'A,1.999,1,\nB,1.25,1,',
      'A,1.299,1,',
      'A,19,90,5,1',
      'A,1,1,2\nA,,,\nB,,,\nPHONE-1,1,77,',
      '1.2E+15,1,1,\n,1,1,\nTotal,,2,',
      '"A,1,1,',
      '',
    ].map((rows) => `sku,price,stock,limit\n${rows}`);
    const replies = await Promise.all([
      ...[...files, 'no heading'].map((file) => shop.admin.post(`${salePath}/items/import?dryRun=true`, file)),
      shop.admin.post('/v1/admin/sales', saleBody({ id: sale.id })),
      shop.admin.patch(salePath, { startsAt: inSeconds(60) }),
      shop.admin.patch(salePath, { regionIds: ['nowhere'] }),
      shop.admin.delete(salePath),
      shop.admin.delete(`${salePath}/items/PHONE-1`),
      shop.adjustStock(sale, -100),
      shop.admin.get('/v1/admin/sales/none'),
      shop.admin.get('/v1/admin/orders/1'),
      shop.admin.patch(`/v1/admin/orders/${order.id}`, { expiresAt: inSeconds(-60) }),
      shop.admin.put('/v1/admin/regions/point', { type: 'Point' }),
      shop.anonymous.get('/v1/regions?lat=91&lng=0'),
    ]);

    const messages = replies.flatMap(({ body }): string[] =>
      body.errors ? body.errors.map((error: FieldError) => fieldErrorIn('zh', error)) : [detailIn('zh', body)],
    );
    expect(messages.filter((message) => !/\p{Script=Han}/u.test(message) || /\{\w+\}/.test(message))).toEqual([]);
  });
});

describe('the demo', () => {
  it('is not there without --demo', async () => {
    const replies = await Promise.all([
      shop.anonymous.get('/'),
      shop.anonymous.post('/v1/demo/guests'),
      shop.buyer('alice').post('/v1/demo/sales/demo/crowd'),
    ]);

    expect(replies.map(({ status }) => status)).toEqual([404, 404, 404]);
    expect((await shop.anonymous.get('/', onDemo())).status).toBe(200);
  });

  it('makes each guest a buyer of their own, whoever they ask to be', async () => {
    const newGuest = () => bodyOf(shop.anonymous.post('/v1/demo/guests', { buyerId: 'alice' }, onDemo()));
    const [guest, other] = [await newGuest(), await newGuest()];
    const order = await bodyOf(shop.withToken(guest.token).post('/v1/sales/demo/orders', { sku: 'PHONE-1' }));

    expect(order.buyerId).toBe(guest.buyerId);
    expect(new Set([guest.buyerId, other.buyerId, 'alice']).size).toBe(3);
  });

  it('gives the same guest a new token for the same key', async () => {
    const guestOf = (key: string) =>
      bodyOf(shop.anonymous.post('/v1/demo/guests', undefined, { ...onDemo(), headers: { 'idempotency-key': key } }));
    const [first, again, other] = await Promise.all([guestOf('one'), guestOf('one'), guestOf('two')]);

    expect(again.buyerId).toBe(first.buyerId);
    expect(other.buyerId).not.toBe(first.buyerId);
  });

  it('has a sale with a room, which its crowd fills and passes through', async () => {
    const sale = { id: 'demo-room' };
    await bodyOf(shop.buyer('alice').post(`/v1/demo/sales/${sale.id}/crowd`, undefined, onDemo()));

    await until(async () => {
      const { waiting, came } = await bodyOf(shop.admin.get(`/v1/admin/sales/${sale.id}/room`));
      const { data: orders } = await bodyOf(shop.admin.get(`/v1/admin/orders?saleId=${sale.id}&limit=1`));
      return waiting > 100 && came > 0 && orders.length > 0;
    });
  });

  it('sends one crowd at a time, which buys, pays and waits in line, and leaves when the service stops', async () => {
    const sale = await shop.openSale({ stock: 50, line: 'waitlist', challenge: 'work' });
    const hidden = await shop.openSale({ visibility: 'hidden' });
    const send = ({ id }: { id: string }) =>
      shop.buyer('alice').post(`/v1/demo/sales/${id}/crowd`, undefined, onDemo());

    expect((await send(hidden)).status).toBe(404);
    expect((await send(sale)).status).toBe(202);
    expect((await send(sale)).body.code).toBe('invalid_state');
    await until(async () => {
      const { sold, waiting } = await shop.stock(sale);
      return sold > 0 && waiting > 0;
    });

    expect((await shop.instance(1).stop()).code).toBe(0);
    await eventually(() => shop.expectBalanced(sale));
  });
});
