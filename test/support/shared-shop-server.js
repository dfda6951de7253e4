import { fork } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';

/** Tells each of jest's workers, which names itself in the path, where its shared shop is. The first question starts it. */
export async function offerSharedShops() {
  const shops = new Map();
  const server = createServer(({ url: worker }, response) => {
    if (!shops.has(worker)) shops.set(worker, startShop());
    const { shop, exited } = shops.get(worker);
    shop.send('describe', () => {});
    void Promise.race([once(shop, 'message'), exited.then(() => [null])]).then(([description]) =>
      response.setHeader('connection', 'close').end(JSON.stringify(description)),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    async close() {
      server.close();
      for (const { shop } of shops.values()) if (shop.connected) shop.disconnect();
      const exits = await Promise.all([...shops.values()].map(({ exited }) => exited));
      if (exits.some(([code]) => code !== 0)) throw new Error('A shared shop failed, as its output above says');
    },
  };
}

function startShop() {
  const shop = fork(join(import.meta.dirname, 'shared-shop-process.ts'), { execArgv: ['--import=tsx'] });
  return { shop, exited: once(shop, 'exit') };
}
