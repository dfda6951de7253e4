import { formatCount, formatMoney, formatTime } from '../../shared/format.js';
import { nameOf, t } from '../../shared/text.js';
import { FIELDS, valueName } from '../api/names.js';
import type { Item, Sale } from '../api/types.js';
import { buyersText } from './rule-values.js';

const MAX_LINES = 20;

/** Texts by their labels. */
type Facts = Record<string, string>;

function textOf(name: string, value: unknown): string {
  if (typeof value === 'string') return name.endsWith('At') ? formatTime(value) : valueName(name, value);
  if (typeof value === 'number') return formatCount(value);
  if (typeof value === 'boolean') return value ? t('Yes') : t('No');
  const parts = Array.isArray(value) ? value : Object.entries(value ?? {}).map((entry) => entry.join('='));
  return parts.join('; ') || '–';
}

function factsOf(fields: object): Facts {
  return Object.fromEntries(Object.entries(fields).map(([name, value]) => [nameOf(name, FIELDS), textOf(name, value)]));
}

/** Without what changes by itself. */
function saleFacts({ items: _items, status: _status, etag: _etag, endedAt, room, ...sale }: Sale): Facts {
  return factsOf({
    ...sale,
    endsAt: endedAt ?? sale.endsAt,
    access: sale.access.map((rule) =>
      [buyersText(rule), rule.code, rule.startsAt && formatTime(rule.startsAt)].filter(Boolean).join(' '),
    ),
    groups: sale.groups.map(({ id, limitPerBuyer }) => `${id} (${limitPerBuyer ?? t('No limit')})`),
    'room.opensAt': room?.opensAt,
    'room.admitPerSecond': room?.admitPerSecond,
    'room.passSeconds': room?.passSeconds,
  });
}

function itemFacts(item: Item, currency: string): Facts {
  const { title, stock, limitPerBuyer, active, group, stockOf, metadata } = item;
  return {
    ...factsOf({ title, stock, limitPerBuyer, active, group, stockOf, metadata }),
    [t('Price')]: formatMoney(item.price, currency),
    [t('Slot starts')]: textOf('startsAt', item.startsAt),
    [t('Slot ends')]: textOf('endsAt', item.endsAt),
  };
}

function differences(before: Facts, after: Facts): string[] {
  return Object.keys(after)
    .filter((label) => before[label] !== after[label])
    .map((label) => `${label}: ${before[label]} → ${after[label]}`);
}

/** How two readings of a sale's definition and stock totals differ, in the operator's words. */
export function saleChanges(before: Sale, after: Sale): string[] {
  const formerItems = new Map(before.items.map((item) => [item.sku, item]));
  const skus = new Set(after.items.map(({ sku }) => sku));
  const itemChanges = (item: Item) => {
    const { sku } = item;
    const former = formerItems.get(sku);
    if (!former) return [t('Item {sku} was added', { sku })];
    const lines = differences(itemFacts(former, before.currency), itemFacts(item, after.currency));
    return lines.map((line) => `${sku} · ${line}`);
  };
  const lines = [
    ...differences(saleFacts(before), saleFacts(after)),
    ...after.items.flatMap(itemChanges),
    ...before.items.filter(({ sku }) => !skus.has(sku)).map(({ sku }) => t('Item {sku} was deleted', { sku })),
  ];
  const more = lines.length - MAX_LINES;
  return more > 0 ? [...lines.slice(0, MAX_LINES), t('And {count} more', { count: more })] : lines;
}
