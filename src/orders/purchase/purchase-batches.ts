import { Injectable } from '@nestjs/common';
import { Settings } from '../../config/settings.js';
import { LoadShedder } from '../../http/crowd/load-shedder.js';
import { Problem } from '../../http/problems/problem.js';
import { Ids } from '../../ids/ids.js';
import { Ledger } from '../../ledger/ledger.js';
import { saleScript } from '../../ledger/sale-script.js';
import type { Answer } from '../../ledger/sale-store.js';
import { Unavailable } from '../../runtime/unavailable.js';
import { Acknowledgement } from '../acknowledgement.js';
import { Gate } from './gate.js';
import type { Objection, Purchase, PurchaseOutcome } from './purchase.js';
import { outcomeOf, purchaseText } from './reserve-protocol.js';

// A batch keeps Redis busy for a millisecond or two.
const BATCH_ORDERS = 256;
const BATCH_LENGTH = 512 * 1024;
// While Redis decides one batch, the next is on its way. More would only make them smaller.
const BATCHES_AT_ONCE = 2;
// Behind a long queue a few turns more are nothing to a buyer, and they fill the batch.
const TURNS_BEHIND_LONG_QUEUE = 4;
const MAX_UNANSWERED = 16_384;
const MAX_UNANSWERED_LENGTH = 64 * 1024 * 1024;

const RESERVE = saleScript(import.meta.url, 'reserve');
const TOO_MANY = new Unavailable('too many purchases are waiting');
const HUNG_UP = Problem.unavailable('The caller hung up before its turn.');

interface Waiting {
  purchase: Purchase;
  orderId: string;
  text: string;
  resolve: (outcome: PurchaseOutcome) => void;
  reject: (error: unknown) => void;
}

interface SaleQueue {
  waiting: Waiting[];
  running: number;
  isScheduled: boolean;
}

/** Purchases that arrive in one turn of the event loop go to Redis together, and pay its round trip and fsync once. */
@Injectable()
export class PurchaseBatches {
  private readonly queues = new Map<string, SaleQueue>();
  private unanswered = 0;
  private unansweredLength = 0;

  constructor(
    private readonly ledger: Ledger,
    private readonly gate: Gate,
    private readonly ids: Ids,
    private readonly acknowledgement: Acknowledgement,
    private readonly shedder: LoadShedder,
    private readonly settings: Settings,
  ) {}

  reserve(purchase: Purchase, objection?: Objection, fromMs?: number): Promise<PurchaseOutcome> {
    if (this.unanswered >= MAX_UNANSWERED || this.unansweredLength >= MAX_UNANSWERED_LENGTH) throw TOO_MANY;
    const orderIds = purchase.items.map(() => this.ids.next());
    const text = purchaseText(orderIds, purchase, objection, fromMs);
    let queue = this.queues.get(purchase.saleId);
    if (!queue) this.queues.set(purchase.saleId, (queue = { waiting: [], running: 0, isScheduled: false }));
    this.shedder.noteOrder();
    this.shedder.noteUnanswered(++this.unanswered);
    this.unansweredLength += text.length;
    this.schedule(purchase.saleId, queue);
    return new Promise((resolve, reject) =>
      queue.waiting.push({ purchase, orderId: orderIds[0]!, text, resolve, reject }),
    );
  }

  private schedule(saleId: string, queue: SaleQueue): void {
    if (queue.isScheduled) return;
    queue.isScheduled = true;
    this.shedder.atNextTurn(() => this.endTurn(saleId, queue, 1));
  }

  private endTurn(saleId: string, queue: SaleQueue, turns: number): void {
    if (this.shedder.isQueueLong && turns < TURNS_BEHIND_LONG_QUEUE && queue.waiting.length < BATCH_ORDERS) {
      return this.shedder.atNextTurn(() => this.endTurn(saleId, queue, turns + 1));
    }
    queue.isScheduled = false;
    this.dispatch(saleId, queue);
  }

  /** Each has waited for a turn, so a hang-up that came right behind its request has been seen. */
  private dispatch(saleId: string, queue: SaleQueue): void {
    while (queue.waiting.length > 0 && queue.running < BATCHES_AT_ONCE) {
      const batch = takeBatch(queue);
      this.fail(batch.filter(hasHungUp), HUNG_UP);
      const wanted = batch.filter((waiting) => !hasHungUp(waiting));
      if (wanted.length > 0) void this.send(saleId, queue, wanted);
    }
    if (queue.running === 0) this.queues.delete(saleId);
  }

  private async send(saleId: string, queue: SaleQueue, batch: Waiting[]): Promise<void> {
    let answer: Answer | undefined;
    let gone: PurchaseOutcome = { kind: 'ended' };
    queue.running++;
    try {
      const texts = batch.map(({ text }) => text).join('\n');
      const { needsMysql } = this.acknowledgement;
      const args = [this.settings.maxBacklog, texts, Number(needsMysql)];
      answer = await this.ledger.run(saleId, RESERVE, args, needsMysql ? 'caller' : 'job');
      if (!answer && !(await this.gate.renew(saleId)).definition) gone = { kind: 'no_sale' };
    } catch (error) {
      // Those behind would meet the same fault, and have waited as long already.
      return this.fail([...batch, ...queue.waiting.splice(0)], error);
    } finally {
      queue.running--;
      if (!queue.isScheduled) this.dispatch(saleId, queue);
    }
    if (answer) await this.settle(batch, answer);
    else for (const waiting of batch) this.resolve(waiting, gone);
  }

  private async settle(batch: Waiting[], answer: Answer): Promise<void> {
    const [, , joinedResults = '', changes] = answer.values;
    const results = joinedResults.split('\n');
    const unstored = new Map<Waiting, PurchaseOutcome>();
    batch.forEach((waiting, at) => {
      const { purchase, orderId } = waiting;
      const outcome = outcomeOf(results[at]!, orderId, purchase, answer);
      if (outcome.kind === 'created') this.gate.noteWinner(answer.saleId, purchase.buyerId);
      if (outcome.kind === 'sold_out') this.gate.noteSoldOut(answer.saleId, outcome.sku ?? purchase.items[0]!.sku);
      if (this.acknowledgement.needsMysql && 'orders' in outcome) unstored.set(waiting, outcome);
      else this.resolve(waiting, outcome);
    });
    if (unstored.size === 0) return;
    await this.acknowledgement.due(answer, changes).then(
      () => unstored.forEach((outcome, waiting) => this.resolve(waiting, outcome)),
      (error: unknown) => this.fail([...unstored.keys()], error),
    );
  }

  private resolve(waiting: Waiting, outcome: PurchaseOutcome): void {
    this.release(waiting);
    waiting.resolve(outcome);
  }

  private fail(all: Waiting[], error: unknown): void {
    for (const waiting of all) {
      this.release(waiting);
      waiting.reject(error);
    }
  }

  private release({ text }: Waiting): void {
    this.shedder.noteUnanswered(--this.unanswered);
    this.unansweredLength -= text.length;
  }
}

/** Their order would hold the stock until it expired, and nobody would know of it. */
function hasHungUp({ purchase }: Waiting): boolean {
  return purchase.connection?.writable === false;
}

function takeBatch({ waiting }: SaleQueue): Waiting[] {
  let count = 0;
  for (let orders = 0, length = 0; count < waiting.length && orders < BATCH_ORDERS && length < BATCH_LENGTH; count++) {
    const { purchase, text } = waiting[count]!;
    orders += purchase.items.length;
    // Each order of a cart gets a copy of the metadata.
    length += text.length * purchase.items.length;
  }
  return waiting.splice(0, count);
}
