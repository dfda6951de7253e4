import { connect } from 'node:net';
import { type Resource, signToken, SKU, times, until, useShop } from '../support/index.js';

// A busy machine may turn some away, who then try again.
const TRIES = 3;
const PER_CONNECTION = 30;

const shop = useShop();

/** Gives each buyer's status. Pipelined, since as many connections would pass a usual limit on open files. */
async function buyAtOnce(sale: Resource, buyerIds: string[]): Promise<number[]> {
  const { hostname, port } = new URL(shop.url);
  const body = JSON.stringify({ sku: SKU });
  const purchase = (sub: string) =>
    `POST /v1/sales/${sale.id}/orders HTTP/1.1\r\nHost: shop\r\nAuthorization: Bearer ${signToken({ sub })}\r\n` +
    `Idempotency-Key: k\r\nContent-Type: application/json\r\nContent-Length: ${body.length}\r\n\r\n${body}`;
  let received = '';
  const statuses = () => [...received.matchAll(/HTTP\/1\.1 (\d{3})/g)].map(([, status]) => Number(status));

  const socket = connect(Number(port), hostname).on('data', (bytes) => (received += bytes.toString()));
  socket.write(buyerIds.map(purchase).join(''));
  await until(() => statuses().length === buyerIds.length, 40_000).finally(() => socket.destroy());
  return statuses();
}

describe('a burst that makes the queue of purchases long', () => {
  it('sells all the stock and tells the rest so, with one stored order for each 201', async () => {
    const sale = await shop.openSale({ stock: 2000 });
    let unserved = Array.from({ length: 3000 }, (_, n) => `buyer-${n}`);
    const counts: Record<number, number> = {};

    for (let tries = 0; tries < TRIES && unserved.length > 0; tries++) {
      const buyGroup = (n: number) => buyAtOnce(sale, unserved.slice(n * PER_CONNECTION, (n + 1) * PER_CONNECTION));
      const statuses = (await times(Math.ceil(unserved.length / PER_CONNECTION), buyGroup)).flat();
      unserved = unserved.filter((_, n) => statuses[n] === 503);
      for (const status of statuses) if (status !== 503) counts[status] = (counts[status] ?? 0) + 1;
    }

    expect(counts).toEqual({ 201: 2000, 409: 1000 });
    await shop.expectBalanced(sale);
    expect(await shop.stock(sale)).toMatchObject({ reserved: 2000 });
  });
});
