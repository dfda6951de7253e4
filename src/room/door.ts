import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { Ledger } from '../ledger/ledger.js';
import { saleScript } from '../ledger/sale-script.js';
import type { Room } from './rooms.js';
import type { Ticket } from './tickets.js';

const BATCH_TICKETS = 2000;
const BATCH_GAP_MS = 10;
const QUEUE_GAP_MS = 100;
const MAX_WAIT_MS = 2000;
const MAX_QUEUED = 10_000;

const ADMIT = saleScript(import.meta.url, 'admit');

/** The end of the pass, or why there is none. */
export type Admission = number | 'waiting' | 'lapsed' | 'taken' | 'sold_out' | 'ended' | 'no_room';

interface QueuedTicket {
  place: number;
  text: string;
  untilMs: number;
  resolve: (admission: Admission) => void;
  reject: (error: unknown) => void;
}

/**
 * Takes tickets whose turn has come to Redis, in batches. Those beyond the rate wait here for a moment, lowest place
 * first, so that passes go out evenly and asking often gains nothing.
 */
@Injectable()
export class Door {
  private readonly queues = new Map<string, QueuedTicket[]>();

  constructor(private readonly ledger: Ledger) {}

  admit(
    { saleId, sale, front }: Room,
    buyerId: string,
    place: number,
    { issuedAtMs, lotId }: Ticket,
  ): Promise<Admission> {
    const queue = this.queues.get(saleId) ?? [];
    if (queue.length >= MAX_QUEUED) return Promise.resolve('waiting');
    // Redis need not know who was let in, and so has no name to erase.
    const digestOf = (name: string): string => hash('sha256', sale.seed + name, 'base64url').slice(0, 22);
    const holder = digestOf(lotId ? `\t${lotId}` : buyerId);
    const account = lotId ? digestOf(`${buyerId}\t${lotId}`) : '';
    const text = `${holder}\t${issuedAtMs}\t${place < front.lapsed ? 1 : 0}\t${account}`;
    return new Promise((resolve, reject) => {
      queue.push({ place, text, untilMs: performance.now() + MAX_WAIT_MS, resolve, reject });
      if (!this.queues.has(saleId)) void this.serve(saleId, queue);
    });
  }

  private async serve(saleId: string, queue: QueuedTicket[]): Promise<void> {
    this.queues.set(saleId, queue);
    while (queue.length > 0) {
      const batch = queue.sort((left, right) => left.place - right.place).splice(0, BATCH_TICKETS);
      const left = await this.send(saleId, batch, queue.length).catch((error: unknown) => {
        for (const { reject } of [...batch, ...queue.splice(0)]) reject(error);
        return [];
      });
      const nowMs = performance.now();
      for (const ticket of [...left, ...queue.splice(0)]) {
        if (nowMs < ticket.untilMs) queue.push(ticket);
        else ticket.resolve('waiting');
      }
      await sleep(left.length > 0 ? QUEUE_GAP_MS : BATCH_GAP_MS);
    }
    this.queues.delete(saleId);
  }

  /** Gives back those that only the rate holds up. */
  private async send(saleId: string, batch: QueuedTicket[], behind: number): Promise<QueuedTicket[]> {
    // A buyer who asks many times at once counts once in the queue's length.
    const texts = [...new Set(batch.map(({ text }) => text))];
    const answer = await this.ledger.run(saleId, ADMIT, [texts.join('\n'), behind, QUEUE_GAP_MS]);
    const [state = 'ended', ...values] = answer?.values ?? [];
    const results = new Map(texts.map((text, at) => [text, values[at]]));
    return batch.filter(({ text, resolve }) => {
      const admission = admissionOf(state, results.get(text));
      if (admission) resolve(admission);
      return !admission;
    });
  }
}

function admissionOf(state: string, result = ''): Admission | undefined {
  if (state === 'ended' || state === 'sold_out' || state === 'no_room') return state;
  if (result !== '') return result === 'lapsed' || result === 'taken' ? result : Number(result);
  return state === 'admitting' ? undefined : 'waiting';
}
