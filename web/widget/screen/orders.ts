import type { Cart, Order } from '../../../src/client/index.js';
import type { Text } from '../words.js';
import { isInDraw } from './entry.js';
import { type Buyer, hasPassed, isUnpaid, type Scene } from './facts.js';
import type { Button, OrderCard } from './model.js';
import { countdown, titleOf } from './wording.js';

// The page has this long to open its checkout, and then the button can be pressed again.
const CHECKOUT_MS = 8000;

const STATUSES: Record<Order['status'], Text> = {
  pending_payment: 'Waiting for payment',
  paid: 'Paid',
  cancelled: 'Cancelled',
  expired: 'Expired',
  refunded: 'Refunded',
};

/** Newest first. A cart is one card, unless a refund or a cancel has parted its orders. */
export function orderCardsOf(scene: Scene): OrderCard[] {
  const { buyer } = scene;
  if (!buyer) return [];
  const cards = new Map<string, Order[]>();
  for (const order of buyer.orders) {
    const key = `${order.cartId ?? order.id} ${order.status}`;
    cards.set(key, [order, ...(cards.get(key) ?? [])]);
  }
  return [...cards.values()].map((orders) => cardOf(scene, buyer, orders));
}

function cardOf(scene: Scene, buyer: Buyer, orders: Order[]): OrderCard {
  const { t, money } = scene;
  const first = orders[0]!;
  const { id, saleId, buyerId, status, currency, createdAt, expiresAt } = first;
  const amount = orders.reduce((sum, order) => sum + order.amount, 0);
  const cart: Cart = { id: first.cartId ?? id, saleId, buyerId, amount, currency, expiresAt, orders };
  const { entry } = buyer;
  const isWon = entry?.orderId === id && (isUnpaid(first) || status === 'paid');
  const lines = orders.map((order) => ({
    title: `${titleOf(scene, order.sku)}\u00a0×\u00a0${order.quantity}`,
    amount: order.amount === 0 ? t('Free') : money(order.amount, currency),
  }));
  const payments = paymentsOf(scene, buyer, cart.id);
  return {
    id,
    status,
    name: t('Order {id}', { id }),
    badge: t(status === 'paid' && amount === 0 ? 'Confirmed' : STATUSES[status]),
    title: isWon ? t(isInDraw(scene, entry) ? 'You won the draw' : 'The line has reached you') : undefined,
    lines,
    sentences: [...outcomeOf(scene, buyer, first, amount > 0 && payments.length === 0), ...payments],
    countdown: isUnpaid(first)
      ? countdown(scene, 'Pay within', expiresAt, Date.parse(expiresAt) - Date.parse(createdAt))
      : undefined,
    buttons: buttonsOf(scene, buyer, first, cart, lines.map(({ title }) => title).join(', ')),
    closeKey: isUnpaid(first) ? undefined : `order ${id} ${status} ${payments.length}`,
  };
}

function buttonsOf(scene: Scene, { busyWith, checkout }: Buyer, first: Order, cart: Cart, items: string): Button[] {
  const { nowMs, t, money } = scene;
  const detail = first.cartId ? cart : first;
  const isBusy = checkout?.id === detail.id && nowMs < checkout.atMs + CHECKOUT_MS;
  const onward = (label: string): Button => ({
    id: `pay ${first.id}`,
    label,
    isBusy,
    action: isBusy ? undefined : { kind: 'checkout', detail },
  });
  // It is paid from the start, but the store may still need an address.
  if (first.status === 'paid' && (first.cartAmount ?? first.amount) === 0)
    return [
      first.checkoutReference ? { ...onward(t('View at the shop')), isPlain: true } : onward(t('Go to checkout')),
    ];
  if (!isUnpaid(first)) return [];
  // The order stays unpaid through the grace, which is for payments that are on their way.
  if (hasPassed(scene, first.expiresAt)) return [{ id: `pay ${first.id}`, label: t('The time to pay is over') }];
  const id = `cancel ${first.id}`;
  const question = {
    text: t('Cancel your order of {items}? It goes back on sale.', { items }),
    yes: t('Yes, cancel'),
    no: t('Keep it'),
  };
  return [
    {
      id,
      label: t('Cancel order'),
      action: { kind: 'cancel', orderId: first.id },
      question,
      isPlain: true,
      isBusy: busyWith === id,
    },
    onward(t('Pay {amount}', { amount: money(cart.amount, cart.currency) })),
  ];
}

function paymentsOf({ t, money }: Scene, { payments }: Buyer, id: string): string[] {
  return payments
    .filter(({ orderId, reason }) => orderId === id && reason !== null)
    .map(({ status, amount, currency }) =>
      t(
        status === 'refund_due'
          ? 'Your payment of {amount} arrived, but could not be used. The shop will refund it or put it right.'
          : 'Your payment of {amount} has been refunded.',
        { amount: money(amount, currency) },
      ),
    );
}

/** A payment may be on its way, so a lapsed order says what would become of it. */
function outcomeOf({ t }: Scene, { cancelledByShop, kept }: Buyer, order: Order, mayBePaid: boolean): string[] {
  const { id, status, cancelReason } = order;
  const ofMoney = (text: Text): string[] => (mayBePaid ? [t(text)] : []);
  switch (status) {
    case 'paid':
      return [t('It is yours. Thank you!')];
    case 'cancelled': {
      const refund = ofMoney('If you paid for it, the money will be refunded.');
      if (cancelReason) return [t('The shop cancelled this order: {reason}', { reason: cancelReason }), ...refund];
      if (cancelledByShop.includes(id)) return [t('The shop cancelled this order.'), ...refund];
      return kept.lapsedIds?.includes(id) ? [t('You cancelled this order.'), ...refund] : refund;
    }
    case 'expired':
      return ofMoney('The time to pay ran out. A late payment may still count, and is otherwise refunded.');
    case 'refunded':
      return [t('The shop has refunded this order.')];
    default:
      return [];
  }
}
