import { once } from 'node:events';
import { connect } from 'node:net';
import { ADMIN_TOKEN, outcomeOf, saleBody, signToken, times, until, useShop } from '../support/index.js';
import { Wire } from './wire.js';

const MIB = 2 ** 20;
const TIME = 'GET /v1/time HTTP/1.1\r\nhost: shop\r\n\r\n';
const AS_ADMIN = `authorization: Bearer ${ADMIN_TOKEN}\r\n`;

const shop = useShop({ env: { ADMIN_PORT: '0' } });

const post = (path: string, headers: string) => `POST ${path} HTTP/1.1\r\nhost: shop\r\n${headers}\r\n`;

describe('bodies that are still arriving', () => {
  it.each([
    ['no token', `content-length: ${5 * MIB}\r\n`],
    ['a wrong token', `authorization: Bearer wrong\r\ncontent-length: ${5 * MIB}\r\n`],
    ['no token and no length', 'transfer-encoding: chunked\r\n'],
  ])('are refused unread on an admin route with %s', async (_how, headers) => {
    const wire = await new Wire(shop).send(post('/v1/admin/sales', headers));

    expect(await wire.untilAnswered()).toEqual([401]);
  });

  it.each([
    ['a notification', '/v1/payment-notifications/stripe', '', 5 * MIB, 20],
    ['a purchase', '/v1/sales/any/orders', '', 64 * 1024, 1100],
    ['an admin', '/v1/admin/sales', AS_ADMIN, 5 * MIB, 20],
  ])('of %s share 64 MiB, and keep nobody else out', async (_whose, path, token, bytes, count) => {
    const allButOne = Buffer.alloc(bytes - 1, ' ');
    const head = post(path, `${token}content-length: ${bytes}\r\n`);

    const wires = await times(count, () => new Wire(shop).send(head, allButOne));

    await until(() => wires.filter(({ statuses }) => statuses[0] !== 503).length * bytes <= 64 * MIB, 10_000);
    const large = JSON.stringify(saleBody()).padEnd(5 * MIB);
    expect(outcomeOf(await shop.admin.post('/v1/admin/sales', large))).toBe(201);
    expect(outcomeOf(await shop.anonymous.post('/v1/payment-notifications/stripe', large))).toBe('not_found');
  });
});

describe('JSON that would take long to parse', () => {
  const listOf = (count: number, element: (n: number) => string) =>
    Array.from({ length: count }, (_, n) => element(n)).join();
  const name = (n: number) => `"${n.toString(36)}"`;

  it.each([
    ['550,000 keys', () => `{${listOf(550_000, (n) => `${name(n)}:0`)}}`, /different keys/],
    [
      'few keys in many orders',
      () => `[${listOf(90_000, (n) => `{"a${n % 300}":0,"b${Math.floor(n / 300)}":0}`)}]`,
      /different keys/,
    ],
    ['lists within lists', () => '['.repeat(2.5 * MIB) + ']'.repeat(2.5 * MIB), /nested/],
    ['1.7 million objects', () => `{"items":[${listOf(1_700_000, () => '{}')}]}`, /objects and lists/],
    ['700,000 strings', () => `[${listOf(700_000, name)}]`, /strings/],
    ['2.6 million numbers', () => `[${listOf(2_600_000, () => '0')}]`, /values/],
  ])('is refused by its shape: %s', async (_shape, body, cause) => {
    const bytes = Buffer.from(body());

    const refusalFor = (why: RegExp) => [{ field: 'body', message: expect.stringMatching(why) }];

    expect((await shop.admin.put('/v1/admin/regions/any', bytes)).body.errors).toMatchObject(refusalFor(cause));
    for (const path of ['/v1/admin/sales', '/v1/admin/sales/any/pause']) {
      expect((await shop.admin.post(path, bytes)).body.errors).toMatchObject(refusalFor(/at most (75000|50000|64) /));
    }
  });

  it('is not seen in a region of 5 MiB, with 20,000 features and 100,000 positions', async () => {
    const features = Array.from({ length: 20_000 }, (_, n) => {
      const [lng, lat] = [100 + (n % 200) / 10, 20 + Math.floor(n / 200) / 10];
      const corners = [
        [0, 0],
        [1, 0],
        [1, 1],
        [0, 1],
        [0, 0],
      ];
      const ring = corners.map(([x, y]) => [lng + x! / 11, lat + y! / 11].map((degrees) => Number(degrees.toFixed(6))));
      const properties = { code: `c${n}`, name: `Cell ${n}`, level: 'district', parent: { code: n % 30 } };
      return { type: 'Feature', properties, geometry: { type: 'Polygon', coordinates: [ring] } };
    });
    const geojson = JSON.stringify({ type: 'FeatureCollection', features });

    expect(geojson.length).toBeGreaterThan(4.5 * MIB);
    expect(outcomeOf(await shop.admin.put('/v1/admin/regions/grid', geojson))).toBe(200);
  });

  it('is not seen in a sale of 1,000 items, whatever their text holds', async () => {
    const items = Array.from({ length: 1000 }, (_, n) => {
      const entries = Array.from({ length: 20 }, (_, key) => [`key-${n}-${key}`, '\\"{[:,'.repeat(20)]);
      return { sku: `SKU-${n}`, price: 1, stock: 1, metadata: Object.fromEntries(entries) };
    });

    expect((await shop.openSale({ items })).items).toHaveLength(1000);
  });
});

describe('a client that closes its side once it has sent', () => {
  it.each([
    ['/v1/time', '', 200],
    ['/v1/sales/unknown', '', 404],
    ['/v1/admin/sales?limit=1', AS_ADMIN, 200],
    ['/v1/inbox/stream', `authorization: Bearer ${signToken({ sub: 'alice' })}\r\n`, 200],
  ])('gets the reply of %s, and then the end', async (path, token, status) => {
    const wire = new Wire(shop);

    wire.socket.end(`GET ${path} HTTP/1.1\r\nhost: shop\r\n${token}\r\n`);

    await until(() => wire.socket.destroyed);
    expect(wire.statuses).toEqual([status]);
  });
});

describe('a client that reads only once it has sent all', () => {
  const body = Buffer.alloc(5 * MIB + 1, ' ');

  it.each([
    ['one byte too long', `${AS_ADMIN}content-length: ${body.length}\r\n`, '', 413],
    ['too long, in chunks', `${AS_ADMIN}transfer-encoding: chunked\r\n`, `${(3 * body.length).toString(16)}\r\n`, 413],
    ['without a token', `connection: close\r\ncontent-length: ${body.length}\r\n`, '', 401],
  ])('can send a body that is %s, and gets its refusal', async (_how, headers, chunkHead, status) => {
    const wire = new Wire(shop);
    wire.socket.pause();

    await wire.send(post('/v1/admin/sales', headers) + chunkHead, ...(chunkHead ? [body, body, body] : [body]));

    expect(wire.socket.errored).toBeNull();
    wire.socket.resume();
    expect(await wire.untilAnswered()).toEqual([status]);
  });
});

describe('a client that does not wait for its replies', () => {
  it('may be 32 requests ahead, again and again, and is told when it goes further', async () => {
    const wire = new Wire(shop);
    for (const round of [1, 2]) await (await wire.send(TIME.repeat(33))).untilAnswered(33 * round);

    await wire.send(TIME.repeat(100));

    await until(() => wire.socket.destroyed);
    expect(wire.statuses).toEqual([...Array(99).fill(200), 503]);
    expect(wire.heard).toContain('More than 32 requests were pipelined');
  });
});

describe('ADMIN_PORT', () => {
  const on = {
    get url() {
      return shop.instance(0).adminUrl!;
    },
  };

  it('takes a payment and a health check, and nothing of the crowd', async () => {
    const sale = await shop.openSale();

    expect(outcomeOf(await shop.pay(await shop.buy(sale), { on }))).toBe(201);
    expect(outcomeOf(await shop.anonymous.get('/readyz?from=balancer', { on }))).toBe(200);
    expect(outcomeOf(await shop.anonymous.get('/v1/admin/sales', { on }))).toBe('unauthorized');
    expect(outcomeOf(await shop.tryBuy(sale, 'alice', { on }))).toBe('not_found');
    expect(await (await new Wire(on).send('hello\r\n\r\n')).untilAnswered()).toEqual([400]);
  });

  it('answers a new connection while most of a crowd that came earlier still waits to be accepted', async () => {
    const order = await shop.buy(await shop.openSale());
    const payment = JSON.stringify({ provider: 'bank', reference: order.id, amount: order.amount, currency: 'CNY' });
    const answered: string[] = [];
    const ask = async (who: string, target: { url: string }, request: string) => {
      const wire = await new Wire(target).send(request);
      wire.socket.once('data', () => answered.push(who));
      return wire;
    };

    shop.instance(0).signal('SIGSTOP');
    const wires = await (async () => [
      ...(await times(120, () => ask('crowd', shop, TIME))),
      await ask('balancer', on, 'GET /healthz HTTP/1.1\r\nhost: shop\r\n\r\n'),
      await ask(
        'payer',
        on,
        post(`/v1/admin/orders/${order.id}/payments`, `${AS_ADMIN}content-length: ${payment.length}\r\n`) + payment,
      ),
    ])().finally(() => shop.instance(0).signal('SIGCONT'));

    await until(() => answered.length === wires.length);
    expect(wires.flatMap(({ statuses }) => statuses)).toEqual([...Array(121).fill(200), 201]);
    expect(answered.indexOf('balancer')).toBeLessThan(60);
  });
});

describe('a connection that was used before', () => {
  const withHeaderOf = (bytes: number) => `GET /v1/time HTTP/1.1\r\ncookie: ${'x'.repeat(bytes)}\r\n\r\n`;

  it.each([
    ['headers that are too large', withHeaderOf(20_000), 413],
    ['headers that go on for megabytes', withHeaderOf(8 * MIB), 413],
    ['bytes that are not HTTP', 'hello\r\n\r\n', 400],
    ['a broken chunk', `${post('/v1/sales/any/orders', 'transfer-encoding: chunked\r\n')}zz\r\n`, 400],
  ])('is answered for %s', async (_what, request, status) => {
    const wire = await new Wire(shop).send(TIME);
    await wire.untilAnswered();

    await wire.send(request);

    expect(await wire.untilAnswered(2)).toEqual([200, status]);
  });

  it('gets its refusal after the reply to an earlier request that was still running', async () => {
    const wire = await new Wire(shop).send(
      `GET /v1/admin/sales?limit=1 HTTP/1.1\r\nhost: shop\r\n${AS_ADMIN}\r\n${withHeaderOf(20_000)}`,
    );

    expect(await wire.untilAnswered(2)).toEqual([200, 413]);
  });

  it('is told in a reply that the instance is stopping, and not cut off as it sends', async () => {
    const [quiet, busy] = await times(2, () => new Wire(shop).send(TIME));
    await quiet!.untilAnswered();
    const { port } = new URL(shop.url);

    const stopped = shop.instance(0).stop();
    await until(() => {
      const probe = connect(Number(port), '127.0.0.1');
      return once(probe, 'connect').then(
        () => void probe.destroy(),
        () => true,
      );
    });
    await busy!.send(TIME);

    expect(await busy!.untilAnswered(2)).toEqual([200, 200]);
    expect(busy!.heard).toMatch(/connection: close/i);
    expect((await stopped).code).toBe(0);
  });
});
