import { randomBytes, randomInt } from 'node:crypto';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import type { Crowd as ApiCrowd } from '../client/resources.js';
import { Problem } from '../http/problems/problem.js';
import type { OrderRecord, SaleRecord } from '../ledger/records/records.js';
import { NewEntries } from '../line/new-entries.js';
import { OrderChanges } from '../orders/order-changes.js';
import { problemOf, PurchaseReplies } from '../orders/purchase/purchase-replies.js';
import { type Purchase, purchaseOf, type PurchaseOutcome } from '../orders/purchase/purchase.js';
import { Purchases } from '../orders/purchase/purchases.js';
import { Payments } from '../payments/payments.js';
import { RedisClock } from '../redis/redis-clock.js';
import { Regions } from '../regions/regions.js';
import { Log } from '../runtime/log.js';
import type { SaleState } from '../sales/sale-state.js';
import { Sales } from '../sales/sales.js';
import { RoomQueue } from './room-queue.js';
import { Stay } from './stay.js';

export type CrowdSize = ApiCrowd;

export const USUAL_CROWD: CrowdSize = { buyers: 1200, seconds: 25 };

const MAX_CROWDS = 4;
const SHARE_OF_TIME_THINKING = 0.2;
const SHARE_WHO_TRY_AGAIN = 0.25;
const SHARE_WHO_WAIT = 0.3;
const SHARE_WHO_PAY = 0.7;
const SHARE_WHO_CANCEL = 0.1;

/** Simulated buyers. They take the real path of a purchase and a payment, less the HTTP and any challenge. One crowd in a sale at a time. */
@Injectable()
export class Crowd implements OnModuleDestroy {
  private readonly present = new Map<string, { stay: Stay; gone: Promise<unknown> }>();

  constructor(
    private readonly purchases: Purchases,
    private readonly replies: PurchaseReplies,
    private readonly payments: Payments,
    private readonly changes: OrderChanges,
    private readonly entries: NewEntries,
    private readonly regions: Regions,
    private readonly queue: RoomQueue,
    private readonly clock: RedisClock,
    private readonly sales: Sales,
    private readonly log: Log,
  ) {}

  /** Resolves once the crowd is on its way. Each buyer is inside the sale's regions, and meets one of its access rules. */
  async send({ id, sale, items }: SaleState, { buyers, seconds }: CrowdSize): Promise<void> {
    const skus = items.filter(({ active }) => active).map(({ sku }) => sku);
    if (skus.length === 0) throw new Problem('invalid_state', 'The sale has no active item.').coded('no_active_item');
    const location = sale.regionIds[0] === undefined ? undefined : await this.regions.pointIn(sale.regionIds[0]);
    const key = `${id} ${sale.createdAt}`;
    if (this.present.has(key) || this.present.size === MAX_CROWDS) {
      throw new Problem('invalid_state', 'A crowd is still arriving.').coded('crowd_arriving');
    }
    const stay = new Stay(this.sales, id, sale.createdAt);
    const crowdId = randomBytes(3).toString('hex');
    const visits = Array.from({ length: buyers }, (_, number) => {
      const { claim, values, code } = anyOf(sale.access) ?? {};
      const buyerId = `crowd-${crowdId}-${number}`;
      const ownValues = Object.fromEntries(sale.onePer.map((name) => [name, buyerId]));
      const buyer = { buyerId, claims: { ...ownValues, ...(claim !== undefined && { [claim]: values?.slice(0, 1) }) } };
      const purchase = purchaseOf(id, buyer, { sku: anyOf(skus)!, code, location });
      purchase.isSimulated = true;
      return this.visit(purchase, sale, seconds * 1000, stay).catch((error: unknown) => {
        // A refusal, as of a cancel that comes too late, is part of the play.
        if (!stay.isOver && !(error instanceof Problem)) this.log.fault('a simulated buyer', error);
      });
    });
    this.present.set(key, { stay, gone: Promise.all(visits).finally(() => this.present.delete(key)) });
  }

  async onModuleDestroy(): Promise<void> {
    for (const { stay, gone } of this.present.values()) {
      stay.end();
      await gone;
    }
  }

  private async visit(purchase: Purchase, { line, room }: SaleRecord, withinMs: number, stay: Stay): Promise<void> {
    const thinkingMs = withinMs * SHARE_OF_TIME_THINKING;
    // The product of two draws makes a rush that tails off.
    await stay.wait(Math.random() * Math.random() * (withinMs - thinkingMs));
    if (room) purchase.pass = await this.queue.passFor(purchase, (ms) => stay.wait(ms));
    const outcome = await this.buy(purchase);
    const joinsDraw = outcome.kind === 'not_started' && line === 'draw';
    const joinsWaitlist = outcome.kind === 'sold_out' && line !== 'off' && Math.random() < SHARE_WHO_WAIT;
    if (joinsDraw || joinsWaitlist) {
      const { saleId, buyerId, claims = {}, items, code, pass, location } = purchase;
      const entry = { ...items[0]!, code, pass, location };
      await this.entries.enter(saleId, { buyerId, claims }, entry, { isSimulated: true });
    }
    if (!('orders' in outcome)) return;
    if (Math.random() < SHARE_WHO_TRY_AGAIN) await this.buy(purchase);
    await stay.wait(Math.random() * thinkingMs);
    const order = outcome.orders[0]!;
    if (order.status === 'pending_payment') await this.settle(order);
  }

  /** Reported like any other purchase, so that the dashboard and the metrics count it. */
  private async buy(purchase: Purchase): Promise<PurchaseOutcome> {
    const startedMs = performance.now();
    const outcome = await this.purchases.buy(purchase);
    const result = 'orders' in outcome ? outcome.kind : problemOf(outcome, this.clock.of(purchase.saleId)).code;
    this.replies.emit('answered', purchase.saleId, result, performance.now() - startedMs, purchase);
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
}

function anyOf<T>(list: T[]): T | undefined {
  return list.length === 0 ? undefined : list[randomInt(list.length)];
}
