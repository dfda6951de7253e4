import { createHash, createHmac } from 'node:crypto';
import { type Admin, SKU } from './admin.js';
import { bookRows, type OrderEntry, untilFlushed } from './books.js';
import type { Buyer } from './buyers.js';
import { exactly, type Row } from './scenario.js';
import type { Target } from './target.js';
import { within } from './until.js';

const SERVE_TIMEOUT_MS = 60_000;

interface Entry {
  buyerId: string;
  orderId: string | null;
  salt: string;
}

export interface Draw {
  saleId: string;
  stock: number;
  /** As published before anyone entered. */
  seedHash: string;
}

export function rankOf(seed: string, buyerId: string, salt: string): string {
  return createHmac('sha256', Buffer.from(seed, 'hex')).update(`${SKU}\n${buyerId}\n${salt}`).digest('hex');
}

/** A draw that takes entries until `startDraw`. */
export async function openDraw(admin: Admin, stock: number): Promise<Draw> {
  const saleId = await admin.openSale({ stock, line: 'draw', startsAt: new Date(Date.now() + 3_600_000) });
  return { saleId, stock, seedHash: (await published(admin, saleId)).seedHash };
}

export async function startDraw(admin: Admin, saleId: string): Promise<void> {
  await admin.call('PATCH', `/sales/${saleId}`, { startsAt: new Date(Date.now() - 1000) });
}

/** Waits until a started draw is served, and holds its orders against the ranks that the public seed gives. */
export async function judgeDraw(
  target: Target,
  { saleId, stock, seedHash }: Draw,
  entrants: Buyer[],
): Promise<{ winnerIds: Set<string>; rows: Row[] }> {
  const { admin } = target;
  await within(SERVE_TIMEOUT_MS, async () => (await admin.stock(saleId)).available === 0, 100);
  await untilFlushed(target, saleId);
  const { seed = '' } = await published(admin, saleId);
  const entries = await entriesOf(admin, saleId);
  const told = entries.flatMap(({ buyerId, orderId }): OrderEntry[] =>
    orderId === null ? [] : [{ id: orderId, buyerId, status: 'pending_payment' }],
  );
  const winnerIds = new Set(told.map(({ buyerId }) => buyerId));
  const lowest = entries
    .map(({ buyerId, salt }) => ({ id: buyerId, rank: rankOf(seed, buyerId, salt) }))
    .sort((a, b) => (a.rank < b.rank ? -1 : 1))
    .slice(0, stock);
  const rows = [
    exactly('Entries', entries.length, entrants.length),
    exactly('Seeds that match the earlier hash', Number(hashOf(seed) === seedHash), 1),
    exactly('Winners among the lowest ranks', lowest.filter(({ id }) => winnerIds.has(id)).length, stock),
    ...(await bookRows(target, saleId, told, { available: 0, reserved: stock, sold: 0 })),
  ];
  return { winnerIds, rows };
}

async function entriesOf(admin: Admin, saleId: string): Promise<Entry[]> {
  const entries: Entry[] = [];
  for (let query = 'limit=1000'; ;) {
    const page = await admin.call<{ data: Entry[]; nextCursor: string | null }>(
      'GET',
      `/sales/${saleId}/entries?${query}`,
    );
    entries.push(...page.data);
    if (!page.nextCursor) return entries;
    query = `limit=1000&cursor=${page.nextCursor}`;
  }
}

function hashOf(seed: string): string {
  return createHash('sha256').update(seed, 'hex').digest('hex');
}

async function published({ url }: Admin, saleId: string): Promise<{ seedHash: string; seed?: string }> {
  const reply = await fetch(`${url}/v1/sales/${saleId}/draw?limit=1`);
  if (!reply.ok) throw new Error(`The draw answered ${reply.status}: ${await reply.text()}`);
  return (await reply.json()) as { seedHash: string; seed?: string };
}
