import * as schema from '../http/schemas.js';
import type { Cart } from '../client/resources.js';
import type { OrderRecord } from '../ledger/records/records.js';
import { ORDER_SCHEMA, orderView } from '../ledger/views.js';

export type CartView = Cart;

export const CART_SCHEMA = schema.named(
  'Cart',
  schema.object({
    id: { ...schema.text, description: "Its first order's id." },
    saleId: schema.text,
    buyerId: schema.text,
    amount: schema.money,
    currency: schema.text,
    expiresAt: schema.time,
    orders: schema.listOf(ORDER_SCHEMA),
  }),
);

export function cartView(saleId: string, cart: OrderRecord[]): CartView {
  const orders = cart.map((order) => orderView(saleId, order));
  const { id, buyerId, cartAmount, currency, expiresAt } = orders[0]!;
  return { id, saleId, buyerId, amount: cartAmount!, currency, expiresAt, orders };
}
