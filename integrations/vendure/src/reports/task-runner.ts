import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { EventBus, type ID, Logger, Order, OrderService, type RequestContext } from '@vendure/core';
import { In, LessThanOrEqual } from 'typeorm';
import { Carts, isIntact } from '../checkout/carts.js';
import { byCheckout, Database } from '../database.js';
import { Task, type WonLine } from '../entities.js';
import { dataOf, Flashsale, Refusal } from '../flashsale.js';
import { Loop } from '../loop.js';
import { LOG } from '../options.js';
import { TaskAdded } from '../tasks.js';
import { CANCEL_REASON, isCharged, Payments } from './payments.js';

// Each takes a database connection from the shop.
const TASKS_AT_ONCE = 4;
const OUTAGE_RETRY_MS = 1000;
const FAULT_RETRY_MS = 30_000;

/** Works from an order's present state, so it does not matter how often, in which order or in which process tasks run. */
@Injectable()
export class TaskRunner implements OnApplicationBootstrap {
  readonly loop = new Loop('Reporting to flashsale', () => this.runDue());

  constructor(
    private readonly database: Database,
    private readonly events: EventBus,
    private readonly flashsale: Flashsale,
    private readonly orders: OrderService,
    private readonly carts: Carts,
    private readonly payments: Payments,
  ) {}

  onApplicationBootstrap(): void {
    this.events.ofType(TaskAdded).subscribe(() => void this.loop.run());
  }

  private async runDue(): Promise<void> {
    const table = this.database.of(await this.database.newContext(), Task);
    while (this.loop.isRunning) {
      const where = { dueAtMs: LessThanOrEqual(Date.now()) };
      const due = await table.find({ where, order: { dueAtMs: 'ASC', createdAt: 'ASC' }, take: TASKS_AT_ONCE });
      if (due.length === 0) return;
      let outage: Refusal | undefined;
      const work = [...new Set(due.map(({ orderId }) => orderId))].map(async (orderId) => {
        const tasks = due.filter((task) => task.orderId === orderId);
        const ofTasks = { id: In(tasks.map(({ id }) => id)) };
        try {
          await this.bringInLine(orderId, tasks);
          await table.delete(ofTasks);
        } catch (error) {
          const isOutage = error instanceof Refusal && error.code === 'unavailable';
          if (isOutage) outage = error;
          else Logger.error(`Order ${orderId} is tried again in a moment: ${(error as Error).message}`, LOG);
          await table.update(ofTasks, { dueAtMs: Date.now() + (isOutage ? OUTAGE_RETRY_MS : FAULT_RETRY_MS) });
        }
      });
      await Promise.all(work);
      if (outage) throw outage;
    }
  }

  private async bringInLine(orderId: ID, tasks: Task[]): Promise<void> {
    const anyCtx = await this.database.newContext();
    // One transaction, so that the lines and the order are of one moment.
    const { order, lines } = await this.database.transaction(anyCtx, async (ctx) => ({
      order: await this.database.of(ctx, Order).findOne({ where: { id: orderId }, relations: { lines: true } }),
      lines: await this.database.wonLines(ctx, orderId),
    }));
    const unpaid = lines.filter(({ state }) => state === 'in_cart');
    // Vendure deletes a cart that it has merged into another.
    if (!order) return this.carts.drop(anyCtx, new Order({ lines: [] }), unpaid);

    // In any other currency, Vendure would price the order anew.
    const ctx = await this.database.newContext(order.currencyCode);
    const charged = lines.filter(isCharged);
    if (charged.length > 0) await this.payments.report(ctx, order, charged);
    for (const [checkoutId, inCart] of byCheckout(unpaid)) {
      const isCancelled = order.state === 'Cancelled';
      if (isCancelled && isIntact(order, inCart)) await this.cancel(order, inCart);
      const wasRefused = tasks.some((task) => task.refusedCheckoutId === checkoutId);
      if (isCancelled || wasRefused || (await this.hasEnded(order, inCart))) await this.drop(ctx, orderId, inCart);
    }
  }

  private async hasEnded(order: Order, lines: WonLine[]): Promise<boolean> {
    if (!isIntact(order, lines)) return true;
    // The buyer may be on a provider's page, and that money must still find its order.
    if (order.state !== 'AddingItems') return false;
    for (const line of lines) if (!(await this.isHeldFor(order, line))) return true;
    return false;
  }

  private async cancel(order: Order, lines: WonLine[]): Promise<void> {
    for (const line of lines) {
      if (!(await this.isHeldFor(order, line))) continue;
      const result = await this.flashsale.background.cancelOrder(line.flashsaleOrderId, { reason: CANCEL_REASON });
      if (!result.ok && result.problem.code !== 'invalid_state') dataOf(result);
    }
  }

  private async isHeldFor(order: Order, { flashsaleOrderId, isFree }: WonLine): Promise<boolean> {
    const result = await this.flashsale.background.getOrder(flashsaleOrderId);
    if (!result.ok && result.problem.code === 'not_found') return false;
    const { status, checkoutReference } = dataOf(result);
    return status === (isFree ? 'paid' : 'pending_payment') && checkoutReference === order.code;
  }

  private drop(outerCtx: RequestContext, orderId: ID, ended: WonLine[]): Promise<void> {
    return this.database.transaction(outerCtx, async (ctx) => {
      await this.database.lock(ctx, Order, orderId);
      // Meanwhile they may have been paid for, or added anew.
      const lines = (await this.database.wonLines(ctx, orderId)).filter(
        ({ id, state }) => state === 'in_cart' && ended.some((line) => line.id === id),
      );
      const order = await this.orders.findOne(ctx, orderId);
      if (order) await this.carts.drop(ctx, order, lines);
    });
  }
}
