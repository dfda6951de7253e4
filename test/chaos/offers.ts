import { inSeconds } from '../support/until.js';
import type { Dice } from './dice.js';
import type { Item, Terms } from './history.js';

const CODE = 'PRESALE';

/** What a shopper asks for: the body of a purchase or a cart, and the claim in their token. */
export interface Wish {
  body: Record<string, any>;
  tier?: string;
}

/** A kind of sale, and how its shoppers behave. */
export interface Offer {
  terms: Terms;
  /** Whether the shop also starts checkouts, sets their adjustments and refunds in part. Without, all stays in the first stored format. */
  hasRules: boolean;
  wish(dice: Dice): Wish;
}

export function plainOffer(dice: Dice): Offer {
  return {
    terms: { limitPerBuyer: 2, items: usualItems(dice) },
    hasRules: false,
    wish: (dice) => ({ body: itemOf(dice.pick(['PLENTY', 'PLENTY', 'SCARCE', 'SCARCE', 'QUEUED']), dice) }),
  };
}

/** The slot's edges and the late tier's start fall around the fault. */
export function offerWithRules(dice: Dice): Offer {
  const soon = (fromMs: number, toMs: number) => inSeconds(dice.between(fromMs, toMs) / 1000);
  const items: Item[] = [
    ...usualItems(dice).map((item) => (item.sku === 'SCARCE' ? { ...item, group: 'pair' } : item)),
    { sku: 'SHARER', price: 600, stockOf: 'SCARCE', group: 'pair' },
    { sku: 'TIMED', price: 700, stock: 1000, startsAt: soon(500, 2500), endsAt: soon(3000, 7000) },
  ];
  const priceOf = ({ sku, quantity }: ReturnType<typeof itemOf>) =>
    items.find((item) => item.sku === sku)!.price * quantity;
  return {
    terms: {
      limitPerBuyer: 4,
      items,
      onePer: ['phone'],
      carts: true,
      linePerSecond: 2,
      room: { admitPerSecond: 3 },
      groups: [{ id: 'pair', limitPerBuyer: 2 }],
      access: [
        { claim: 'tier', values: ['gold'] },
        { code: CODE },
        { claim: 'tier', values: ['silver'], startsAt: soon(1000, 5000) },
      ],
    },
    hasRules: true,
    wish(dice) {
      const isCart = dice.chance(0.35);
      const skus = isCart
        ? dice.shuffle(['PLENTY', 'SCARCE', 'SHARER', 'TIMED']).slice(0, dice.between(1, 3))
        : [dice.pick(['PLENTY', 'PLENTY', 'SCARCE', 'SHARER', 'TIMED', 'QUEUED', 'QUEUED', 'QUEUED'])];
      const wanted = skus.map((sku) => itemOf(sku, dice));
      const amount = wanted.reduce((sum, item) => sum + priceOf(item), 0);
      const body = {
        ...(isCart ? { items: wanted } : wanted[0]),
        ...(dice.chance(0.4) && { code: dice.chance(0.8) ? CODE : 'MISTAKEN' }),
        ...(dice.chance(0.3) && { expectedAmount: dice.chance(0.8) ? amount : amount - 1 }),
      };
      return { body, tier: dice.pick(['gold', 'gold', 'gold', 'gold', 'silver', undefined]) };
    },
  };
}

/** SCARCE sells out and comes back all the time, and QUEUED has a line for most of the run. */
function usualItems(dice: Dice): Item[] {
  const stock = { PLENTY: 1_000_000, SCARCE: dice.between(6, 20), QUEUED: dice.between(2, 4) };
  return Object.entries(stock).map(([sku, stock]) => ({ sku, stock, price: 1000 }));
}

function itemOf(sku: string, dice: Dice) {
  return { sku, quantity: dice.chance(0.2) ? 2 : 1 };
}
