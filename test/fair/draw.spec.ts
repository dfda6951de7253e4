import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import {
  bodyOf,
  inSeconds,
  invalidFields,
  outcomeOf,
  type Resource,
  SKU,
  until,
  useSharedShop,
} from '../support/index.js';
import { actionsOf, type Entrant, hashOfSeed, inRankOrder, names, rankUnder } from './actions.js';

const shop = useSharedShop();
const { edit, enter, enterInTurn, served, standings, tryEnter, untilEntryIs, withdraw } = actionsOf(shop);

const openDraw = (fields = {}) => shop.openSale({ line: 'draw', startsAt: inSeconds(600), ...fields });
const drawPath = (sale: Resource) => `/v1/sales/${sale.id}/draw`;
const drawOf = (sale: Resource) => bodyOf(shop.anonymous.get(`${drawPath(sale)}?limit=1000`));
const ranksOf = (seed: string, entries: Entrant[]) =>
  entries
    .map((entry) => rankUnder(seed, SKU, entry))
    .sort()
    .map((rank) => ({ sku: SKU, rank }));

/** Brings the start forward to now, and gives the published draw. */
async function start(sale: Resource) {
  await edit(sale, { startsAt: inSeconds(0) });
  return drawOf(sale);
}

describe('a draw', () => {
  it.concurrent('shows only the hash of its seed before the start', async () => {
    const sale = await openDraw();
    const entry = await enter(sale, 'alice');
    await shop.untilPersisted(sale);
    const before = await drawOf(sale);
    expect(before).toEqual({ saleId: sale.id, seedHash: expect.stringMatching(/^[0-9a-f]{64}$/), nextCursor: null });
    expect(entry).toMatchObject({ state: 'waiting', position: null });
    expect(outcomeOf(await shop.tryBuy(sale))).toBe('not_started');
    const shown = JSON.stringify([entry, sale, await shop.admin.list(`/v1/admin/sales/${sale.id}/entries`)]);

    const { seed, seedHash } = await start(sale);
    expect([seedHash, hashOfSeed(seed)]).toEqual([before.seedHash, before.seedHash]);
    expect(shown).not.toMatch(new RegExp(`${seed}|${rankUnder(seed, SKU, entry)}`));
    expect((await drawOf(await openDraw())).seedHash).not.toBe(seedHash);
  });

  it.concurrent('serves the lowest ranks first, over several scripts, and puts later entries behind', async () => {
    const sale = await openDraw({ stock: 120 });
    const buyerIds = names('买家', 130);
    const entries = await Promise.all(buyerIds.map((buyerId) => enter(sale, buyerId)));
    const { seed } = await start(sale);
    expect(outcomeOf(await shop.tryBuy(sale))).toBe('sold_out');
    await enterInTurn(sale, ['late', 'later']);

    const ranked = inRankOrder(seed, SKU, entries);
    await untilEntryIs(sale, ranked[119]!, 'ordered');
    expect(await served(sale)).toEqual(ranked.slice(0, 120));
    expect(await standings(sale, [...ranked.slice(120), 'late', 'later'])).toEqual(
      names('', 12).map((_, at) => at + 1),
    );
    expect(await shop.anonymous.list(`${drawPath(sale)}?limit=50`)).toEqual(ranksOf(seed, entries));
    await shop.expectBalanced(sale);
  });

  it.concurrent('starts by the clock, and sells directly what its entrants leave', async () => {
    const sale = await openDraw({ stock: 2 });
    await enter(sale, 'alice');
    await shop.moveClockTo(sale.startsAt);
    await untilEntryIs(sale, 'alice', 'ordered');
    await until(async () => (await shop.tryBuy(sale)).status === 201);
  });

  it.concurrent('gives nothing for entering again, and never changes what it has published', async () => {
    const items = ['A', 'B'].map((sku) => ({ sku, price: 1, stock: 0 }));
    const sale = await openDraw({ items, latePaymentSeconds: 0 });
    const entries = await enterInTurn(sale, ['steady', 'fickle', 'gone', 'switcher']);
    for (const buyerId of ['fickle', 'gone', 'switcher']) await withdraw(sale, buyerId);
    await enter(sale, 'fickle', { salt: 'f'.repeat(32) });
    await enter(sale, 'switcher', { sku: 'B' });

    const draw = await start(sale);
    const [first, second] = inRankOrder(draw.seed, 'A', entries.slice(0, 2)) as [string, string];
    const rankOf = (sku: string, buyerId: string) => ({
      sku,
      rank: rankUnder(
        draw.seed,
        sku,
        entries.find((entry) => entry.buyerId === buyerId)!,
      ),
    });
    expect(draw.data).toEqual([rankOf('A', first), rankOf('A', second), rankOf('B', 'switcher')]);
    expect(await shop.anonymous.list(`${drawPath(sale)}?limit=1`)).toEqual(draw.data);

    await withdraw(sale, first);
    await enterInTurn(sale, [first, 'gone']);
    expect(await standings(sale, [second, first, 'gone'])).toEqual([1, 2, 3]);
    await edit(sale, { line: 'off' });
    expect(await drawOf(sale)).toEqual(draw);
    await shop.control(sale, 'end');
    await shop.untilSaleIs(sale, 'closed');
    expect(await drawOf(sale)).toEqual(draw);
  });

  it.concurrent('lets nobody without the salt tell who entered', async () => {
    const sale = await openDraw();
    const buyerIds = names('buyer', 10);
    const salts = (await enterInTurn(sale, buyerIds)).map(({ salt }) => salt!);

    const draw = await start(sale);

    expect(salts).toEqual(buyerIds.map(() => expect.stringMatching(/^[0-9a-f]{32}$/)));
    expect(new Set(salts).size).toBe(10);
    expect(draw.data).toHaveLength(10);
    const guesses = buyerIds.map((buyerId) => rankUnder(draw.seed, SKU, { buyerId }));
    expect([...guesses, ...salts].filter((secret) => JSON.stringify(draw).includes(secret))).toEqual([]);
  });

  it.concurrent("keeps a buyer's first salt, through a repeat, a withdrawal and a rebuild", async () => {
    const sale = await openDraw({ stock: 0 });
    const [salt, other] = ['0123456789abcdef'.repeat(2), 'e'.repeat(32)];
    const entries = [
      await enter(sale, 'alice', { salt: salt.toUpperCase() }),
      await enter(sale, 'alice', { salt: other }),
    ];
    await withdraw(sale, 'alice');
    await shop.rebuild(sale);
    entries.push(await until(() => enter(sale, 'alice', { salt: other })));

    const { seed, data } = await start(sale);
    await withdraw(sale, 'alice');
    entries.push(await enter(sale, 'alice'), ...(await shop.admin.list(`/v1/admin/sales/${sale.id}/entries`)));

    expect(entries.map((entry) => entry.salt)).toEqual(Array(5).fill(salt));
    expect(data).toEqual(ranksOf(seed, [{ buyerId: 'alice', salt }]));
    await shop.expectBalanced(sale);
  });

  it.concurrent('ranks an entry that was stored without a salt as before, also when it enters again', async () => {
    const sale = await openDraw();
    await enter(sale, 'alice');
    await withdraw(sale, 'alice');
    await shop.untilPersisted(sale);
    await shop.sql('UPDATE line_entries SET salt = NULL WHERE sale_id = ?', [sale.id]);
    await shop.rebuild(sale);

    expect(await until(() => enter(sale, 'alice'))).toMatchObject({ state: 'waiting', salt: null });

    const { seed, data } = await start(sale);
    expect(data).toEqual(ranksOf(seed, [{ buyerId: 'alice' }]));
    expect((await shop.cli(['verify-draw', `${shop.url}/v1/sales/${sale.id}`, 'alice'])).code).toBe(0);
  });

  it.concurrent('refuses a salt that is not 32 hex digits', async () => {
    const sale = await openDraw();
    for (const salt of ['', 'a'.repeat(31), 'g'.repeat(32), `${'a'.repeat(32)}\n`, 7, null]) {
      expect(await invalidFields(tryEnter(sale, 'alice', { salt }))).toEqual(['salt']);
    }
  });

  it.concurrent('is not there for other sales, and refuses a bad cursor', async () => {
    const others = await Promise.all([openDraw({ line: 'waitlist' }), openDraw({ visibility: 'hidden' })]);
    for (const sale of [...others, { id: 'none' }]) {
      expect(outcomeOf(await shop.anonymous.get(drawPath(sale)))).toBe('not_found');
    }
    expect(outcomeOf(await tryEnter(others[1], 'alice'))).toBe('not_found');
    expect(await invalidFields(shop.anonymous.get(`${drawPath(await openDraw())}?cursor=x`))).toEqual(['cursor']);
  });
});

describe('the time of entry', () => {
  it('has no effect on a place', async () => {
    // A fixed seed and salt make the result the same in every run. Redis is rebuilt to take it up.
    const sale = await openDraw({ stock: 0 });
    await shop.sql('UPDATE sales SET seed = ? WHERE sale_id = ?', ['5eed'.repeat(16), sale.id]);
    await shop.deleteKeys(await shop.keys(sale));
    await until(() => edit(sale, { title: 'Seeded' }));
    const [groups, size] = [5, 100];
    const buyerIds = names('buyer', groups * size);
    for (let at = 0; at < buyerIds.length; at += 20) {
      await Promise.all(buyerIds.slice(at, at + 20).map((buyerId) => enter(sale, buyerId, { salt: '5a17'.repeat(8) })));
    }
    expect((await start(sale)).seed).toBe('5eed'.repeat(16));

    const entries = await shop.admin.list(`/v1/admin/sales/${sale.id}/entries?limit=1000`);
    const placeOf = new Map<string, number>(entries.map(({ buyerId, position }) => [buyerId, position - 1]));
    const places = buyerIds.map((buyerId) => placeOf.get(buyerId)!);
    expect(places.toSorted((a, b) => a - b)).toEqual([...buyerIds.keys()]);

    // Pearson's test of fifth by arrival against fifth by place. With 16 degrees of freedom, 32 is passed once in 100.
    const chiSquare = (placesByArrival: number[]) => {
      const cells = Array<number>(groups * groups).fill(0);
      for (const [at, place] of placesByArrival.entries()) {
        cells[Math.floor(at / size) * groups + Math.floor(place / size)]!++;
      }
      return cells.reduce((sum, seen) => sum + (seen - size / groups) ** 2 / (size / groups), 0);
    };
    expect(chiSquare(places)).toBeLessThan(32);
    // The control: a line in which only the first 50 to arrive are favoured.
    const favoured = [...buyerIds.keys()].sort(
      (a, b) => (a < 50 ? a - 50 : places[a]!) - (b < 50 ? b - 50 : places[b]!),
    );
    expect(chiSquare(places.map((_, at) => favoured.indexOf(at)))).toBeGreaterThan(32);
  });
});

describe('verify-draw', () => {
  const buyerIds = names('buyer', 6);
  let sale: Resource;
  let draw: any;
  let entries: Entrant[];
  let third: Entrant;

  beforeAll(async () => {
    sale = await openDraw({ stock: 2 });
    entries = await enterInTurn(sale, buyerIds);
    draw = await start(sale);
    third = entries.find(({ buyerId }) => buyerId === inRankOrder(draw.seed, SKU, entries)[2])!;
  });

  const verify = (...args: string[]) =>
    shop.cli(['verify-draw', `${shop.url}/v1/sales/${sale.id}`, third.buyerId, ...args]);

  /** Runs the command for the third in rank, against a server that publishes `published` in pages of two. */
  async function verifyAgainst(published: any, ...args: string[]) {
    const server = createServer((request, response) => {
      const at = Number(new URL(request.url!, 'http://localhost').searchParams.get('cursor'));
      const nextCursor = at + 2 < published.data.length ? String(at + 2) : null;
      response.end(JSON.stringify({ ...published, data: published.data.slice(at, at + 2), nextCursor }));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1/sales/${sale.id}`;
    return shop.cli(['verify-draw', url, third.buyerId, '--salt', third.salt!, ...args]).finally(() => server.close());
  }

  it("finds a buyer's place, from the service or from a true copy", async () => {
    const results = await Promise.all([
      verify('--salt', third.salt!.toUpperCase(), '--seed-hash', draw.seedHash),
      verifyAgainst(draw),
    ]);
    for (const result of results) {
      expect(result).toMatchObject({ code: 0, stdout: expect.stringContaining('place 3 of 6') });
    }
  });

  it('names a missing or malformed salt', async () => {
    expect(await Promise.all([verify(), verify('--salt', 'abc')])).toMatchObject([
      { code: 1, stderr: expect.stringContaining('--salt is missing') },
      { code: 2, stderr: expect.stringContaining('32 hex digits') },
    ]);
  });

  it('fails before the start', async () => {
    const result = await shop.cli(['verify-draw', `${shop.url}${drawPath(await openDraw())}`, 'alice']);
    expect(result).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('not been made yet') });
  });

  it('fails on an altered result', async () => {
    const seed = 'ab'.repeat(32);
    const data = ranksOf(seed, entries);
    const { 1: secondRank, 2: thirdRank } = draw.data;
    const alterations: [altered: object, complaint: string][] = [
      [{ seed, data }, 'does not match its hash'],
      [{ seed, data, seedHash: hashOfSeed(seed) }, 'not the one that was published'],
      [{ data: draw.data.toSpliced(1, 2, thirdRank, secondRank) }, 'not in order'],
      [{ data: draw.data.toSpliced(1, 0, secondRank) }, 'not in order'],
      [{ data: draw.data.toSpliced(2, 1) }, 'not in the draw'],
    ];
    const results = await Promise.all(
      alterations.map(([altered]) => verifyAgainst({ ...draw, ...altered }, '--seed-hash', draw.seedHash)),
    );
    expect(results).toEqual(
      alterations.map(([, complaint]) => ({ code: 1, stdout: '', stderr: expect.stringContaining(complaint) })),
    );
  });
});
