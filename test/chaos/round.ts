import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { bodyOf } from '../support/reply.js';
import { until } from '../support/until.js';
import { readBooks } from './books.js';
import { check, type Verdict } from './checker.js';
import type { Fault, Scene } from './faults.js';
import type { Action, Books, History } from './history.js';
import { offerWithRules, plainOffer } from './offers.js';
import { type Ack, ACK_SETTINGS, isUp, type Stage } from './stage.js';
import { Workload } from './workload.js';

const PATIENCE_MS = 90_000;
const PROBE_GAP_MS = 100;
const AFTERMATH_MS = 500;
// So that no fault meets a sale that has nothing to lose.
const ACTIONS_BEFORE_THE_FAULT: Action[] = ['purchase', 'cancel', 'pay', 'refund', 'enter'];

export interface Outcome extends Verdict {
  ack: Ack;
  recoveryMs: number;
  history: History;
  books: Books;
}

/**
 * One fault, struck while a crowd shops in a new sale under each setting, one plain and one with every rule.
 * It returns once the next fault may strike. The outcomes follow when the sales have closed,
 * so the next fault also meets their expiry and closing.
 */
export async function playRound<Redis, Mysql>(
  fault: Fault<Redis, Mysql>,
  scene: Scene<Redis, Mysql>,
): Promise<Promise<Outcome>[]> {
  const { stage, saleIds, dice } = scene;
  await Promise.all([stage.untilManned(), fault.prepare?.(scene)]);
  const ackWithRules = dice.pick(ACK_SETTINGS);
  const workloads = await Promise.all(
    ACK_SETTINGS.map(async (ack, at) => {
      const front = fault.isBehindNginx && (await stage.frontOf(ack));
      const offer = (ack === ackWithRules ? offerWithRules : plainOffer)(dice.fork(`offer of ${ack}`));
      return new Workload(
        saleIds[at]!,
        offer,
        stage.apis[ack],
        dice.fork(ack),
        front,
        Object.values(stage.apis).flat(),
      );
    }),
  );
  const forEachSale = <T>(step: (workload: Workload) => Promise<T>) => Promise.all(workloads.map(step));
  try {
    await forEachSale((workload) => openSale(stage, workload));
    await sleep(dice.between(0, 500));
    const sinceMs = await fault.strike(scene);
    await stage.untilManned();
    const recoveredAtMs = await forEachSale((workload) => untilRecovered(stage, workload));
    await Promise.all([sleep(AFTERMATH_MS), fault.mend?.(scene)]);
    await forEachSale((workload) => endSale(stage, workload));

    return workloads.map(async ({ saleId, history }, at) => {
      const ack = ACK_SETTINGS[at]!;
      const books = await booksOnceClosed(stage, saleId);
      const verdict = check(history, books, {
        mayLoseUnflushed: ack === 'redis' && fault.takesRedisData === true,
        hasTwoPrimaries: fault.hasTwoPrimaries === true,
        mayBreakRequests: !fault.isBehindNginx,
      });
      return { ...verdict, ack, recoveryMs: recoveredAtMs[at]! - sinceMs, history, books };
    });
  } finally {
    await forEachSale((workload) => workload.abandon());
  }
}

async function openSale({ shop }: Stage, workload: Workload): Promise<void> {
  await until(
    async () => [201, 409].includes((await shop.admin.post('/v1/admin/sales', workload.sale)).status),
    PATIENCE_MS,
  );
  await until(() => shop.readSale({ id: workload.saleId }), PATIENCE_MS);
  const [{ created_at }] = await shop.sql('SELECT created_at FROM sales WHERE sale_id = ?', [workload.saleId]);
  workload.start(Number(created_at));
  const { exchanges, terms } = workload.history;
  for (const wanted of ACTIONS_BEFORE_THE_FAULT.concat(terms.room ? ['exchange'] : [])) {
    await until(() => {
      const tries = exchanges.filter(({ action }) => action === wanted);
      if (tries.some(({ status }) => Number(status) < 300)) return true;
      throw new Error(`No ${wanted} has succeeded. The last: ${JSON.stringify(tries.at(-1) ?? exchanges.at(-1))}`);
    }, PATIENCE_MS);
  }
}

/** The moment at which every instance that is up has sold again, and MySQL has those orders. */
async function untilRecovered({ shop }: Stage, workload: Workload): Promise<number> {
  const deadlineMs = Date.now() + PATIENCE_MS;
  await Promise.all(
    workload.instances.filter(isUp).map(async (instance) => {
      const ids: string[] = [];
      while (ids.length === 0 || (await shop.sql(`SELECT 1 FROM orders WHERE id IN (${ids.join()})`)).length === 0) {
        assert.ok(Date.now() < deadlineMs, `Process ${instance.pid} did not recover in ${PATIENCE_MS} ms`);
        const id = await workload.probe(instance);
        if (id) ids.push(id);
        await sleep(PROBE_GAP_MS);
      }
    }),
  );
  return Date.now();
}

async function endSale({ shop }: Stage, workload: Workload): Promise<void> {
  let hasStopped = false;
  void workload.stop().then(() => (hasStopped = true));
  await until(() => hasStopped, PATIENCE_MS);
  const sale = { id: workload.saleId };
  // The checker sees only MySQL. The service's own audit adds whether Redis holds the same.
  assert.deepEqual((await until(() => shop.audit(sale), PATIENCE_MS)).findings, []);
  // An end is answered once MySQL has it, and with it all that came before.
  await until(() => bodyOf(shop.control(sale, 'end')), PATIENCE_MS);
}

async function booksOnceClosed({ shop }: Stage, saleId: string): Promise<Books> {
  return until(async () => {
    await sleep(250);
    const [{ state }] = await shop.sql('SELECT state FROM ledgers WHERE sale_id = ?', [saleId]);
    assert.equal(state, 'closed', `${saleId} has not closed`);
    return readBooks((statement, values) => shop.sql(statement, values), saleId);
  }, 3 * PATIENCE_MS);
}
