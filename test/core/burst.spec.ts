import { connect } from 'node:net';
import { signToken, SKU, until, useShop } from '../support/index.js';

const shop = useShop();

describe('a burst that makes the queue of purchases long', () => {
  it('is answered whole, with one stored order for each 201', async () => {
    const [buyers, stock] = [3000, 2000];
    const sale = await shop.openSale({ stock });
    const { hostname, port } = new URL(shop.instance(0).url);
    const body = JSON.stringify({ sku: SKU });
    const purchase = (_: unknown, n: number) =>
      `POST /v1/sales/${sale.id}/orders HTTP/1.1\r\nHost: shop\r\nAuthorization: Bearer ${signToken({ sub: `buyer-${n}` })}\r\n` +
      `Content-Type: application/json\r\nContent-Length: ${body.length}\r\n\r\n${body}`;
    let received = '';
    const statuses = () => [...received.matchAll(/HTTP\/1\.1 (\d{3})/g)].map(([, status]) => status!);

    // Pipelined, since as many connections would pass a usual limit on open files.
    const socket = connect(Number(port), hostname).on('data', (bytes) => (received += bytes.toString()));
    socket.write(Array.from({ length: buyers }, purchase).join(''));
    await until(async () => statuses().length === buyers, 40_000).finally(() => socket.destroy());

    const [won, soldOut, shed] = ['201', '409', '503'].map((wanted) => statuses().filter((s) => s === wanted).length);
    expect(won! + soldOut! + shed!).toBe(buyers);
    expect(won).toBe(Math.min(stock, buyers - shed!));
    await shop.expectBalanced(sale);
    expect(await shop.stock(sale)).toMatchObject({ reserved: won });
  });
});
