import type { Item } from '../../../src/client/index.js';
import { allowanceOf, holdsUnits } from '../state/limits.js';
import type { Text } from '../words.js';
import { limitText } from './refusals.js';
import type { SaleView } from './view.js';

const MAX_CART_ITEMS = 20;

/** What an item's button does. One that does nothing says why, in its label or its note. */
export interface Offer {
  label: Text;
  action?: { kind: 'buy' | 'add' | 'enter' | 'change'; maxQuantity: number };
  note?: string;
}

export function offerOf(view: SaleView, item: Item): Offer {
  const { sale, feed, shopper, t } = view;
  const status = feed.status(item);
  const entry = shopper?.account.entry;
  const isDraw = sale.line === 'draw' && feed.status() === 'scheduled';
  const isGone = item.availability !== 'available';
  const isLine = isDraw || (isGone && sale.line !== 'off' && status !== 'scheduled');

  if (shopper?.hasUnpaid(item.sku)) return { label: 'Held for you' };
  if (status === 'ended') return { label: 'Ended' };
  if (entry?.state === 'waiting' && entry.sku === item.sku)
    return { label: isDraw ? 'In the draw' : 'On the waitlist' };
  if (isGone && !isLine) return { label: 'Sold out' };
  if (isLine && entry?.state === 'waiting' && stockOf(feed.item(entry.sku)) === stockOf(item))
    return { label: 'Change to this', action: { kind: 'change', maxQuantity: entry.quantity } };
  // A cart can be filled ahead of the start, and while its buyer waits.
  const obstacle = sale.carts && !isLine && shopper ? undefined : obstacleOf(view, isDraw ? 'live' : status);
  if (obstacle || !shopper) return { label: obstacle ?? 'Sign in first' };

  if (isLine && entry?.state === 'waiting')
    return { label: 'One entry each', note: t('You have entered for {item}.', { item: shopper.titleOf(entry.sku) }) };
  if (isLine && entry?.state === 'ordered')
    return { label: 'One entry each', note: t('Your entry has already become an order.') };

  const others = shopper.cart().filter((line) => line.item !== item);
  const inCart = others.map((line) => ({ sku: line.item.sku, quantity: line.quantity }));
  const { units, limit } = allowanceOf(sale, item, [...shopper.account.orders.filter(holdsUnits), ...inCart]);
  if (units === 0) return { label: 'Limit reached', note: limitText(view, limit!, item) };
  if (isLine)
    return { label: isDraw ? 'Enter the draw' : 'Join the waitlist', action: { kind: 'enter', maxQuantity: units } };

  const maxQuantity = Math.min(units, item.available ?? units);
  if (!sale.carts) return { label: 'Buy now', action: { kind: 'buy', maxQuantity } };
  if (others.length >= MAX_CART_ITEMS) return { label: 'Your cart is full' };
  return { label: 'Add to cart', action: { kind: 'add', maxQuantity } };
}

function stockOf(item: Item | undefined): string | undefined {
  return item?.stockOf ?? item?.sku;
}

/** What stands between this buyer and ordering something that has this status. */
export function obstacleOf({ shopper, isSignedOut }: SaleView, status: string): Text | undefined {
  if (status === 'ended') return 'Ended';
  if (status === 'paused') return 'Paused';
  if (status === 'scheduled') return 'Not on sale yet';
  if (!shopper) return isSignedOut ? 'Sign in first' : 'One moment…';
  return shopper.room.isAdmitted() ? undefined : 'Wait for your turn';
}
