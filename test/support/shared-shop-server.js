import { fork } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';

/** Tells any of jest's workers where the shared shop is, and starts it when the first one asks. */
export async function offerSharedShop() {
  let shop, exited;
  const server = createServer((_request, response) => {
    shop ??= fork(join(import.meta.dirname, 'shared-shop-process.ts'), { execArgv: ['--import=tsx'] });
    exited ??= once(shop, 'exit');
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
      if (shop?.connected) shop.disconnect();
      if (exited && (await exited)[0] !== 0) throw new Error('The shared shop failed, as its output above says');
    },
  };
}
