import { Injectable } from '@nestjs/common';
import { isSnowflake } from '../../http/validation/formats.js';
import { Ledger } from '../../ledger/ledger.js';
import { ORDER } from '../../ledger/records/records.js';
import { saleScript } from '../../ledger/sale-script.js';
import { RedisClock } from '../../redis/redis-clock.js';
import { Batcher } from '../../runtime/batcher.js';
import type { Soon } from '../../runtime/soon.js';
import { NO_ORDER, OrderFinder } from '../order-finder.js';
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

/** Binds an order to one checkout of the store, so that it is charged once. Whatever is answered, MySQL has committed. */
@Injectable()
export class Checkouts {
  private readonly batcher = new Batcher<string, CheckoutOutcome | undefined>(CHECKOUTS_PER_BATCH, (lines, saleId) =>
    this.startBatch(saleId, lines),
  );

  constructor(
    private readonly ledger: Ledger,
    private readonly finder: OrderFinder,
    private readonly clock: RedisClock,
  ) {}

  async start(orderId: string, request: NewCheckout): Promise<CheckoutOutcome> {
    const place = isSnowflake(orderId) && (await this.finder.locateWithMysql(orderId, 'payment'));
    if (!place) return NO_ORDER;
    const { saleId, isOpen } = place;
    const outcome = isOpen ? await this.batcher.add(lineOf(orderId, request), saleId) : undefined;
    return (
      outcome ??
      this.ledger.changeClosed(saleId, (sql) => checkOutClosed(sql, orderId, request, this.clock.of(saleId).nowMs()))
    );
  }

  /** Each is undefined if the sale has closed meanwhile. */
  private async startBatch(saleId: string, lines: string[]): Promise<Soon<CheckoutOutcome | undefined>[]> {
    const answer = await this.ledger.run(saleId, CHECKOUT, [lines.join('\n')], 'caller');
    if (!answer) return lines.map(() => undefined);
    const [results, changes] = answer.values;
    // Repeats and refusals wait too, since a binding that only Redis knows can still be lost.
    const stored = this.ledger.untilStored(answer, changes);
    return results!.split('\n').map((result) => stored.then(() => outcomeOf(saleId, result)));
  }
}

/** As checkout.lua reads it. */
function lineOf(orderId: string, request: NewCheckout): string {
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
