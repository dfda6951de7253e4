import type { Draw } from '../client/resources.js';
import { rankOf, seedHashOf } from '../line/draw-rank.js';
import { print } from './output.js';

const REQUEST_TIMEOUT_MS = 30_000;
const HEX_32_BYTES = /^[0-9a-f]{64}$/;

/** Checks a published draw as a buyer can: from public data and their own salt. `seedHash` is the one that they noted before the start. */
export async function verifyDraw(
  saleUrl: string,
  buyerId: string,
  { seedHash, salt }: { seedHash?: string; salt?: string },
): Promise<number> {
  const url = new URL(saleUrl);
  url.pathname = `${url.pathname.replace(/(\/draw)?\/*$/, '')}/draw`;
  const first = await fetchPage(url);
  const { seed } = first;
  if (typeof seed !== 'string') throw new Error(`the draw has not been made yet; its seed hash is ${first.seedHash}`);
  if (!HEX_32_BYTES.test(seed) || seedHashOf(seed) !== first.seedHash)
    throw new Error('the seed does not match its hash');
  if (seedHash !== undefined && seedHash !== first.seedHash)
    throw new Error('the seed hash is not the one that was published before');

  const lines = new Map<string, { own: string; last: string; count: number; place?: number }>();
  for await (const { sku, rank } of ranksOf(url, first)) {
    const line = lines.get(sku) ?? { own: rankOf(seed, sku, buyerId, salt?.toLowerCase()), last: '', count: 0 };
    lines.set(sku, line);
    if (!HEX_32_BYTES.test(rank) || rank <= line.last)
      throw new Error(`the ranks of ${JSON.stringify(sku)} are not in order`);
    line.last = rank;
    line.count++;
    if (rank === line.own) line.place = line.count;
  }

  const found = [...lines].find(([, { place }]) => place !== undefined);
  if (!found) {
    const cause = salt === undefined ? '--salt is missing' : 'the salt is not theirs';
    throw new Error(
      `this buyer's rank is not in the draw: ${cause}, they did not enter before the start, or it was altered`,
    );
  }
  const [sku, { own, place, count }] = found;
  print(`The seed matches its hash ${first.seedHash}, and the ranks are in order.`);
  print(`Buyer ${buyerId} has place ${place} of ${count} for ${JSON.stringify(sku)}, with the rank ${own}.`);
  return 0;
}

async function* ranksOf(url: URL, first: Draw): AsyncGenerator<{ sku: string; rank: string }> {
  for (let page = first; ; page = await fetchPage(url, page.nextCursor)) {
    if (page.seed !== first.seed || page.seedHash !== first.seedHash) throw new Error('the seed changed between pages');
    yield* page.data ?? [];
    if (!page.nextCursor || !page.data?.length) return;
  }
}

async function fetchPage(drawUrl: URL, cursor?: string): Promise<Draw> {
  const url = new URL(drawUrl);
  url.search = new URLSearchParams({ limit: '1000', ...(cursor && { cursor }) }).toString();
  const response = await fetch(url, { signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) }).catch((error: Error) => {
    throw new Error(`${url.origin} cannot be reached: ${((error.cause ?? error) as Error).message}`);
  });
  if (!response.ok)
    throw new Error(
      `${url.pathname} answered ${response.status}; give the URL of a sale with a draw, such as ${url.origin}/v1/sales/double-11`,
    );
  return (await response.json()) as Draw;
}
