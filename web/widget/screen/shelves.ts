// The cards. Which parts one has, and so its size, follows from the sale's definition alone.
import type { Item } from '../../../src/client/index.js';
import { hasPassed, hasUnpaid, isBeforeDraw, type Line, type SaleScene, statusOf, waitingEntryOf } from './facts.js';
import { allowanceOf, limitOf } from './limits.js';
import type { Action, Card, Shelf } from './model.js';
import { buttonOf, cartLinesOf, type Offer, offerOf, put } from './offer.js';
import { countdown, groupTitleOf, sizeOf } from './wording.js';

/** By time slot, earliest first, and within one by group. Slots that were over when the buyer came are last. */
export function shelvesOf(scene: SaleScene): Shelf[] {
  const { sale, openedAtMs } = scene;
  const slots = gather(sale.items, ({ startsAt, endsAt }) =>
    startsAt || endsAt ? `${startsAt ?? sale.startsAt} ${endsAt ?? sale.endsAt}` : '',
  );
  const rankOf = ([key, [item]]: [string, Item[]]): string =>
    `${Number(openedAtMs >= Date.parse(item!.endsAt ?? sale.endsAt))} ${key}`;
  slots.sort((a, b) => (rankOf(a) < rankOf(b) ? -1 : 1));
  return slots.flatMap(([slotKey, inSlot]) =>
    gather(inSlot, ({ group }) => group ?? '')
      .sort(([a], [b]) => Number(a !== '') - Number(b !== ''))
      .map(([groupId, items], at): Shelf => {
        const key = `${slotKey} ${groupId}`;
        const first = items[0]!;
        const cards = gather(items, (item) => (sizeOf(item) ? `sizes ${key}` : `item ${item.sku}`));
        const hasHeading = groupId !== '' && !items.every(sizeOf);
        return {
          key,
          slot: slotKey && at === 0 ? slotOf(scene, first) : undefined,
          group: hasHeading
            ? { title: groupTitleOf(sale, first), limit: groupLimitOf(scene, first), isInSlot: slotKey !== '' }
            : undefined,
          cards: cards.map(([cardKey, members]) => cardOf(scene, cardKey, members, hasHeading)),
        };
      }),
  );
}

function gather(items: Item[], keyOf: (item: Item) => string): [string, Item[]][] {
  const gathered = new Map<string, Item[]>(items.map((item) => [keyOf(item), []]));
  for (const item of items) gathered.get(keyOf(item))!.push(item);
  return [...gathered];
}

function slotOf(scene: SaleScene, item: Item): Shelf['slot'] {
  const { sale, t, time } = scene;
  const startsAt = item.startsAt ?? sale.startsAt;
  const title = t('From {time}', { time: time(startsAt) });
  if (statusOf(scene, item) === 'ended') return { title, countdown: { label: '', value: t('Ended') } };
  if (!hasPassed(scene, startsAt)) return { title, countdown: countdown(scene, 'Starts in', startsAt) };
  return { title, countdown: countdown(scene, 'Ends in', item.endsAt ?? sale.endsAt) };
}

function groupLimitOf({ sale, t }: SaleScene, item: Item): string | undefined {
  const count = limitOf('group', sale, item);
  return count ? t('Limit: {count} for each buyer', { count }) : undefined;
}

/** Of one item, or of all the sizes of one. */
function cardOf(scene: SaleScene, key: string, items: Item[], isUnderHeading: boolean): Card {
  const { sale, choices, t, money } = scene;
  const first = items[0]!;
  const hasSizes = sizeOf(first) !== undefined;
  const chosen = chosenOf(scene, items, choices[key]?.sku);
  const shown = chosen ?? items.reduce((cheapest, item) => (item.price < cheapest.price ? item : cheapest));
  const metadata = (name: string): string | undefined =>
    [shown, ...items].find((item) => item.metadata[name])?.metadata[name];
  const choose = (choice: Partial<Line>): Action => ({ kind: 'choose', card: key, choice });

  const wanted = choices[key]?.quantity ?? 1;
  const offer = chosen ? offerOf(scene, chosen, wanted) : offerWithoutSize(scene, items);
  const inCart = cartLinesOf(scene).find(({ sku }) => sku === chosen?.sku);
  const { max = 0 } = offer;
  const actionFor = (quantity: number): Action => (inCart ? put(inCart.sku, quantity) : choose({ quantity }));
  const quantity = inCart?.quantity ?? Math.max(1, Math.min(wanted, max));
  const canWantMore = items.some((item) => allowanceOf(sale, item, []).units > 1);

  const price = shown.price === 0 ? t('Free') : money(shown.price, sale.currency);
  const description = items.find((item) => item.metadata.description)?.metadata.description;
  const stock = stockOf(scene, chosen ? [chosen] : items);
  return {
    key,
    title: hasSizes ? groupTitleOf(sale, first) : first.title,
    image: metadata('image'),
    hints: [description, isUnderHeading ? undefined : groupLimitOf(scene, first)].filter((hint) => hint !== undefined),
    price: !chosen && items.some((item) => item.price > shown.price) ? t('From {price}', { price }) : price,
    listPrice: items.some(listPriceOf)
      ? listPriceOf(shown)
        ? money(listPriceOf(shown), sale.currency)
        : ''
      : undefined,
    sizes: hasSizes
      ? items.map((item) => ({
          label: sizeOf(item)!,
          isChosen: item === chosen,
          isGone: item.availability !== 'available',
          action: choose({ sku: item.sku }),
        }))
      : undefined,
    left: stock.left,
    note: offer.note ?? stock.text,
    stepper: canWantMore ? { quantity, max, actionFor: max > 0 ? actionFor : undefined } : undefined,
    button: buttonOf(scene, key, offer),
  };
}

/** No size is chosen for a buyer, since a hurried one would buy it. */
function chosenOf(scene: SaleScene, items: Item[], chosenSku: string | undefined): Item | undefined {
  if (items.length === 1) return items[0];
  const isTheirs = ({ sku }: Item): boolean =>
    hasUnpaid(scene.buyer?.orders ?? [], sku) || waitingEntryOf(scene)?.sku === sku;
  return items.find(({ sku }) => sku === chosenSku) ?? items.find(isTheirs);
}

function offerWithoutSize(scene: SaleScene, items: Item[]): Offer & { max?: number } {
  const offers = items.map((item) => offerOf(scene, item, 1));
  const max = Math.max(...offers.map((offer) => offer.max ?? 0));
  if (max > 0) return { label: 'Choose a size', action: { kind: 'point', at: 'sizes' }, isPlain: true, max };
  const { label, note } = offers.find((offer) => offer.note) ?? offers[0]!;
  return { label, note };
}

/** 0 unless it is above the price. */
function listPriceOf({ metadata: { listPrice = '' }, price }: Item): number {
  return /^\d{1,15}$/.test(listPrice) && Number(listPrice) > price ? Number(listPrice) : 0;
}

function stockOf(scene: SaleScene, items: Item[]): { text: string; left?: number } {
  const { sale, t } = scene;
  const pools = gather(items, ({ sku, stockOf }) => stockOf ?? sku).map(([, [item]]) => item!);
  const sum = (name: 'stock' | 'available'): number => pools.reduce((units, item) => units + (item[name] ?? 0), 0);
  const count = sum('available');
  const has = (availability: Item['availability']): boolean => items.some((item) => item.availability === availability);
  const told = (text: string, share = count / (sum('stock') || 1)): { text: string; left?: number } => ({
    text,
    left: sale.showStock ? share : undefined,
  });
  if (statusOf(scene, items[0]) === 'ended') return told('', 0);
  if (!has('available')) return told(t(has('reserved') ? 'All taken, but some may return' : 'None left'));
  if (isBeforeDraw(scene)) return told(sale.showStock ? t('{count} to be drawn', { count }) : t('Winners are drawn'));
  return told(sale.showStock ? t('{count} left', { count }) : t('In stock'));
}
