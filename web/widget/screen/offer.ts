import type { Item } from '../../../src/client/index.js';
import type { Text } from '../words.js';
import {
  hasPassed,
  hasUnpaid,
  isBeforeDraw,
  itemOf,
  type Line,
  passOf,
  type SaleScene,
  statusOf,
  takesCode,
  waitingEntryOf,
} from './facts.js';
import { allowanceOf, freeUnitsOf, hasLapsedTooOften, heldBy, shareStock } from './limits.js';
import type { Action, Button } from './model.js';
import { limitText, titleOf } from './wording.js';

const MAX_CART_ITEMS = 20;

/** What an item's button does. One that does nothing says why, in its label or its note. */
export interface Offer extends Pick<Button, 'action' | 'question' | 'isPlain'> {
  label: Text;
  note?: string;
}

/** With the most that can be chosen, also ahead of the start. */
export function offerOf(scene: SaleScene, item: Item, chosen: number): Offer & { max?: number } {
  const { sale, buyer, t } = scene;
  const { sku } = item;
  const entry = waitingEntryOf(scene);
  const entered = itemOf(scene, entry?.sku);
  const isDraw = isBeforeDraw(scene);
  const cart = cartLinesOf(scene);
  const others = cart.filter((line) => line.sku !== sku);
  const { units, limit } = allowanceOf(sale, item, [...heldBy(buyer?.orders), ...others]);
  const free = freeUnitsOf(sale, item, others);
  const isGone = item.availability !== 'available';
  // Nobody passes a line, and the buyer's own entry shows that there is one.
  const isSameLine = entered !== undefined && shareStock(entered, item);
  const isLine = isDraw || (sale.line !== 'off' && (isGone || isSameLine) && statusOf(scene, item) !== 'scheduled');

  if (buyer && hasUnpaid(buyer.orders, sku)) return { label: 'Held for you' };
  if (statusOf(scene, item) === 'ended') return { label: 'Ended' };
  if (others.length < cart.length)
    return { label: 'Remove', isPlain: true, action: put(sku, 0), max: Math.min(units, free) };
  if (entry?.sku === sku) return { label: isDraw ? 'In the draw' : 'On the waitlist' };
  if (!isLine && (isGone || isSameLine)) return { label: 'Sold out' };
  if (isLine && entry && !isSameLine)
    return { label: 'One entry each', note: t('You have entered for {item}.', { item: titleOf(scene, entry.sku) }) };
  if (isLine && buyer?.entry?.state === 'ordered')
    return { label: 'One entry each', note: t('Your entry has already become an order.') };
  if (units < (isLine && entry ? entry.quantity : 1))
    return { label: 'Limit reached', note: limitText(scene, limit!, item) };

  if (isLine && entry) {
    // Only an entry of the same quantity keeps its place.
    const action: Action = { kind: 'enter', line: { sku, quantity: entry.quantity } };
    return obstacleOf(scene, [item], false) ?? { label: 'Change to this', action };
  }
  const max = isLine ? units : Math.min(units, free);
  const line = { sku, quantity: Math.min(chosen, max) };
  if (isLine) {
    const offer: Offer = { label: isDraw ? 'Enter the draw' : 'Join the waitlist', action: { kind: 'enter', line } };
    return { ...(obstacleOf(scene, [item]) ?? offer), max };
  }
  if (!sale.carts || !buyer) return { ...purchaseOf(scene, 'Buy now', [line]), max };
  if (free === 0) return { label: 'Sold out', note: t('The last ones are in your cart.') };
  if (others.length >= MAX_CART_ITEMS) return { label: 'Your cart is full' };
  // A cart can be filled ahead of the start, and while its buyer waits.
  return { ...(barOf(scene) ?? { label: 'Add to cart', action: put(sku, line.quantity) }), max };
}

export function put(sku: string, quantity: number): Action {
  return { kind: 'put', lines: [{ sku, quantity }] };
}

/** What has gone off sale, or has become an order, is in the cart no more. */
export function cartLinesOf(scene: SaleScene): Line[] {
  const { sale, buyer } = scene;
  if (!sale.carts || !buyer) return [];
  return (buyer.kept.cart ?? []).filter(({ sku }) => isOnOffer(scene, sku) && !hasUnpaid(buyer.orders, sku));
}

export function isOnOffer(scene: SaleScene, sku: string): boolean {
  const item = itemOf(scene, sku);
  return item !== undefined && statusOf(scene, item) !== 'ended';
}

export function amountOf(scene: SaleScene, lines: Line[]): number {
  return lines.reduce((sum, { sku, quantity }) => sum + itemOf(scene, sku)!.price * quantity, 0);
}

/** For lines that are within the stock and the limits. */
export function purchaseOf(scene: SaleScene, label: Text, lines: Line[]): Offer {
  const { t } = scene;
  const obstacle = obstacleOf(
    scene,
    lines.map(({ sku }) => itemOf(scene, sku)!),
  );
  if (obstacle) return obstacle;
  const action: Action = { kind: 'buy', lines, amount: amountOf(scene, lines) };
  if (isEntryOverLimit(scene, []) || !isEntryOverLimit(scene, lines)) return { label, action };
  const item = titleOf(scene, waitingEntryOf(scene)!.sku);
  const text = t('With this order you reach your limit, and will not get {item} from the waitlist.', { item });
  const question = { text, yes: t('Order anyway'), no: t('Keep waiting') };
  return { label, action, question, note: t('Costs you your place on the waitlist.') };
}

/** The service judges an entry's limit only when a unit is free for it. */
export function isEntryOverLimit(scene: SaleScene, further: Line[]): boolean {
  const entry = waitingEntryOf(scene);
  const item = itemOf(scene, entry?.sku);
  if (!entry || !item) return false;
  return allowanceOf(scene.sale, item, [...heldBy(scene.buyer?.orders), ...further]).units < entry.quantity;
}

/** What keeps this buyer out of the whole sale. */
export function barOf({ sale, buyer, t }: SaleScene): Offer | undefined {
  if (!buyer) return undefined;
  if (buyer.entry?.reason === 'removed') return { label: 'Not open to you' };
  if (hasLapsedTooOften(sale, buyer))
    return { label: 'Limit reached', note: t('Too many of your orders were cancelled or left unpaid.') };
  if (buyer.access?.startsAt !== null) return undefined;
  const needsCode =
    takesCode(sale) && !buyer.access.codeAccepted && sale.access.every(({ kind }) => kind !== 'everyone');
  return needsCode ? { label: 'Enter your code', action: { kind: 'point', at: 'code' } } : { label: 'Not open to you' };
}

/** What stands between this buyer and an order or an entry for these items, apart from stock and limits. */
function obstacleOf(scene: SaleScene, items: Item[], needsPass = true): Offer | undefined {
  const { sale, buyer, isSignedOut, t, time } = scene;
  const bar = barOf(scene);
  if (bar) return bar;
  if (statusOf(scene) === 'paused') return { label: 'Paused' };
  const ownStart = ownStartOf(scene);
  if (ownStart > sale.startsAt && !hasPassed(scene, ownStart))
    return { label: 'Not on sale yet', note: t('You can buy from {time}.', { time: time(ownStart) }) };
  if (!isBeforeDraw(scene) && items.some((item) => statusOf(scene, item) === 'scheduled'))
    return { label: 'Not on sale yet' };
  if (!buyer) return { label: isSignedOut ? 'Sign in first' : 'One moment…' };
  if (!sale.room || !needsPass || passOf(scene, buyer.kept)) return undefined;
  if (buyer.room.isWaiting) return { label: 'Wait for your turn' };
  return canJoinRoom(scene) ? joinOffer(scene) : { label: 'Sold out' };
}

/** Until the service has said, the earliest that it could be. */
export function ownStartOf({ sale, buyer }: SaleScene): string {
  return buyer?.access?.startsAt ?? sale.access.map(({ startsAt }) => startsAt!).sort()[0] ?? sale.startsAt;
}

/** As the room itself judges whether anything is left. */
export function canJoinRoom(scene: SaleScene): boolean {
  const { items, line } = scene.sale;
  // The room is held while the shop has switched its items off.
  if (items.length === 0) return true;
  return items.some(
    (item) => statusOf(scene, item) !== 'ended' && (line === 'waitlist' || item.availability !== 'sold_out'),
  );
}

export function joinOffer({ buyer }: SaleScene): Offer {
  return { label: buyer?.kept.hadTurn ? 'Join again' : 'Join the waiting room', action: { kind: 'join' } };
}

export function buttonOf({ buyer, t }: SaleScene, id: string, { label, action, question, isPlain }: Offer): Button {
  return { id, label: t(label), action, question, isPlain, isBusy: buyer?.busyWith === id };
}
