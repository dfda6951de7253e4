import { itemOf, type Line, type SaleScene, statusOf, waitingEntryOf } from './facts.js';
import { allowanceOf, freeUnitsOf, heldBy, shareStock, unitsOf } from './limits.js';
import type { CartBar, Notice } from './model.js';
import { amountOf, buttonOf, cartLinesOf, isOnOffer, type Offer, purchaseOf, put } from './offer.js';
import { limitText, titleOf } from './wording.js';

export function cartOf(scene: SaleScene): CartBar | undefined {
  const { sale, t, money } = scene;
  const lines = cartLinesOf(scene);
  if (lines.length === 0) return undefined;
  const note = lines.map((line, at) => faultOf(scene, line, lines.slice(0, at))).find(Boolean);
  const offer: Offer = note ? { label: 'Place order', note } : purchaseOf(scene, 'Place order', lines);
  return {
    label: t('Cart ({count})', { count: unitsOf(lines) }),
    total: money(amountOf(scene, lines), sale.currency),
    lines: lines.map((line) => {
      const item = titleOf(scene, line.sku);
      const remove = { id: `remove ${line.sku}`, label: t('Remove {item}', { item }), action: put(line.sku, 0) };
      return {
        title: `${item}\u00a0×\u00a0${line.quantity}`,
        amount: money(amountOf(scene, [line]), sale.currency),
        remove,
      };
    }),
    note: offer.note,
    button: buttonOf(scene, 'cart', offer),
  };
}

/** Why this line keeps the rest from being ordered. It stays, since a cart is all or nothing and its units may return. */
function faultOf(scene: SaleScene, { sku, quantity }: Line, before: Line[]): string | undefined {
  const { sale, buyer, t } = scene;
  const item = itemOf(scene, sku)!;
  const names = { item: titleOf(scene, sku) };
  const entered = itemOf(scene, waitingEntryOf(scene)?.sku);
  if (item.availability !== 'available' || (entered && shareStock(entered, item)))
    return t('{item} is sold out. Remove it to order the rest.', names);
  if (freeUnitsOf(sale, item, before) < quantity) return t('Fewer units of {item} are left than you asked for.', names);
  if (statusOf(scene) === 'live' && statusOf(scene, item) === 'scheduled')
    return t('{item} is not on sale yet. Remove it to order the rest.', names);
  const { units, limit } = allowanceOf(sale, item, [...heldBy(buyer?.orders), ...before]);
  return units < quantity ? limitText(scene, limit!, item) : undefined;
}

export function droppedLinesNotice(scene: SaleScene): Notice | undefined {
  const { sale, buyer, t } = scene;
  const dropped = (buyer?.kept.cart ?? []).filter(({ sku }) => !isOnOffer(scene, sku));
  if (!sale.carts || dropped.length === 0 || statusOf(scene) === 'ended') return undefined;
  const items = dropped.map(({ sku }) => titleOf(scene, sku)).join(', ');
  return {
    text: t('No longer on sale, and taken out of your cart: {items}', { items }),
    close: { kind: 'put', lines: dropped.map(({ sku }) => ({ sku, quantity: 0 })) },
  };
}
