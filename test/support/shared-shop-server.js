import { fork } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';

/** Tells jest's workers where the shared shop is. The first question starts it. */
export async function offerSharedShop() {
  let started;
  const server = createServer((_request, response) => {
    const { shop, exited } = (started ??= startShop());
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
      if (!started) return;
      if (started.shop.connected) started.shop.disconnect();
      const [code] = await started.exited;
      if (code !== 0) throw new Error('The shared shop failed, as its output above says');
    },
  };
}

function startShop() {
  const shop = fork(join(import.meta.dirname, 'shared-shop-process.ts'), { execArgv: ['--import=tsx'] });
  return { shop, exited: once(shop, 'exit') };
}
