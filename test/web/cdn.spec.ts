import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { LocalServer, type Received } from '../integrate/local-server.js';
import { roomOf } from '../room/visitors.js';
import { signToken, until, useSharedShop } from '../support/index.js';
import { describeInChromium, useChromium } from './chromium.js';

const ROOT = join(import.meta.dirname, '../..');

describeInChromium('behind a CDN that tells browsers to keep a public reply for four hours', () => {
  const shop = useSharedShop();
  const room = roomOf(shop);
  const { open } = useChromium();

  it('a buyer gets their turn and sees the sale change, with polls that the CDN can answer', async () => {
    const sale = await room.open({ admitPerSecond: 0 });
    const cdn = await LocalServer.start(async (response, { method, url, headers, body }) => {
      if (url === '/') return response.writeHead(200, { 'content-type': 'text/html' }).end();
      const { authorization = '' } = headers;
      const sent = method === 'POST' ? { body, headers: { authorization, 'content-type': 'application/json' } } : {};
      const reply = await fetch(shop.url + url, { method, ...sent });
      const caching = reply.headers.get('cache-control')!.replace('max-age=1', 'max-age=14400');
      response.writeHead(reply.status, {
        'content-type': reply.headers.get('content-type')!,
        'cache-control': caching,
      });
      response.end(await reply.text());
    });
    const polls = (): Received[] => cdn.received.filter(({ url }) => url === `/v1/sales/${sale.id}/room`);
    const flags = ['--bundle', '--global-name=globalThis.flashsale', '--log-level=error'];
    const client = execFileSync(join(ROOT, 'node_modules/.bin/esbuild'), ['src/client/index.ts', ...flags], {
      cwd: ROOT,
    });
    const { page } = await open(cdn.url);
    await page.addScriptTag({ content: client.toString() });
    await page.evaluate(`{
      window.client = new flashsale.BuyerClient({ baseUrl: '', token: '${signToken({ sub: 'alice' })}' });
      void (window.waited = client.waitForPass('${sale.id}'));
    }`);
    await until(() => cdn.received.some(({ url }) => url.endsWith('/tickets')));

    await room.edit(sale, { admitPerSecond: 10 });

    await until(() => polls().length > 1);
    expect(await page.evaluate('waited')).toMatchObject({ ok: true });
    expect(await page.evaluate(`client.getSale('${sale.id}')`)).toMatchObject({
      data: { room: { admitPerSecond: 10 } },
    });
    // Some CDNs pass on a request with a token, a pragma or `no-cache`.
    for (const { headers } of polls()) {
      expect([headers.authorization, headers.pragma, headers['cache-control']]).toEqual([
        undefined,
        undefined,
        'max-age=0',
      ]);
    }
  });
});
