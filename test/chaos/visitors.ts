import { setTimeout as sleep } from 'node:timers/promises';
import { signToken } from '../support/tokens.js';
import type { Dice } from './dice.js';
import { isUp, ROOM_SECRET } from './stage.js';
import type { Call, Workload } from './workload.js';

// More come than the room admits, so that the fault finds some waiting and some on their way in.
const AT_THE_OPENING = 8;
const ARRIVAL_GAP_MS = 300;
const MAX_INSIDE = 16;
const ASK_GAP_MS = 600;
const POLL_GAP_MS = 150;

/** The other shoppers carry one like this, so that their timing is not the room's. */
export function passOfTheHouse(saleId: string, createdAtMs: number, buyerId: string): string {
  return signToken({ sub: buyerId, aud: saleId, sale_created_at: createdAtMs }, ROOM_SECRET);
}

/** Buyers who go through the sale's waiting room, while each instance is asked where the front is. */
export class Visitors {
  private readonly inside = new Set<Promise<unknown>>();
  private readonly path: string;

  constructor(
    private readonly workload: Workload,
    private readonly dice: Dice,
  ) {
    this.path = `/v1/sales/${workload.saleId}/room`;
  }

  /** Ends when the last who came before closing time has bought. */
  async run(closingTime: AbortSignal): Promise<void> {
    let isOver = false;
    const watching = this.workload.instances.map(async (instance, at) => {
      const poll: Call = { action: 'poll', intent: `instance-${at}`, buyerId: '', method: 'GET', path: this.path };
      while (!isOver) {
        if (isUp(instance) && !this.workload.front) await this.workload.send(poll, instance.url);
        await sleep(POLL_GAP_MS);
      }
    });
    for (let n = 0; !closingTime.aborted; await sleep(n < AT_THE_OPENING ? 5 : ARRIVAL_GAP_MS)) {
      if (this.inside.size >= MAX_INSIDE) continue;
      const visit: Promise<unknown> = this.visit(`visitor-${n}`, this.dice.fork(n++)).then(() =>
        this.inside.delete(visit),
      );
      this.inside.add(visit);
    }
    await Promise.all(this.inside);
    isOver = true;
    await Promise.all(watching);
  }

  private async visit(buyerId: string, dice: Dice): Promise<void> {
    const { workload } = this;
    const post = (action: Call['action'], route: string, body: Call['body'], place?: number) => {
      const [path, about] = [`${this.path}/${route}`, { tier: 'gold', place }];
      return workload.insist({ action, intent: buyerId, buyerId, method: 'POST', path, body, about }, dice);
    };
    const { status, body: joined } = await post('join', 'tickets', {});
    if (status !== 201) return;
    let reply;
    do {
      await sleep(ASK_GAP_MS);
      reply = await post('exchange', 'passes', { ticket: joined.ticket }, joined.place);
    } while (reply.body?.code === 'waiting' && !workload.isAbandoned);
    if (reply.status !== 201) return;
    const body = { sku: 'PLENTY', quantity: 1, pass: reply.body.pass };
    await workload.insist(workload.purchase(`key-of-${buyerId}`, buyerId, { body, tier: 'gold' }), dice);
  }
}
