import { Injectable } from '@nestjs/common';
import { DatabaseMonitor } from '../../database/database-monitor.js';
import { Database } from '../../database/database.js';
import { isSnowflake } from '../../http/validation/formats.js';
import { Ledger } from '../../ledger/ledger.js';
import { ORDER } from '../../ledger/records/records.js';
import { saleScript } from '../../ledger/sale-script.js';
import { RedisClock } from '../../redis/redis-clock.js';
import { Batcher, inGroups } from '../../runtime/batcher.js';
import { Unavailable } from '../../runtime/unavailable.js';
import { NO_ORDER, OrderFinder, type OrderPlace } from '../order-finder.js';
import {
  type CheckoutLine,
  type CheckoutOutcome,
  checkoutView,
  inCheckout,
  notUnpaid,
  TOO_LATE,
} from './checkout-replies.js';
import { DEFAULT_HOLD_SECONDS, type NewCheckout } from './checkout.dto.js';
import { checkOutClosed } from './closed-checkout.js';

const CHECKOUTS_PER_BATCH = 128;

const CHECKOUT = saleScript(import.meta.url, 'checkout');

interface Call {
  orderId: string;
  request: NewCheckout;
  /** Of its order, once that is known. */
  place?: OrderPlace;
}

/** Binds an order to one checkout of the store, so that it is charged once. Whatever is answered, MySQL has committed. */
@Injectable()
export class Checkouts {
  private readonly batcher = new Batcher<Call, CheckoutOutcome>(CHECKOUTS_PER_BATCH, (batch) => this.startBatch(batch));

  constructor(
    private readonly ledger: Ledger,
    private readonly database: Database,
    private readonly monitor: DatabaseMonitor,
    private readonly finder: OrderFinder,
    private readonly clock: RedisClock,
  ) {}

  async start(orderId: string, request: NewCheckout): Promise<CheckoutOutcome> {
    return isSnowflake(orderId) ? this.batcher.add({ orderId, request }) : NO_ORDER;
  }

  private async startBatch(batch: Call[]): Promise<Promise<CheckoutOutcome>[]> {
    if (!this.monitor.isUp) throw new Unavailable('MySQL is down');
    const places = await this.finder.placesInMysql(
      this.database.reserved,
      batch.map(({ orderId }) => orderId),
    );
    for (const call of batch) call.place = places.get(call.orderId) ?? call.place;
    const openSaleOf = ({ place }: Call): string | undefined => (place?.isOpen ? place.saleId : undefined);

    return inGroups(batch, openSaleOf, async (group, saleId) => {
      const answer = saleId && (await this.ledger.run(saleId, CHECKOUT, [group.map(lineOf).join('\n')], 'caller'));
      if (!answer) return group.map((call) => this.startOutsideRedis(call));
      const [results, changes] = answer.values;
      // Repeats and refusals wait too, since a binding that only Redis knows can still be lost.
      await this.ledger.untilStored(answer, changes);
      const decided = results!.split('\n');
      // The script stops when its answer is full.
      return group.map((call, at) => (at < decided.length ? outcomeOf(saleId, decided[at]!) : this.batcher.add(call)));
    });
  }

  /** The order is too new for MySQL to know, or its sale has closed, or there is no such order. */
  private async startOutsideRedis({ orderId, request, place }: Call): Promise<CheckoutOutcome> {
    if (!place) {
      const found = await this.finder.locateWithMysql(orderId, 'payment');
      return found ? this.batcher.add({ orderId, request, place: found }) : NO_ORDER;
    }
    const clock = this.clock.of(place.saleId);
    return this.ledger.changeClosed(place.saleId, (sql) => checkOutClosed(sql, orderId, request, clock.nowMs()));
  }
}

/** As checkout.lua reads it. */
function lineOf({ orderId, request }: Call): string {
  const { buyerId, test, holdSeconds = DEFAULT_HOLD_SECONDS, reference, replaces = '' } = request;
  return [orderId, buyerId, test ? '1' : '', holdSeconds, reference, replaces].join('\t');
}

function outcomeOf(saleId: string, result: string): CheckoutOutcome {
  const [verdict, ...parts] = result.split('\r');
  if (verdict === 'no_order') return NO_ORDER;
  if (verdict === 'too_late') return TOO_LATE;
  if (verdict === 'invalid_state') return notUnpaid(parts[0]!);
  if (verdict === 'in_checkout') return inCheckout(parts[0]!);
  const lines: CheckoutLine[] = [];
  for (let at = 0; at < parts.length; at += 2) {
    lines.push({ order: ORDER.decode(parts[at]!), title: JSON.parse(parts[at + 1]!) as string });
  }
  return { checkout: checkoutView(saleId, lines), isChanged: verdict === 'changed' };
}
