import { randomBytes, randomInt } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { Problem } from '../http/problem.js';
import type { OrderRecord, SaleRecord } from '../ledger/records/records.js';
import { Entries } from '../line/entries.js';
import { OrderChanges } from '../orders/order-changes.js';
import { PurchaseReplies } from '../orders/purchase/purchase-replies.js';
import { type Purchase, purchaseOf, type PurchaseOutcome } from '../orders/purchase/purchase.js';
import { Purchases } from '../orders/purchase/purchases.js';
import { problemOf } from '../orders/purchase/refusals.js';
import { Payments } from '../payments/payments.js';
import { RedisClock } from '../redis/redis-clock.js';
import { Log } from '../runtime/log.js';

export const CROWD = { buyers: 1200, seconds: 25 };

const MAX_THINKING_MS = 5000;
const SHARE_WHO_TRY_AGAIN = 0.25;
const SHARE_WHO_WAIT = 0.3;
const SHARE_WHO_PAY = 0.7;
const SHARE_WHO_CANCEL = 0.1;

/** Simulated buyers. They take the real path of a purchase and a payment, less the HTTP. One crowd at a time. */
@Injectable()
export class Crowd implements OnModuleDestroy {
  private readonly stopping = new AbortController();
  private present?: Promise<unknown>;

  constructor(
    private readonly purchases: Purchases,
    private readonly replies: PurchaseReplies,
    private readonly payments: Payments,
    private readonly changes: OrderChanges,
    private readonly entries: Entries,
    private readonly clock: RedisClock,
    private readonly log: Log,
  ) {
    setMaxListeners(CROWD.buyers, this.stopping.signal);
  }

  /** False while the crowd before is still there. */
  send(saleId: string, skus: string[], line: SaleRecord['line']): boolean {
    if (this.present) return false;
    const crowdId = randomBytes(3).toString('hex');
    const visits = Array.from({ length: CROWD.buyers }, (_, number) => {
      const buyerId = `crowd-${crowdId}-${number}`;
      const purchase = purchaseOf(saleId, { buyerId, claims: {} }, { sku: skus[randomInt(skus.length)]! });
      return this.visit(purchase, line).catch((error: unknown) => {
        // A refusal, as of a cancel that comes too late, is part of the play.
        if (!this.stopping.signal.aborted && !(error instanceof Problem)) this.log.fault('a simulated buyer', error);
      });
    });
    this.present = Promise.all(visits).finally(() => (this.present = undefined));
    return true;
  }

  async onModuleDestroy(): Promise<void> {
    this.stopping.abort();
    await this.present;
  }

  private async visit(purchase: Purchase, line: SaleRecord['line']): Promise<void> {
    // The product of two draws makes a rush that tails off.
    await this.wait(Math.random() * Math.random() * (CROWD.seconds * 1000 - MAX_THINKING_MS));
    const outcome = await this.buy(purchase);
    const joinsDraw = outcome.kind === 'not_started' && line === 'draw';
    const joinsWaitlist = outcome.kind === 'sold_out' && line !== 'off' && Math.random() < SHARE_WHO_WAIT;
    if (joinsDraw || joinsWaitlist)
      await this.entries.enter(purchase.saleId, { buyerId: purchase.buyerId, claims: {} }, purchase.items[0]!);
    if (!('orders' in outcome)) return;
    if (Math.random() < SHARE_WHO_TRY_AGAIN) await this.buy(purchase);
    await this.wait(Math.random() * MAX_THINKING_MS);
    const order = outcome.orders[0]!;
    if (order.status === 'pending_payment') await this.settle(order);
  }

  /** Reported like any other purchase, so that the dashboard and the metrics count it. */
  private async buy(purchase: Purchase): Promise<PurchaseOutcome> {
    const startedMs = performance.now();
    const outcome = await this.purchases.buy(purchase);
    const result = 'orders' in outcome ? outcome.kind : problemOf(outcome, this.clock).code;
    this.replies.emit('answered', purchase.saleId, result, performance.now() - startedMs);
    return outcome;
  }

  /** Those who neither pay nor cancel leave their order to expire. */
  private async settle({ id, buyerId, unitPrice, quantity, currency }: OrderRecord): Promise<void> {
    const choice = Math.random();
    if (choice < SHARE_WHO_PAY) {
      const amount = unitPrice * quantity;
      await this.payments.record({ orderId: id, provider: 'sandbox', reference: id, amount, adjustment: 0, currency });
    } else if (choice < SHARE_WHO_PAY + SHARE_WHO_CANCEL) {
      await this.changes.cancel(id, { buyerId });
    }
  }

  private wait(ms: number): Promise<void> {
    return sleep(ms, undefined, { signal: this.stopping.signal });
  }
}
