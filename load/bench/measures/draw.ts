import type { Redis } from 'ioredis';
import { type Admin, SKU } from '../../support/admin.js';
import { openDraw, rankOf, startDraw } from '../../support/draws.js';
import { formatNumber } from '../../support/figures.js';
import { until } from '../../support/until.js';
import type { Bench, Measure } from '../bench.js';

const ENTRIES = 1_000_000;
const STOCK = 50_000;
const FIRST_BUYER = 100_000_000;
const ROWS_PER_INSERT = 5000;
const LOGGED_FROM_US = 2000;
const STEP_TIMEOUT_MS = 900_000;

export default {
  summary: 'a draw of 1,000,000 entries is loaded, served in order through a kill -9, and never blocks Redis for long',
  onRequest: true,

  async run(bench) {
    const { report, stores } = bench;
    const first = await bench.startProduct();
    const { database } = first;
    const redis = stores.redisMasters[0] as Redis;
    const { saleId } = await openDraw(first.admin, STOCK);
    const ranked = await storeEntries(bench, database, saleId);
    const storedWaiting = async (): Promise<number> => {
      const sql = `SELECT waiting FROM ${database}.stock WHERE sale_id = ?`;
      return Number((await stores.query<{ waiting: number }>(sql, [saleId]))[0]?.waiting);
    };
    const steps: string[] = [];
    const step = async (what: string, work: () => Promise<void>): Promise<void> => {
      await redis.slowlog('RESET');
      const startedAt = performance.now();
      await work();
      steps.push(`${what} took ${formatNumber((performance.now() - startedAt) / 1000, 1)} s`);
      const calls = (await redis.slowlog('GET', -1)) as [id: number, at: number, microseconds: number][];
      const longestUs = calls.reduce((longest, [, , us]) => Math.max(longest, us), LOGGED_FROM_US);
      report.figure(`Longest Redis call, ${what}`, longestUs / 1000, 'ms');
    };
    await redis.config('SET', 'slowlog-log-slower-than', LOGGED_FROM_US, 'slowlog-max-len', 100_000);

    await step('loading 1,000,000 entries', async () => {
      await redis.unlink(await redis.keys(`${database}:{${saleId}}:*`));
      const answers = (): Promise<boolean> => first.admin.stock(saleId).then(Boolean, () => false);
      await until('the sale is rebuilt', answers, STEP_TIMEOUT_MS);
    });
    const redisMb = (await stores.redisInfo('memory', /^used_memory:(\d+)/)) / 1e6;

    let { admin } = first;
    await step('serving 50,000 of them', async () => {
      await startDraw(admin, saleId);
      await until('a tenth is served', async () => (await storedWaiting()) <= ENTRIES - STOCK / 10, STEP_TIMEOUT_MS);
      process.kill(first.pid, 'SIGKILL');
      // The line runs only a few thousand changes ahead of MySQL.
      if ((await storedWaiting()) <= ENTRIES - STOCK / 2) throw new Error('The kill came too late');
      ({ admin } = await bench.startInstance(database));
      await until('all are served', async () => (await storedWaiting()) === ENTRIES - STOCK, STEP_TIMEOUT_MS);
    });
    const served = await buyersServed(admin, saleId);
    const misplaced = served.filter((buyerId, at) => buyerId !== ranked[at]).length;
    report.mustBeZero('Orders of the draw missing or out of turn', misplaced + Math.abs(STOCK - served.length));

    await step('releasing the next 50,000', async () => {
      await admin.call('POST', `/sales/${saleId}/end`);
      await until('they are released', async () => (await storedWaiting()) <= ENTRIES - 2 * STOCK, STEP_TIMEOUT_MS);
    });
    report.note(`draw: ${steps.join(', ')}. The entries took ${formatNumber(redisMb)} MB of Redis.`);
  },
} satisfies Measure;

/** Writes the entries straight to MySQL, since a million requests would take minutes. Gives the buyers by rank. */
async function storeEntries({ stores }: Bench, database: string, saleId: string): Promise<string[]> {
  const sql = `SELECT seed FROM ${database}.sales WHERE sale_id = ?`;
  const seed = (await stores.query<{ seed: string }>(sql, [saleId]))[0]?.seed ?? '';
  const entries = Array.from({ length: ENTRIES }, (_, at) => {
    const buyerId = String(FIRST_BUYER + at);
    const salt = at.toString(16).padStart(32, '0');
    return { buyerId, salt, rank: rankOf(seed, buyerId, salt) };
  });
  const nowMs = Date.now();
  for (let at = 0; at < ENTRIES; at += ROWS_PER_INSERT) {
    const rows = entries
      .slice(at, at + ROWS_PER_INSERT)
      .map(
        ({ buyerId, salt, rank }) =>
          `('${saleId}','${buyerId}','${SKU}',1,'waiting','0${rank}',${nowMs},${nowMs},'${SKU}','${rank}','${salt}')`,
      );
    await stores.query(
      `INSERT INTO ${database}.line_entries
       (sale_id, buyer_id, sku, quantity, state, place, created_at, updated_at, draw_sku, draw_rank, salt) VALUES ${rows.join()}`,
    );
  }
  await stores.query(`UPDATE ${database}.stock SET waiting = ? WHERE sale_id = ?`, [ENTRIES, saleId]);
  return entries.sort((a, b) => (a.rank < b.rank ? -1 : 1)).map(({ buyerId }) => buyerId);
}

async function buyersServed(admin: Admin, saleId: string): Promise<string[]> {
  const buyerIds: string[] = [];
  const query = new URLSearchParams({ saleId, type: 'order.created', limit: '1000' });
  for (;;) {
    const page = await admin.call<{ data: { data: { buyerId: string } }[]; nextCursor: string }>(
      'GET',
      `/events?${query.toString()}`,
    );
    if (page.data.length === 0) return buyerIds;
    buyerIds.push(...page.data.map(({ data }) => data.buyerId));
    query.set('cursor', page.nextCursor);
  }
}
