import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { createContext, runInContext } from 'node:vm';
import type { BuyerClient, BuyerOptions, Result, Send } from '../../src/client/index.js';
import { inSeconds, signToken, SKU, unique, useSharedShop } from '../support/index.js';

const ROOT = join(import.meta.dirname, '../..');

// A new realm has nothing of the web or of Node, but it has what the language gained after ES2020.
const BACK_TO_ES2020 = `
  const remove = (owner, names) => names.split(' ').forEach((name) => delete owner[name]);
  for (const { prototype } of [Array, String, Object.getPrototypeOf(Uint8Array)]) {
    remove(prototype, 'at findLast findLastIndex toReversed toSorted toSpliced with replaceAll toWellFormed');
  }
  remove(Object, 'hasOwn groupBy');
  remove(Promise, 'any withResolvers try');
  remove(Uint8Array.prototype, 'toHex toBase64');
  remove(globalThis, 'AggregateError WeakRef FinalizationRegistry Iterator console');
`;

const shop = useSharedShop();
const realm = createContext({ setTimeout, clearTimeout });

beforeAll(() => {
  const flags = ['--bundle', '--target=es2020', '--global-name=flashsale', '--log-level=error'];
  const bundle = execFileSync(join(ROOT, 'node_modules/.bin/esbuild'), ['src/client/index.ts', ...flags], {
    cwd: ROOT,
  });
  runInContext(BACK_TO_ES2020, realm);
  runInContext(bundle.toString(), realm);
});

/** Some runtimes keep the case of a header's name, so this one changes it. */
const send: Send = async ({ url, ...request }) => {
  const response = await fetch(url, request);
  const headers = Object.fromEntries([...response.headers].map(([name, value]) => [name.toUpperCase(), value]));
  return { status: response.status, headers, body: await response.text() };
};

function bareClient(options: Partial<BuyerOptions> = {}): BuyerClient {
  const token = signToken({ sub: unique('buyer') });
  return new realm.flashsale.BuyerClient({ baseUrl: shop.url, token, send, randomBytes, ...options });
}

async function dataOf<T>(pending: Promise<Result<T>>): Promise<T> {
  const result = await pending;
  if (!result.ok) throw new Error(result.problem.detail);
  return result.data;
}

describe('the client with only ES2020 and timers', () => {
  it('buys once when the first reply is lost, and reads a refusal', async () => {
    const sale = await shop.openSale({ stock: 1 });
    let attempts = 0;
    const losing: Send = async (request) => {
      const reply = await send(request);
      if (++attempts === 1) throw new Error('request:fail');
      return reply;
    };

    expect(await bareClient({ send: losing }).buy(sale.id, { sku: SKU })).toMatchObject({ ok: true, replayed: true });

    expect(await bareClient().buy(sale.id, { sku: SKU })).toMatchObject({ status: 409, problem: { code: 'sold_out' } });
  });

  it('enters a draw with a salt from randomBytes', async () => {
    const { id } = await shop.openSale({ line: 'draw', startsAt: inSeconds(600) });
    const client = bareClient({ randomBytes: async (count) => new Uint8Array(count).fill(10).buffer });

    await dataOf(client.enterLine(id, { sku: SKU }));

    expect(await dataOf(client.getEntry(id))).toMatchObject({ state: 'waiting', salt: '0a'.repeat(16) });
  });

  it('waits for a pass and buys with it', async () => {
    const { id } = await shop.openSale({ room: { admitPerSecond: 100 } });
    const client = bareClient();

    const { pass } = await dataOf(client.waitForPass(id));

    expect(await dataOf(client.buy(id, { sku: SKU, pass }))).toMatchObject({ status: 'pending_payment' });
  });

  it('asks for solveWork, and hands it the challenge', async () => {
    const { id } = await shop.openSale({ room: { admitPerSecond: 100 }, challenge: 'work' });
    await expect(bareClient().waitForPass(id)).rejects.toMatchObject({
      message: expect.stringContaining('pass `solveWork`'),
    });
    const client = bareClient({ solveWork: async (challenge) => JSON.stringify(challenge) });

    const answer = await dataOf(client.solveChallenge(id));

    expect(JSON.parse(answer)).toMatchObject({
      parameters: { cost: expect.any(Number) },
      signature: expect.any(String),
    });
  });

  it('asks for randomBytes, and for enough of them', async () => {
    const buy = async (options: Partial<BuyerOptions>) => bareClient(options).buy('sale', { sku: SKU });

    await expect(buy({ randomBytes: undefined })).rejects.toMatchObject({
      message: expect.stringContaining('pass `randomBytes`'),
    });
    await expect(buy({ randomBytes: () => new Uint8Array() })).rejects.toMatchObject({
      message: expect.stringContaining('gave 0 bytes'),
    });
  });

  it('escapes a query, gives up on silence, and stops when aborted', async () => {
    const urls: string[] = [];
    const silent: Send = ({ url }) => new Promise(() => urls.push(url));
    expect(await bareClient({ send: silent, timeoutMs: 20, retries: 0 }).listSales({ cursor: 'a&b +' })).toMatchObject({
      status: 0,
      problem: { detail: expect.stringContaining('timed out') },
    });
    expect(urls).toEqual([`${shop.url}/v1/sales?cursor=a%26b%20%2B`]);

    const stop = new AbortController();
    const leaving: Send = () => new Promise(() => stop.abort(new Error('left the page')));
    await expect(bareClient({ send: leaving }).getTime({ signal: stop.signal })).rejects.toThrow('left the page');
  });
});
