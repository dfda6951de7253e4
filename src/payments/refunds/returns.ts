import { Problem } from '../../http/problems/problem.js';
import { type OrderRecord, restockedQuantityOf, returnedQuantityOf } from '../../ledger/records/records.js';
import type { Refund } from '../payment.dto.js';

/** What a refund says about goods. */
export type Goods = Pick<Refund, 'orderIds' | 'returns' | 'restock'>;

/** What a refund does to one order. Returned units leave the total, since they may have been shipped, until a restock. */
export interface OrderStep {
  orderId: string;
  /** The units that this step takes back, and those that it puts on sale again. */
  returned: number;
  restocked: number;
  /** Undefined for a restock alone, which leaves the order's version as it is. */
  event?: 'order.refunded' | 'order.updated';
  fields: Pick<OrderRecord, 'returnedPart' | 'restockedPart' | 'backOnSale'>;
}

export function faultOfGoods(bought: OrderRecord[], { orderIds = [], returns = [] }: Goods): Problem | undefined {
  const orderOf = (orderId: string): OrderRecord | undefined => bought.find(({ id }) => id === orderId);
  const notBought = (field: string, orderId: string): Problem =>
    Problem.invalidField(field, `names ${orderId}, which this payment did not buy`, 'not_bought', { orderId });
  const above = (field: string, what: string, max: number): Problem =>
    Problem.invalidField(field, `must be at most ${what}, ${max}`, 'integer_range', { min: 0, max });

  const stranger = orderIds.find((orderId) => !orderOf(orderId));
  if (stranger !== undefined) return notBought('orderIds', stranger);
  for (const [at, { orderId, quantity, restocked = 0 }] of returns.entries()) {
    const order = orderOf(orderId);
    if (!order) return notBought(`returns[${at}].orderId`, orderId);
    if (returns.findIndex((one) => one.orderId === orderId) < at) {
      return Problem.invalidField(`returns[${at}].orderId`, 'is in the list twice');
    }
    // A free order that was cancelled has given up the rest of its units.
    const max = order.status === 'cancelled' ? order.returnedPart : order.quantity;
    if (quantity > max) return above(`returns[${at}].quantity`, 'the units that the order bought', max);
    if (restocked > quantity) return above(`returns[${at}].restocked`, 'its quantity', quantity);
  }
  return undefined;
}

/** Totals only rise, so a call that comes twice or late changes nothing. */
export function stepsOf(bought: OrderRecord[], goods: Goods, takesAll: boolean): OrderStep[] {
  const { orderIds, returns, restock = false } = goods;
  return bought.flatMap((order): OrderStep[] => {
    const entry = returns?.find(({ orderId }) => orderId === order.id);
    const isListed = orderIds?.includes(order.id) === true;
    const [returnedBefore, restockedBefore] = [returnedQuantityOf(order), restockedQuantityOf(order)];
    const asked = takesAll || isListed ? order.quantity : (entry?.quantity ?? 0);
    const returned = order.status === 'paid' ? Math.max(returnedBefore, asked) : returnedBefore;
    const restocksAll = restock && (isListed || (!orderIds && !returns));
    const restockAsked = entry?.restocked ?? (restocksAll ? returned : restock ? (entry?.quantity ?? 0) : 0);
    const restocked = Math.max(restockedBefore, Math.min(returned, restockAsked));
    if (returned === returnedBefore && restocked === restockedBefore) return [];

    const [isAllBack, backOnSale] = [returned === order.quantity, restocked === order.quantity];
    return [
      {
        orderId: order.id,
        returned: returned - returnedBefore,
        restocked: restocked - restockedBefore,
        event: returned === returnedBefore ? undefined : isAllBack ? 'order.refunded' : 'order.updated',
        fields: {
          returnedPart: isAllBack ? order.returnedPart : returned,
          restockedPart: backOnSale ? 0 : restocked,
          backOnSale,
        },
      },
    ];
  });
}
