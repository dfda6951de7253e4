import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import {
  EventBus,
  type Order,
  OrderLineEvent,
  OrderStateTransitionEvent,
  PaymentStateTransitionEvent,
  RefundStateTransitionEvent,
  type RequestContext,
  StockMovementEvent,
  type Type,
  type VendureEvent,
} from '@vendure/core';
import { Database, hasWonLines, lineOf, wonIdIn } from '../database.js';
import { SaleStock, WonLine } from '../entities.js';
import { SetAside } from '../stock/set-aside.js';
import { Tasks } from '../tasks.js';

/** Notes what happens in Vendure. These handlers run inside the change's own transaction, and none calls flashsale. */
@Injectable()
export class OrderChanges implements OnApplicationBootstrap {
  constructor(
    private readonly events: EventBus,
    private readonly database: Database,
    private readonly setAside: SetAside,
    private readonly tasks: Tasks,
  ) {}

  onApplicationBootstrap(): void {
    const on = <Event extends VendureEvent>(event: Type<Event>, handler: (event: Event) => Promise<void>): void =>
      this.events.registerBlockingEventHandler({ id: 'flashsale', event, handler });
    on(OrderStateTransitionEvent, (event) => this.onOrderState(event));
    on(OrderLineEvent, (event) => this.onLine(event));
    on(PaymentStateTransitionEvent, async ({ ctx, order, fromState }) => {
      if (fromState !== 'Created') await this.onMoney(ctx, order);
    });
    on(RefundStateTransitionEvent, ({ ctx, order }) => this.onMoney(ctx, order));
    on(StockMovementEvent, (event) => this.onStock(event));
  }

  private async onOrderState({ ctx, order, fromState, toState }: OrderStateTransitionEvent): Promise<void> {
    if (!hasWonLines(order)) return;
    const isPaid = toState === 'PaymentAuthorized' || toState === 'PaymentSettled';
    const isReopened = fromState === 'ArrangingPayment' && toState === 'AddingItems';
    if (!isPaid && !isReopened && toState !== 'Cancelled') return;
    for (const won of await this.database.wonLines(ctx, order.id)) {
      const line = lineOf(order, won);
      if (won.state !== 'in_cart' || !line) continue;
      if (isPaid) {
        const charge = {
          state: 'charged',
          quantity: line.quantity,
          chargedPrice: line.proratedUnitPriceWithTax,
        } as const;
        await this.database.of(ctx, WonLine).update(won.id, charge);
      } else if (won.isAllocated) {
        // This shop allocates before it is paid.
        await this.setAside.changeLine(ctx, won, { isAllocated: false });
      }
    }
    await this.tasks.add(ctx, order.id);
  }

  private async onLine({ ctx, order, orderLine, type }: OrderLineEvent): Promise<void> {
    const flashsaleOrderId = wonIdIn(orderLine.customFields);
    if (!flashsaleOrderId || (type !== 'cancelled' && type !== 'deleted')) return;
    const won = await this.database.of(ctx, WonLine).findOneBy({ orderId: order.id, flashsaleOrderId });
    if (!won) return;
    // Vendure has just freed these units, and the sale must have them before the ordinary cart sees them.
    if (type === 'cancelled')
      await this.setAside.changeLine(ctx, won, { cancelled: won.quantity - orderLine.quantity });
    await this.tasks.add(ctx, order.id);
  }

  private async onMoney(ctx: RequestContext, order: Order): Promise<void> {
    if (await this.database.of(ctx, WonLine).existsBy({ orderId: order.id })) await this.tasks.add(ctx, order.id);
  }

  /** A recount may show that units are gone, or have moved to another location. */
  private async onStock({ ctx, stockMovements }: StockMovementEvent): Promise<void> {
    for (const { type, productVariant } of stockMovements) {
      if (String(type) !== 'ADJUSTMENT') continue;
      const stocks = await this.database.of(ctx, SaleStock).findBy({ variantId: productVariant.id });
      for (const stock of stocks) if (stock.moved > stock.taken) await this.setAside.change(ctx, stock);
    }
  }
}
