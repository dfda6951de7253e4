import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { request as httpRequest } from 'undici';
import type { Instance } from '../support/instance.js';
import { saleBody } from '../support/shop.js';
import { ADMIN_TOKEN, signToken } from '../support/tokens.js';
import type { Dice } from './dice.js';
import type { Action, Exchange, History } from './history.js';
import { isUp } from './stage.js';

const PRICE = 1000;
const PAYMENT_WINDOW_MS = 2000;
const MEAN_ARRIVAL_GAP_MS = 50;
// On a slow machine arrivals wait for room, or retries would keep the service from ever catching up.
const MAX_WAITING = 8;
const SILENCE_MS = 20_000;
// Few enough that they race each other for their limit.
const REGULARS = 6;

interface Call {
  action: Action;
  intent: string;
  buyerId: string;
  method: 'POST' | 'DELETE';
  path: string;
  body?: Record<string, unknown>;
  /** What the checker must know beside the body. */
  about?: Record<string, unknown>;
}

/** A crowd that buys, retries, cancels, pays, refunds and waits in line in one sale, and records every reply. */
export class Workload {
  readonly history: History;
  private readonly shoppers = new Set<Promise<void>>();
  private arriving?: Promise<void>;
  private readonly closingTime = new AbortController();
  private isAbandoned = false;
  private waitingForReplies = 0;
  private probes = 0;

  constructor(
    readonly saleId: string,
    readonly instances: Instance[],
    private readonly dice: Dice,
  ) {
    // SCARCE sells out and comes back all the time, and QUEUED has a line for most of the run.
    const stock = { PLENTY: 1_000_000, SCARCE: dice.between(6, 20), QUEUED: dice.between(2, 4) };
    this.history = { stock, limitPerBuyer: 2, exchanges: [] };
    setMaxListeners(0, this.closingTime.signal);
  }

  get sale() {
    return saleBody({
      id: this.saleId,
      line: 'waitlist',
      limitPerBuyer: this.history.limitPerBuyer,
      paymentWindowSeconds: PAYMENT_WINDOW_MS / 1000,
      latePaymentSeconds: 0,
      items: Object.entries(this.history.stock).map(([sku, stock]) => ({ sku, stock, price: PRICE })),
    });
  }

  /** Shoppers arrive at their own pace, unless many are still waiting for an answer. */
  start(): void {
    this.arriving = (async () => {
      for (let n = 0; !this.closingTime.signal.aborted;) {
        if (this.waitingForReplies < MAX_WAITING) {
          const shopper: Promise<void> = this.shop(n, this.dice.fork(n++)).then(
            () => void this.shoppers.delete(shopper),
          );
          this.shoppers.add(shopper);
        }
        await sleep(this.dice.between(0, 2 * MEAN_ARRIVAL_GAP_MS));
      }
    })();
  }

  /** Nobody else arrives, and those who are there finish without dawdling. */
  async stop(): Promise<void> {
    this.closingTime.abort();
    await this.arriving;
    await Promise.all(this.shoppers);
  }

  /** As `stop`, but nothing is sent again. */
  abandon(): Promise<void> {
    this.isAbandoned = true;
    return this.stop();
  }

  /** One try at a new purchase that nothing should refuse. Gives the order's id if it won. */
  async probe(instance: Instance): Promise<string | undefined> {
    const name = `probe-${this.probes++}`;
    const { status, body } = await this.send(this.purchase(name, name, 'PLENTY', 1), instance);
    return status === 201 ? body.id : undefined;
  }

  private async shop(n: number, dice: Dice): Promise<void> {
    const sku = dice.pick(['PLENTY', 'PLENTY', 'SCARCE', 'SCARCE', 'QUEUED']);
    const buyerId = sku !== 'QUEUED' && dice.chance(0.25) ? `regular-${dice.between(1, REGULARS)}` : `buyer-${n}`;
    const purchase = this.purchase(`key-${n}`, buyerId, sku, dice.chance(0.2) ? 2 : 1);
    const { status, body } = await this.insist(purchase, dice);
    if (status === 201) {
      await this.useOrder(body, dice);
      // A winner's repeat must be answered also after the fault, and after the SKU has sold out.
      if (dice.chance(0.3)) await this.pause(dice.between(0, 2000)).then(() => this.insist(purchase, dice));
    } else if (sku === 'QUEUED') {
      await this.waitInLine(buyerId, dice);
    }
  }

  private async useOrder(order: any, dice: Dice): Promise<void> {
    const plan = dice.pick(['pay', 'pay', 'pay late', 'cancel', 'cancel', 'both', 'leave']);
    await this.pause(plan === 'pay late' ? PAYMENT_WINDOW_MS + dice.between(-200, 400) : dice.between(0, 400));
    const { id, buyerId } = order;
    const cancel: Call = { action: 'cancel', intent: id, buyerId, method: 'POST', path: `/v1/orders/${id}/cancel` };
    await Promise.all([
      (plan === 'cancel' || plan === 'both') && this.insist(cancel, dice.fork('cancel')),
      plan !== 'cancel' && plan !== 'leave' && this.pay(order, 'first', dice.fork('first')),
      plan === 'pay' && dice.chance(0.15) && this.pay(order, 'second', dice.fork('second')),
    ]);
  }

  private async pay({ id, buyerId, amount, currency }: any, nth: string, dice: Dice): Promise<void> {
    const reference = `${id}-${nth}`;
    const { status, body: payment } = await this.insist(
      {
        action: 'pay',
        intent: reference,
        buyerId,
        method: 'POST',
        path: `/v1/admin/orders/${id}/payments`,
        body: { provider: 'bank', reference, amount: dice.chance(0.05) ? amount - 1 : amount, currency },
        about: { orderId: id },
      },
      dice,
    );
    if (status !== 201 || dice.chance(0.4)) return;
    await this.pause(dice.between(0, 600));
    const path = `/v1/admin/payments/${payment.id}/refund`;
    const body = { restock: dice.chance(0.85) };
    await this.insist({ action: 'refund', intent: payment.id, buyerId, method: 'POST', path, body }, dice);
  }

  private async waitInLine(buyerId: string, dice: Dice): Promise<void> {
    const entry = { intent: buyerId, buyerId, path: `/v1/sales/${this.saleId}/entry` };
    const body = { sku: 'QUEUED', quantity: 1 };
    const { status } = await this.insist({ ...entry, action: 'enter', method: 'POST', body }, dice);
    if (status !== 201 || dice.chance(0.4)) return;
    await this.pause(dice.between(0, 1500));
    await this.insist({ ...entry, action: 'withdraw', method: 'DELETE' }, dice);
  }

  private purchase(key: string, buyerId: string, sku: string, quantity: number): Call {
    const path = `/v1/sales/${this.saleId}/orders`;
    return { action: 'purchase', intent: key, buyerId, method: 'POST', path, body: { sku, quantity } };
  }

  /** Sends the call, now and then twice at once, until its outcome is known. */
  private async insist(call: Call, dice: Dice): Promise<Exchange> {
    // Retries throw their own dice, so that their number changes no later choice.
    const retries = dice.fork(`${call.action} ${dice.between(0, 1e9)}`);
    const untilKnown = async (): Promise<Exchange> => {
      for (;;) {
        const exchange = await this.send(call, retries.shuffle(this.instances).find(isUp));
        if (this.isAbandoned || (exchange.status !== 503 && exchange.status !== 'broken')) return exchange;
        await sleep(retries.between(50, 600));
      }
    };
    this.waitingForReplies++;
    const [first] = await Promise.all([untilKnown(), dice.chance(0.15) && untilKnown()]);
    this.waitingForReplies--;
    return first;
  }

  private async send(call: Call, instance?: Instance): Promise<Exchange> {
    const { action, intent, buyerId, method, path, body, about } = call;
    const sentAtMs = Date.now();
    const exchange: Exchange = {
      action,
      intent,
      buyerId,
      request: { ...body, ...about },
      sentAtMs,
      answeredAtMs: sentAtMs,
      status: 'broken',
      body: undefined,
    };
    // The port of a dead instance may be another program's by now.
    if (!instance || !isUp(instance)) return exchange;
    this.history.exchanges.push(exchange);
    try {
      const reply = await httpRequest(instance.url + path, {
        method,
        headers: {
          authorization: `Bearer ${path.startsWith('/v1/admin') ? ADMIN_TOKEN : signToken({ sub: buyerId })}`,
          ...(body && { 'content-type': 'application/json' }),
          ...(action === 'purchase' && { 'idempotency-key': intent }),
        },
        body: JSON.stringify(body),
        headersTimeout: SILENCE_MS,
      });
      exchange.body = await reply.body.json();
      exchange.status = reply.statusCode;
    } catch (error) {
      if ((error as { code?: string }).code === 'UND_ERR_HEADERS_TIMEOUT') exchange.status = 'silent';
    }
    exchange.answeredAtMs = Date.now();
    return exchange;
  }

  private pause(ms: number): Promise<void> {
    return sleep(ms, undefined, { signal: this.closingTime.signal }).catch(() => {});
  }
}
