import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { LocalServer } from '../integrate/local-server.js';
import { inSeconds, JWT_SECRET, signToken, times, until, useShop } from '../support/index.js';
import { Nginx } from '../support/nginx.js';
import { roomOf } from './visitors.js';

const ROOT = join(import.meta.dirname, '../..');

const shop = useShop({ instances: 2 });
const room = roomOf(shop);

const generatedSecret = async (): Promise<string> => (await shop.sql('SELECT secret FROM secrets'))[0].secret;

/** Passes by the second in which they end, which follows Redis's clock at their issue. */
function bySecond(passes: { expiresAt: string }[]): number[] {
  const seconds = passes.map(({ expiresAt }) => Date.parse(expiresAt) / 1000);
  const [first, last] = [Math.min(...seconds), Math.max(...seconds)];
  return Array.from({ length: last - first + 1 }, (_, at) => seconds.filter((second) => second === first + at).length);
}

describe('the door', () => {
  /** Everyone's turn has come, since nobody came for it, and then all come at once. */
  async function stampede(count: number, fields: Record<string, unknown>, admitPerSecond: number) {
    const sale = await room.open({ ...fields, admitPerSecond: 1000 });
    const tickets = await times(count, (n) => room.join(sale, `buyer-${n}`, { on: shop.instance(n) }));
    await room.untilShown(sale, ({ front }) => tickets.every(({ place }) => place < front));
    await room.edit(sale, { admitPerSecond });
    return bySecond(await times(count, (n) => room.untilPass(sale, tickets[n], { on: shop.instance(n) })));
  }

  it.concurrent('keeps the rate across instances', async () => {
    const counts = await stampede(60, {}, 10);
    const inFiveSeconds = counts.map((_, at) => counts.slice(at, at + 5).reduce((sum, count) => sum + count));
    expect(Math.max(...inFiveSeconds)).toBeLessThanOrEqual(55);
    expect(Math.max(...inFiveSeconds)).toBeGreaterThanOrEqual(35);
  });

  it.concurrent('lets in no more in a second than units are free', async () => {
    expect(Math.max(...(await stampede(9, { stock: 3 }, 1000)))).toBeLessThanOrEqual(3);
  });

  it.concurrent('stores nothing for those who wait', async () => {
    const sale = await room.open({ startsAt: inSeconds(600) });
    await times(200, (n) => room.join(sale, `buyer-${n}`, { on: shop.instance(n) }));
    await room.untilShown(sale, ({ waiting }) => waiting === 200);

    const [{ front }] = await shop.sql('SELECT front FROM room_fronts WHERE sale_id = ?', [sale.id]);
    expect(front.length).toBeLessThan(500);
    expect(await shop.sql('SELECT 1 FROM room_joins WHERE sale_id = ?', [sale.id])).toEqual([]);
    expect(await shop.keys(sale)).toHaveLength((await shop.keys(await shop.openSale())).length);
  });

  it.concurrent('keeps its front, tickets and passes when Redis loses the sale, or the room is removed', async () => {
    const sale = await room.open();
    const { pass } = await room.enter(sale, 'alice');
    await room.edit(sale, { admitPerSecond: 0 });
    const bob = await room.join(sale, 'bob');
    const { front } = await room.untilShown(sale, ({ state, waiting }) => state === 'held' && waiting === 1);

    await room.edit(sale, null);
    await shop.buy(sale, 'carol');
    await shop.rebuild(sale);
    await room.edit(sale, { admitPerSecond: 0 });

    expect(await until(() => room.read(sale, { on: shop.instance(1) }))).toMatchObject({ front, waiting: 1 });
    await shop.buy(sale, 'alice', { pass });
    await room.edit(sale, { admitPerSecond: 10 });
    await room.untilPass(sale, bob);
  });
});

describe('around the service', () => {
  it.concurrent("accepts the old secret's tickets and passes while it is the secondary", async () => {
    const sale = await room.open();
    const [alice, bob] = await Promise.all([room.enter(sale, 'alice'), room.join(sale, 'bob')]);
    const ROOM_SECRET = 'the-new-secret-of-the-room-0123456789';
    const on = await shop.addInstance({ env: { ROOM_SECRET, ROOM_SECRET_SECONDARY: await generatedSecret() } });

    await shop.buy(sale, 'alice', { pass: alice.pass, on });
    const { pass } = await room.untilPass(sale, bob, { on });

    expect((await shop.tryBuy(sale, 'bob', { pass })).body.code).toBe('pass_required');
    await shop.buy(sale, 'bob', { pass, on });
    await on.kill();
  });

  it.concurrent("has a recipe that lets the shop's server tell a pass from all else", async () => {
    const sale = await room.open();
    const { pass, ticket } = await room.enter(sale, 'alice');
    const ROOM_SECRET = await generatedSecret();
    const [, recipe] = /```js\n(import \{ jwtVerify[^`]+)```/.exec(
      readFileSync(join(ROOT, 'docs/waiting-room.md'), 'utf8'),
    )!;
    const claims = { sub: 'alice', aud: sale.id };
    const tries = [
      [pass, sale.id, 'alice'],
      [pass, sale.id, 'bob'],
      [pass, 'other', 'alice'],
      [pass, sale.id, null],
      [ticket, sale.id, 'alice'],
      [null, sale.id, 'alice'],
      [signToken(claims, JWT_SECRET), sale.id, 'alice'],
      [signToken({ ...claims, exp: 1 }, ROOM_SECRET), sale.id, 'alice'],
    ];
    const program = `${recipe} for (const given of ${JSON.stringify(tries)}) console.log(await hasPass(...given));`;

    const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '--eval', program], {
      cwd: ROOT,
      env: { ROOM_SECRET },
    });

    expect(stdout.trim().split('\n')).toEqual(['true', ...Array(7).fill('false')]);
  });

  it.concurrent('is polled once a second at most through ops/nginx.conf', async () => {
    const sale = await room.open();
    const relay = await LocalServer.start(async (response, { url }) => {
      const { status, headers, bytes } = await shop.anonymous.get(url);
      response.writeHead(status, headers as Record<string, string>).end(bytes);
    });
    const nginx = await new Nginx().start([relay]);
    try {
      const poll = async () => (await fetch(`${nginx.url}/v1/sales/${sale.id}/room`)).json();
      const startedAtMs = Date.now();
      await poll();
      for (const shown of await times(100, () => poll())) expect(shown).toMatchObject({ state: 'admitting' });
      expect(relay.received.length).toBeLessThanOrEqual(1 + Math.ceil((Date.now() - startedAtMs) / 1000));
    } finally {
      await nginx.stop();
    }
  });
});
