import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { request as httpRequest } from 'undici';
import type { Instance } from '../support/instance.js';
import { NO_INSTANCE_ANSWERED } from '../support/nginx.js';
import { saleBody } from '../support/shop.js';
import { ADMIN_TOKEN, signToken } from '../support/tokens.js';
import type { Dice } from './dice.js';
import { type Action, type Exchange, type History, phoneOf } from './history.js';
import type { Offer, Wish } from './offers.js';
import { EXPIRY_GRACE_MS, isUp } from './stage.js';
import { sessionCompleted, STRIPE_PATH, stripeSignature } from './stripe.js';
import { passOfTheHouse, Visitors } from './visitors.js';

const PAYMENT_GRACE_MS = 1000;
/** How long an unpaid order lives: its payment window and the grace. */
export const PAYMENT_WINDOW_MS = 2000;

const MEAN_ARRIVAL_GAP_MS = 50;
// So many are there at the opening, and soon give the sale something to lose.
const EARLY_SHOPPERS = 24;
const SHIPPING = 150;
// On a slow machine arrivals wait for room, or retries would keep the service from ever catching up.
const MAX_WAITING = 8;
const SILENCE_MS = 20_000;
// Before a provider repeats. It is most of the grace, as it may be for a real one.
const PROVIDER_PAUSE_MS = [600, 1200] as const;
// Few enough that they race each other for their limit.
const REGULARS = 6;

export interface Call {
  action: Action;
  intent: string;
  buyerId: string;
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  path: string;
  body?: Record<string, unknown>;
  /** What the checker must know beside the body. */
  about?: Record<string, unknown>;
}

/** A crowd that buys, retries, cancels, pays, refunds and waits in line in one sale, and records every reply. */
export class Workload {
  readonly history: History;
  isAbandoned = false;
  private readonly shoppers = new Set<Promise<void>>();
  private arriving?: Promise<void>;
  private visiting?: Promise<void>;
  private createdAtMs = 0;
  private readonly closingTime = new AbortController();
  private waitingForReplies = 0;
  private probes = 0;

  constructor(
    readonly saleId: string,
    private readonly offer: Offer,
    readonly instances: Instance[],
    private readonly dice: Dice,
    /** The address of a proxy, through which shoppers go. */
    readonly front?: string,
    /** Those of the other setting too. A payment goes there if this one has none up, since to the service they are one shop. */
    private readonly allInstances = instances,
  ) {
    this.history = { terms: offer.terms, graceMs: EXPIRY_GRACE_MS, paymentGraceMs: PAYMENT_GRACE_MS, exchanges: [] };
    setMaxListeners(0, this.closingTime.signal);
  }

  get sale() {
    return saleBody({
      id: this.saleId,
      line: 'waitlist',
      paymentWindowSeconds: (PAYMENT_WINDOW_MS - PAYMENT_GRACE_MS) / 1000,
      paymentGraceSeconds: PAYMENT_GRACE_MS / 1000,
      latePaymentSeconds: 0,
      ...this.offer.terms,
    });
  }

  /** Shoppers arrive at their own pace, unless many are still waiting for an answer. */
  start(createdAtMs: number): void {
    this.createdAtMs = createdAtMs;
    if (this.offer.terms.room) this.visiting = new Visitors(this, this.dice.fork('room')).run(this.closingTime.signal);
    this.arriving = (async () => {
      for (let n = 0; !this.closingTime.signal.aborted;) {
        if (this.waitingForReplies < MAX_WAITING) {
          const shopper: Promise<void> = this.shop(n, this.dice.fork(n++)).then(
            () => void this.shoppers.delete(shopper),
          );
          this.shoppers.add(shopper);
        }
        await sleep(n < EARLY_SHOPPERS ? 5 : this.dice.between(0, 2 * MEAN_ARRIVAL_GAP_MS));
      }
    })();
  }

  /** Nobody else arrives, and those who are there finish without dawdling. */
  async stop(): Promise<void> {
    this.closingTime.abort();
    await this.arriving;
    await Promise.all([...this.shoppers, this.visiting]);
  }

  /** As `stop`, but nothing is sent again. */
  abandon(): Promise<void> {
    this.isAbandoned = true;
    return this.stop();
  }

  /** One try at a new purchase that nothing should refuse. Gives the order's id if it won. */
  async probe(instance: Instance): Promise<string | undefined> {
    const name = `probe-${this.probes++}`;
    const { status, body } = await this.send(
      this.purchase(name, name, { body: { sku: 'PLENTY', quantity: 1 }, tier: 'gold' }),
      urlOf(instance),
    );
    return status === 201 ? body.id : undefined;
  }

  private async shop(n: number, dice: Dice): Promise<void> {
    const wish = this.offer.wish(dice);
    const isQueued = wish.body.sku === 'QUEUED';
    const buyerId = !isQueued && dice.chance(0.25) ? `regular-${dice.between(1, REGULARS)}` : `buyer-${n}`;
    const purchase = this.purchase(`key-${n}`, buyerId, wish);
    const { status, body } = await this.insist(purchase, dice);
    if (status === 201) {
      await Promise.all([this.useOrder(body, dice), this.offer.hasRules && this.checkOut(body, dice.fork('checkout'))]);
      // A winner's repeat must be answered also after the fault, and after the SKU has sold out.
      if (dice.chance(0.3)) await this.pause(dice.between(0, 2000)).then(() => this.insist(purchase, dice));
    } else if (isQueued) {
      await this.waitInLine(buyerId, wish, dice);
    }
  }

  /** Any order of a cart stands for all of it. */
  private async useOrder(bought: any, dice: Dice): Promise<void> {
    const plan = dice.pick(['pay', 'pay', 'pay by Stripe', 'pay late', 'cancel', 'cancel', 'both', 'leave']);
    const { id, buyerId, quantity } = dice.pick<any>(bought.orders ?? [bought]);
    const adjustment = this.offer.hasRules && dice.chance(0.25) ? SHIPPING : 0;
    const bill = { id, buyerId, quantity, amount: bought.amount + adjustment, adjustment, currency: bought.currency };
    if (adjustment > 0) {
      const [path, body] = [`/v1/admin/orders/${id}`, { checkoutAdjustment: adjustment }];
      await this.insist({ action: 'adjust', intent: id, buyerId, method: 'PATCH', path, body }, dice);
    }
    if (plan === 'pay by Stripe') return this.notify(bill, dice.fork('stripe'));
    await this.pause(plan === 'pay late' ? PAYMENT_WINDOW_MS + dice.between(-200, 400) : dice.between(0, 400));
    const cancel: Call = { action: 'cancel', intent: id, buyerId, method: 'POST', path: `/v1/orders/${id}/cancel` };
    await Promise.all([
      (plan === 'cancel' || plan === 'both') && this.insist(cancel, dice.fork('cancel')),
      plan !== 'cancel' && plan !== 'leave' && this.pay(bill, 'first', dice.fork('first')),
      plan === 'pay' && dice.chance(0.15) && this.pay(bill, 'second', dice.fork('second')),
    ]);
  }

  /** Two tabs race each other, and the order's payment, cancel or expiry. The store may then give up the winner. */
  private async checkOut(bought: any, dice: Dice): Promise<void> {
    if (dice.chance(0.6)) return;
    const start = (tab: string, replaces?: string) => {
      const { id, buyerId } = dice.pick<any>(bought.orders ?? [bought]);
      const [path, intent] = [`/v1/admin/orders/${id}/checkout`, `${bought.id}-${tab}`];
      const body = { buyerId, reference: intent, replaces, holdSeconds: dice.between(0, 1) };
      const call: Call = { action: 'checkout', intent, buyerId, method: 'POST', path, body, about: { orderId: id } };
      return this.insist(call, dice.fork(tab));
    };
    const winner = (await Promise.all([start('left'), start('right')])).find(({ status }) => status === 200);
    if (winner && dice.chance(0.4)) await start('anew', winner.intent);
  }

  /** At any moment up to the deadline. Stripe may deliver an event again although it was acknowledged. */
  private async notify({ id, buyerId, amount, adjustment, currency }: any, dice: Dice): Promise<void> {
    await this.pause(dice.between(0, PAYMENT_WINDOW_MS - PAYMENT_GRACE_MS));
    const about = { orderId: id, reference: `pi_${id}`, amount, adjustment, currency };
    const [intent, body] = [about.reference, sessionCompleted(about)];
    const call: Call = { action: 'notify', intent, buyerId, method: 'POST', path: STRIPE_PATH, body, about };
    await this.insist(call, dice);
    if (dice.chance(0.3)) await this.pause(dice.between(0, 1500)).then(() => this.insist(call, dice));
  }

  private async pay(
    { id, buyerId, quantity, amount, adjustment, currency }: any,
    nth: string,
    dice: Dice,
  ): Promise<void> {
    const reference = `${id}-${nth}`;
    const { status, body: payment } = await this.insist(
      {
        action: 'pay',
        intent: reference,
        buyerId,
        method: 'POST',
        path: `/v1/admin/orders/${id}/payments`,
        body: { provider: 'bank', reference, amount: dice.chance(0.05) ? amount - 1 : amount, adjustment, currency },
        about: { orderId: id },
      },
      dice,
    );
    if (status !== 201) return;
    const refund = async (extent: string, part?: object) => {
      await this.pause(dice.between(0, 600));
      const [path, about] = [`/v1/admin/payments/${payment.id}/refund`, { paymentId: payment.id }];
      const body = { ...part, restock: dice.chance(0.85) };
      await this.insist(
        { action: 'refund', intent: `${payment.id}-${extent}`, buyerId, method: 'POST', path, body, about },
        dice,
      );
    };
    if (payment.reason !== null && dice.chance(0.5)) {
      const path = `/v1/admin/payments/${payment.id}/apply`;
      await this.insist({ action: 'apply', intent: payment.id, buyerId, method: 'POST', path }, dice);
    }
    if (payment.reason === null && quantity > 1 && dice.chance(0.6)) {
      // Two people take one unit back together, each from a total of 0.
      const unit = { returns: [{ orderId: id, quantity: 1 }], previousRefundedAmount: 0 };
      await Promise.all([1, 2].map((refundedAmount) => refund(`unit-${refundedAmount}`, { ...unit, refundedAmount })));
    }
    const orderIds = payment.reason === null && dice.chance(0.7) ? [id] : undefined;
    if (this.offer.hasRules && dice.chance(0.5))
      await refund('part', { refundedAmount: dice.between(1, 500), orderIds });
    await Promise.all([
      this.dispute(payment.id, buyerId, dice.fork('dispute')),
      dice.chance(this.offer.hasRules ? 0.4 : 0.6) && refund('whole'),
    ]);
  }

  private async dispute(id: string, buyerId: string, dice: Dice): Promise<void> {
    if (!dice.chance(0.2)) return;
    await this.pause(dice.between(0, 600));
    const [path, body] = [`/v1/admin/payments/${id}/dispute`, { status: dice.pick(['open', 'won', 'lost']) }];
    await this.insist({ action: 'dispute', intent: id, buyerId, method: 'PUT', path, body }, dice);
  }

  private async waitInLine(buyerId: string, { body: { code }, tier }: Wish, dice: Dice): Promise<void> {
    const entry = { intent: buyerId, buyerId, path: `/v1/sales/${this.saleId}/entry`, about: { tier } };
    const body = { sku: 'QUEUED', quantity: 1, code, pass: this.passFor(buyerId) };
    const { status } = await this.insist({ ...entry, action: 'enter', method: 'POST', body }, dice);
    if (status !== 201 || dice.chance(0.4)) return;
    await this.pause(dice.between(0, 1500));
    await this.insist({ ...entry, action: 'withdraw', method: 'DELETE' }, dice);
  }

  purchase(key: string, buyerId: string, { body, tier }: Wish): Call {
    const path = `/v1/sales/${this.saleId}/${body.items ? 'carts' : 'orders'}`;
    return {
      action: 'purchase',
      intent: key,
      buyerId,
      method: 'POST',
      path,
      body: { pass: this.passFor(buyerId), ...body },
      about: { tier },
    };
  }

  private passFor(buyerId: string): string | undefined {
    return this.offer.terms.room && passOfTheHouse(this.saleId, this.createdAtMs, buyerId);
  }

  /** Sends the call, now and then twice at once, until its outcome is known. */
  async insist(call: Call, dice: Dice): Promise<Exchange> {
    // Retries throw their own dice, so that their number changes no later choice.
    const retries = dice.fork(`${call.action} ${dice.between(0, 1e9)}`);
    const untilKnown = async (): Promise<Exchange> => {
      for (;;) {
        const instances = [...retries.shuffle(this.instances), ...(isPayment(call) ? this.allInstances : [])];
        const exchange = await this.send(call, this.front ?? instances.map(urlOf).find(Boolean));
        if (this.isAbandoned || (exchange.status !== 503 && exchange.status !== 'broken')) return exchange;
        await sleep(call.action === 'notify' ? retries.between(...PROVIDER_PAUSE_MS) : retries.between(50, 600));
      }
    };
    this.waitingForReplies++;
    const [first] = await Promise.all([untilKnown(), dice.chance(0.15) && untilKnown()]);
    this.waitingForReplies--;
    return first;
  }

  async send(call: Call, url?: string): Promise<Exchange> {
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
    // A payer who finds no instance has paid all the same.
    if (url || isPayment(call)) this.history.exchanges.push(exchange);
    if (!url) return exchange;
    try {
      const reply = await httpRequest(url + path, {
        method,
        headers: {
          authorization: `Bearer ${path.startsWith('/v1/admin') ? ADMIN_TOKEN : signToken({ sub: buyerId, tier: about?.tier, phone: phoneOf(buyerId) })}`,
          ...(action === 'notify' && { 'stripe-signature': stripeSignature(JSON.stringify(body)) }),
          ...(body && { 'content-type': 'application/json' }),
          ...((action === 'purchase' || action === 'refund') && { 'idempotency-key': intent }),
        },
        body: JSON.stringify(body),
        headersTimeout: SILENCE_MS,
      });
      exchange.body = await reply.body.json();
      if (!NO_INSTANCE_ANSWERED.test(exchange.body.detail)) exchange.status = reply.statusCode;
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

function isPayment({ action }: Call): boolean {
  return action === 'pay' || action === 'notify';
}

/** The port of a dead instance may be another program's by now. */
function urlOf(instance: Instance): string | undefined {
  return isUp(instance) ? instance.url : undefined;
}
