import { bodyOf, type Resource, signToken, SKU, times, unique, until, useShop } from '../support/index.js';
import { Wire } from './wire.js';

const shop = useShop();

const BODY = JSON.stringify({ sku: SKU, metadata: { note: '双11 é' } });

function headOf(sale: Resource, { headers = '', version = '1.1', type = 'application/json' } = {}): string {
  return (
    `POST /v1/sales/${sale.id}/orders HTTP/${version}\r\nhost: shop\r\n${headers}` +
    `authorization: Bearer ${signToken({ sub: unique('buyer') })}\r\n` +
    `content-type: ${type}\r\ncontent-length: ${Buffer.byteLength(BODY)}\r\n\r\n`
  );
}

const orderIn = ({ heard }: Wire) => JSON.parse(heard.slice(heard.indexOf('{')));

describe('a purchase', () => {
  it('is read whole when its body comes in parts that split a character', async () => {
    const sale = await shop.openSale();
    const bytes = Buffer.from(BODY);
    const cut = bytes.indexOf('双') + 1;
    const wire = await new Wire(shop).send(
      headOf(sale, { headers: 'expect: 100-continue\r\n' }),
      bytes.subarray(0, cut),
    );
    await wire.untilAnswered();

    await wire.send(bytes.subarray(cut));

    expect(await wire.untilAnswered(2)).toEqual([100, 201]);
    expect(orderIn(wire).metadata).toEqual({ note: '双11 é' });
  });

  it.each([
    ['a connection that stays open', {}, 'keep-alive'],
    ['another content type', { type: 'text/plain' }, 'keep-alive'],
    ['Connection: close', { headers: 'connection: close\r\n' }, 'close'],
    ['HTTP/1.0', { version: '1.0' }, 'close'],
  ])('gets the same reply with %s', async (_how, form, connection) => {
    const wire = await new Wire(shop).send(headOf(await shop.openSale(), form) + BODY);

    expect(await wire.untilAnswered()).toEqual([201]);
    const [head, body] = wire.heard.split('\r\n\r\n') as [string, string];
    expect(head.toLowerCase().split('\r\n').slice(1).sort()).toEqual([
      'cache-control: no-store',
      `connection: ${connection}`,
      `content-length: ${Buffer.byteLength(body)}`,
      'content-type: application/json; charset=utf-8',
      expect.stringMatching(/^date: .* gmt$/),
      ...(connection === 'close' ? [] : ['keep-alive: timeout=65']),
      `location: /v1/orders/${orderIn(wire).id}`,
      expect.stringMatching(/^x-request-id: [\da-f-]{36}$/),
    ]);
    if (connection === 'close') await until(() => wire.socket.destroyed);
  });

  it('makes no order for a buyer who hung up while it waited', async () => {
    const sale = await shop.openSale({ stock: 100 });
    await shop.buy(sale);
    const wires = await times(41, async () => {
      const wire = await new Wire(shop).send('GET /healthz HTTP/1.1\r\nhost: shop\r\n\r\n');
      await wire.untilAnswered();
      return wire;
    });
    const [patient, ...impatient] = wires;

    shop.instance(0).signal('SIGSTOP');
    try {
      for (const wire of wires) await wire.send(headOf(sale) + BODY);
      for (const { socket } of impatient) await new Promise<void>((resolve) => socket.end(resolve));
    } finally {
      shop.instance(0).signal('SIGCONT');
    }

    expect(await patient!.untilAnswered(2)).toEqual([200, 201]);
    for (const wire of impatient) expect(await wire.untilAnswered(2)).toEqual([200, 503]);
    await shop.buy(sale);
    expect(await shop.stock(sale)).toMatchObject({ reserved: 3 });
  });
});

describe('a read of a sale', () => {
  it.each([1, 50])('with %i items has no body for HEAD, and all of it for the GET behind', async (length) => {
    const items = Array.from({ length }, (_, n) => ({ sku: `SKU-${n}`, price: 1, stock: 1 }));
    const sale = await shop.openSale({ title: '双11', items });
    const read = (method: string) => `${method} /v1/sales/${sale.id} HTTP/1.1\r\nhost: shop\r\n\r\n`;

    const wire = await new Wire(shop).send(read('HEAD') + read('GET'));

    expect(await wire.untilAnswered(2)).toEqual([200, 200]);
    const body = await until(() => JSON.parse(wire.heard.split('\r\n\r\n')[2]!));
    expect(body).toEqual(await bodyOf(shop.anonymous.get(`/v1/sales/${sale.id}`)));
  });
});
