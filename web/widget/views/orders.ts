import { html, type TemplateResult } from 'lit';
import { repeat } from 'lit/directives/repeat.js';
import type { Cart, Order } from '../../../src/client/index.js';
import type { Shopper } from '../state/shopper.js';
import type { Text } from '../words.js';
import { type Button, button, countdown, type Drawn, figure } from './parts.js';
import type { View } from './view.js';

const STATUSES: Record<Order['status'], Text> = {
  pending_payment: 'Waiting for payment',
  paid: 'Paid',
  cancelled: 'Cancelled',
  expired: 'Expired',
  refunded: 'Refunded',
};

export function ordersView(view: View): Drawn {
  const { shopper, t } = view;
  if (!shopper?.account.orders.length) return undefined;
  // A cart is one card, unless a refund or a cancel has parted its orders.
  const cards = new Map<string, Order[]>();
  for (const order of shopper.account.orders) {
    const key = `${order.cartId ?? order.id} ${order.status}`;
    cards.set(key, [order, ...(cards.get(key) ?? [])]);
  }
  return html`<section class="orders" aria-label=${t('Your orders')}>
    <h3>${t('Your orders')}</h3>
    ${repeat(
      cards.values(),
      ([first]) => first!.id,
      (orders) => card(view, shopper, orders),
    )}
  </section>`;
}

function card(view: View, shopper: Shopper, orders: Order[]): TemplateResult {
  const { t, money } = view;
  const first = orders[0]!;
  const { id, saleId, buyerId, status, currency, expiresAt } = first;
  const amount = orders.reduce((sum, order) => sum + order.amount, 0);
  const cart: Cart = { id, saleId, buyerId, amount, currency, expiresAt, orders };
  const cancel = async (): Promise<unknown> => (await shopper.cancel(id, first)) && view.focus(`[data-id="${id}"]`);
  // The order stays unpaid through the grace, which is for payments that are on their way.
  const pay: Button = view.feed.hasPassed(expiresAt)
    ? { label: t('The time to pay is over') }
    : {
        label: t('Pay {amount}', { amount: money(amount, currency) }),
        onPress: () => view.checkOut(structuredClone(first.cartId ? cart : first)),
      };
  const name = t('Order {id}', { id });
  return html`<div class="order ${status}" part="order" role="group" aria-label=${name} data-id=${id} tabindex="-1">
    <div class="says" role="status">
      <p class="badges"><span class="badge">${t(STATUSES[status])}</span> <small>${name}</small></p>
      <ul>
        ${orders.map((order) => html`<li><span>${shopper.titleOf(order.sku)} × ${order.quantity}</span> <span>${money(order.amount, currency)}</span></li>`)}
      </ul>
      ${[...outcomeOf(view, first, amount), ...unusedPaymentsOf(view, shopper, first)].map((sentence) => html`<p>${sentence}</p>`)}
    </div>
    ${
      status === 'pending_payment'
        ? html`<div class="more">
            ${figure(t('Time left to pay'), countdown(view, expiresAt))}
            <div class="buttons">
              ${button(view, { id, look: 'plain', label: t('Cancel order'), onPress: cancel })} ${button(view, pay)}
            </div>
          </div>`
        : undefined
    }
  </div>`;
}

/** Once the order is paid, only a second payment is sure not to be the one that the shop applied to it. */
function unusedPaymentsOf({ t, money }: View, { account }: Shopper, { id, cartId, status }: Order): string[] {
  const isUnpaid = status !== 'paid' && status !== 'refunded';
  return account.unusedPayments
    .filter(({ orderId, reason }) => orderId === (cartId ?? id) && (isUnpaid || reason === 'duplicate'))
    .map(({ amount, currency }) =>
      t('Your payment of {amount} arrived, but could not be used. The shop will refund it or put it right.', {
        amount: money(amount, currency),
      }),
    );
}

/** A buyer cannot read payments, and one may be on its way, so a lapsed order always says what becomes of the money. */
function outcomeOf({ t }: View, { status, cancelReason }: Order, amount: number): string[] {
  const ofMoney = (text: Text): string[] => (amount > 0 ? [t(text)] : []);
  switch (status) {
    case 'paid':
      return [t('It is yours. Thank you!')];
    case 'cancelled':
      return [
        ...(cancelReason ? [t('The shop cancelled this order: {reason}', { reason: cancelReason })] : []),
        ...ofMoney('If you paid for it, the money will be refunded.'),
      ];
    case 'expired':
      return ofMoney('The time to pay ran out. A late payment may still count, and is otherwise refunded.');
    case 'refunded':
      return [t('The shop has refunded this order.')];
    default:
      return [];
  }
}
