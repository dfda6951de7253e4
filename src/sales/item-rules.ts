import { MAX_METADATA_KEYS } from '../http/validation/fields.js';
import { timeMs } from '../http/validation/formats.js';
import { type FieldError, Problem } from '../http/problems/problem.js';
import type { SaleRecord } from '../ledger/records/records.js';
import { exceedsSaleLimit, type FieldName, type ItemChange, TWICE, withGiven } from './sale-rules.js';
import { type Item, itemsBySku, poolOf } from './sale-state.js';
import { MAX_ITEMS } from './sale.dto.js';
import { edgeOutside, edgeUnlikeOwners } from './slots.js';

// What may be asked of a sale's items, beyond each field's own rule.

const MAX_VALUE = 9e15;
// No URL can name these, since clients resolve them as folders.
const RESERVED_SKUS = ['.', '..'];

type Fault = Omit<FieldError, 'field'>;
type Faults = Generator<[field: Parameters<FieldName>[1], Fault]>;

const REQUIRED: Fault = { message: 'is required for a new item', code: 'required_for_new_item' };
export const WORTH_TOO_MUCH: Fault = {
  message: 'would take the sum of price × stock in the sale above 9 × 10^15',
  code: 'worth_too_much',
};
export const SHARING_FIXED: Fault = {
  message: 'cannot change once either item has had an order or an entry',
  code: 'sharing_fixed',
};

export function stockFrozen(total: number): Fault {
  const message = `cannot change once the item has had an order: it is ${total} now, and stock adjustments (POST …/stock-adjustments) change it`;
  return { message, code: 'stock_frozen', params: { total } };
}

export function stockShared(sku: string): Fault {
  return {
    message: `cannot set the stock of item ${sku}, which this item only shares`,
    code: 'stock_shared',
    params: { sku },
  };
}

/** The changed and the new items, in the order of `changes`. They are judged together, so one may name a later one. */
export function changedItems(sale: SaleRecord, items: Item[], changes: ItemChange[], fieldName: FieldName): Item[] {
  const before = itemsBySku(items);
  const after = new Map(before);
  const errors: FieldError[] = [];
  const report = (index: number, faults: Faults): void => {
    for (const [field, fault] of faults) errors.push({ field: fieldName(index, field), ...fault });
  };

  const seen = new Set<string>();
  let position = items.at(-1)?.position ?? 0;
  const changed = changes.map((change, index) => {
    const present = after.get(change.sku);
    const item = changedItem(present ?? blankItem(change.sku, ++position), change);
    after.set(item.sku, item);
    if (seen.has(item.sku)) errors.push({ field: fieldName(index, 'sku'), ...TWICE });
    seen.add(item.sku);
    if (!present) report(index, newItemFaults(change, after.size));
    report(index, ownFaults(sale, item, present));
    return item;
  });
  const sharers = [...after.values()].filter(({ stockOf }) => stockOf !== null);
  changes.forEach((change, index) => report(index, sharingFaults(sale, change, { before, after, sharers })));

  if (errors.length === 0 && valueOf(after) > MAX_VALUE) {
    const values = changed.map((item) => item.price * poolOf(item, after).total);
    errors.push({ field: fieldName(values.indexOf(Math.max(...values)), 'stock'), ...WORTH_TOO_MUCH });
  }
  if (errors.length > 0) throw Problem.invalid(errors);
  return changed;
}

/** All of a sale's items, with the slots that an edit of the sale gives them. `changedItems` judges those. */
export function withSlots(items: Item[], slots: ItemChange[]): Item[] {
  const bySku = itemsBySku(items);
  for (const [index, slot] of slots.entries()) {
    const item = bySku.get(slot.sku);
    if (!item) throw Problem.invalid([{ field: `slots[${index}].sku`, ...unknownItem(slot.sku) }]);
    bySku.set(slot.sku, changedItem(item, slot));
  }
  return [...bySku.values()];
}

function unknownItem(sku: string): Fault {
  return { message: `names an item that the sale does not have: ${sku}`, code: 'unknown_item', params: { sku } };
}

function metadataOf(item: Item, { metadata = item.metadata, variant }: ItemChange): Item['metadata'] {
  if (variant === undefined) return metadata;
  const { variant: _former, ...others } = metadata;
  return variant === null ? others : { ...metadata, variant };
}

function changedItem(item: Item, change: ItemChange): Item {
  const { title, price, stock, limitPerBuyer, active, group, stockOf, startsAt, endsAt } = change;
  const [slotStartsAt, slotEndsAt] = [startsAt, endsAt].map((time) => (time === null ? null : timeMs(time)));
  const changed = withGiven(item, {
    title,
    price,
    total: stock,
    limitPerBuyer,
    active,
    metadata: metadataOf(item, change),
    group,
    stockOf,
    slotStartsAt,
    slotEndsAt,
  });
  return changed.stockOf === null ? changed : { ...changed, total: 0 };
}

function blankItem(sku: string, position: number): Item {
  const counters = { total: 0, reserved: 0, sold: 0, waiting: 0, everOrdered: false, stocked: 0, version: 0 };
  const rules = { limitPerBuyer: null, stockOf: null, group: null, slotStartsAt: null, slotEndsAt: null };
  return { sku, position, title: sku, metadata: {}, price: 0, active: true, ...rules, ...counters };
}

function* newItemFaults({ sku, price, stock, stockOf }: ItemChange, count: number): Faults {
  if (RESERVED_SKUS.includes(sku)) yield ['sku', { message: 'cannot be . or ..', code: 'reserved_sku' }];
  if (price === undefined) yield ['price', REQUIRED];
  if (stock === undefined && !stockOf) yield ['stock', REQUIRED];
  if (count === MAX_ITEMS + 1) {
    yield [
      'sku',
      {
        message: `is one too many: a sale holds ${MAX_ITEMS} items`,
        code: 'too_many_items',
        params: { max: MAX_ITEMS },
      },
    ];
  }
}

function* ownFaults(sale: SaleRecord, item: Item, present?: Item): Faults {
  const { group, slotStartsAt, slotEndsAt } = item;
  if (present?.everOrdered && item.stockOf === present.stockOf && item.total !== present.total)
    yield ['stock', stockFrozen(present.total)];
  if (exceedsSaleLimit(item, sale)) {
    const limit = sale.limitPerBuyer!;
    yield [
      'limitPerBuyer',
      { message: `must not be above the sale's limit of ${limit}`, code: 'above_sale_limit', params: { limit } },
    ];
  }
  if (group !== null && !sale.groups.some(({ id }) => id === group)) {
    yield [
      'group',
      { message: `names a group that the sale does not have: ${group}`, code: 'unknown_group', params: { group } },
    ];
  }
  if (Object.keys(item.metadata).length > MAX_METADATA_KEYS) {
    const params = { max: MAX_METADATA_KEYS };
    yield [
      'variant',
      { message: `would give the item over ${params.max} keys of metadata`, code: 'metadata_full', params },
    ];
  }
  const edge = edgeOutside(sale, item);
  if (edge) yield [edge, { message: "must be within the sale's time", code: 'slot_outside_sale' }];
  else if ((slotEndsAt ?? Infinity) <= (slotStartsAt ?? 0))
    yield ['endsAt', { message: 'must be after startsAt', code: 'after_start' }];
}

function* sharingFaults(
  sale: SaleRecord,
  { sku, stock }: ItemChange,
  { before, after, sharers }: { before: Map<string, Item>; after: Map<string, Item>; sharers: Item[] },
): Faults {
  const [present, item] = [before.get(sku), after.get(sku)!];
  if (present && present.stockOf !== item.stockOf) {
    if (skusBoundBy(present, item).some((bound) => before.get(bound)?.everOrdered))
      return yield ['stockOf', SHARING_FIXED];
    if (item.stockOf === null && stock === undefined)
      yield ['stock', { message: 'is required once the item has stock of its own', code: 'required' }];
  }
  const ownSharers = sharers.filter(({ stockOf }) => stockOf === sku);
  const owner = item.stockOf === null ? item : after.get(item.stockOf);
  if (!owner) return yield ['stockOf', unknownItem(item.stockOf!)];
  if (owner.stockOf !== null || (present && item.stockOf !== null && ownSharers.length > 0)) {
    const params = { sku: owner.stockOf === null ? sku : owner.sku };
    return yield [
      'stockOf',
      { message: `would make a chain: ${params.sku} cannot both own stock and share it`, code: 'stock_chain', params },
    ];
  }
  if (owner !== item && stock !== undefined && stock !== owner.total) yield ['stock', stockShared(owner.sku)];
  for (const sharer of owner === item ? ownSharers : [item]) {
    const edge = edgeUnlikeOwners(sale, sharer, owner);
    const message = `must be the same for ${sharer.sku} and ${owner.sku}, which have one line`;
    // A new owner's sharers are among the changes too, and the fault is theirs.
    if (edge && (sharer === item || present))
      return yield [edge, { message, code: 'slot_of_owner', params: { sku: sharer.sku } }];
  }
}

/** The items that must be untouched for one to change whose stock it sells. */
export function skusBoundBy(present: Item, changed: Item): string[] {
  return [present.sku, present.stockOf, changed.stockOf].filter((sku) => sku !== null);
}

/** Shared units count at their highest price. */
function valueOf(items: Map<string, Item>): number {
  const prices = new Map<Item, number>();
  for (const item of items.values()) {
    const pool = poolOf(item, items);
    prices.set(pool, Math.max(prices.get(pool) ?? 0, item.price));
  }
  return [...prices].reduce((sum, [{ total }, price]) => sum + total * price, 0);
}
