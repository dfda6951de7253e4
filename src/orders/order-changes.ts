import { Injectable } from '@nestjs/common';
import { Database } from '../database/database.js';
import { timeMs } from '../http/validation/formats.js';
import { Problem } from '../http/problems/problem.js';
import { Ledger } from '../ledger/ledger.js';
import { metadata as metadataCodec } from '../ledger/records/record-kind.js';
import { ORDER, type OrderRecord } from '../ledger/records/records.js';
import { saleScript } from '../ledger/sale-script.js';
import type { Answer } from '../ledger/sale-store.js';
import { type OrderView, orderView } from '../ledger/views.js';
import type { ScriptArgument } from '../redis/redis-connection.js';
import type { Script } from '../redis/script.js';
import { Gate } from './purchase/gate.js';
import { NO_ORDER, OrderFinder, storedOrder } from './order-finder.js';
import type { OrderEdit } from './order.dto.js';

const CANCEL = saleScript(import.meta.url, 'cancel');
const EDIT = saleScript(import.meta.url, 'edit-order');

export interface ChangedOrder {
  order: OrderView;
  isUnchanged: boolean;
}

/** Cancels and edits orders. What cannot be done is thrown as a `Problem`. */
@Injectable()
export class OrderChanges {
  constructor(
    private readonly ledger: Ledger,
    private readonly finder: OrderFinder,
    private readonly database: Database,
    private readonly gate: Gate,
  ) {}

  /** With no `buyerId`, an operator cancels. */
  async cancel(orderId: string, { buyerId, reason }: { buyerId?: string; reason?: string }): Promise<ChangedOrder> {
    const answer = await this.run(orderId, CANCEL, [buyerId ?? '', reason === undefined ? '' : JSON.stringify(reason)]);
    if (answer) {
      const changed = changedOrder(answer, 'cancelled');
      this.gate.noteChange(answer.saleId);
      await this.ledger.untilAcknowledged(answer);
      return changed;
    }
    const stored = await storedOrder(this.database, orderId);
    if (!stored || (buyerId ?? stored.order.buyerId) !== stored.order.buyerId) throw NO_ORDER;
    if (stored.order.status !== 'cancelled' && stored.order.status !== 'expired')
      throw cannotBe('cancelled', stored.order);
    return { order: orderView(stored.saleId, stored.order), isUnchanged: true };
  }

  async edit(orderId: string, { expiresAt, checkoutAdjustment, metadata }: OrderEdit): Promise<ChangedOrder> {
    const answer = await this.run(orderId, EDIT, [
      timeMs(expiresAt) ?? '',
      checkoutAdjustment ?? '',
      metadata ? 1 : '',
      metadataCodec.encode(metadata ?? {}),
    ]);
    if (!answer) throw new Problem('invalid_state', "The order's sale is closed.").coded('order_in_closed_sale');
    if (answer.values[0] === 'past') throw Problem.invalidField('expiresAt', 'must be in the future', 'in_future');
    if (answer.values[0] === 'below_zero')
      throw Problem.invalidField('checkoutAdjustment', 'would take the amount below 0', 'below_zero');
    const changed = changedOrder(answer, 'changed');
    await this.ledger.untilStored(answer);
    return changed;
  }

  /** Undefined if the order's sale is closed. */
  private async run(orderId: string, script: Script, args: ScriptArgument[]): Promise<Answer | undefined> {
    const place = await this.finder.locate(orderId);
    if (!place) throw NO_ORDER;
    return place.isOpen ? this.ledger.run(place.saleId, script, [orderId, ...args]) : undefined;
  }
}

function changedOrder({ saleId, changeCount, values: [outcome, record] }: Answer, change: string): ChangedOrder {
  if (!record) throw NO_ORDER;
  const order = ORDER.decode(record);
  if (outcome === 'invalid_state') throw cannotBe(change, order);
  return { order: orderView(saleId, order), isUnchanged: changeCount === 0 };
}

function cannotBe(change: string, { status }: OrderRecord): Problem {
  return new Problem('invalid_state', `The order is ${status}, and cannot be ${change}.`).coded(
    change === 'cancelled' ? 'order_not_cancellable' : 'order_not_changeable',
  );
}
