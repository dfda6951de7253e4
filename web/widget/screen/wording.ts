// Names and sentences that several parts of the screen share.
import type { Item, Sale } from '../../../src/client/index.js';
import type { Text } from '../words.js';
import { type Facts, itemOf, type Scene, takesCode } from './facts.js';
import { type Limit, limitOf } from './limits.js';
import type { Figure } from './model.js';

/** Items of one group that have a size are one card. */
export function sizeOf({ group, metadata }: Item): string | undefined {
  return (group !== null && metadata.variant?.trim()) || undefined;
}

export function groupTitleOf(sale: Sale, item: Item): string {
  const members = sale.items.filter(({ group }) => group === item.group);
  const given = members.find(({ metadata }) => metadata.groupTitle)?.metadata.groupTitle;
  return given ?? (members.every(({ title }) => title === item.title) ? item.title : item.group!);
}

export function titleOf(facts: Facts, sku: string): string {
  const item = itemOf(facts, sku);
  if (!item) return new Map(facts.buyer?.kept.titles).get(sku) ?? sku;
  return sizeOf(item) ? `${groupTitleOf(facts.sale!, item)} · ${sizeOf(item)}` : item.title;
}

export function limitText(scene: Scene, limit: Limit, item: Item | undefined): string {
  const { sale, t } = scene;
  const count = sale && item && limitOf(limit, sale, item);
  if (!count) return t('You have reached your limit.');
  if (limit === 'sale') return t('This sale is limited to {count} for each buyer.', { count });
  const title = limit === 'group' ? groupTitleOf(sale, item) : titleOf(scene, item.sku);
  return t('{item} is limited to {count} for each buyer.', { item: title, count });
}

/** Why no access rule lets this buyer in, as far as a buyer can tell. */
export function barredText({ sale, buyer }: Facts): Text {
  if (
    !sale ||
    sale.access.length === 0 ||
    sale.access.some(({ kind }) => kind === 'everyone') ||
    buyer?.access?.codeAccepted
  )
    return 'Your account cannot take part in this sale. Please ask the shop.';
  if (!takesCode(sale)) return 'This sale is for members only.';
  return buyer?.code ? wrongCodeText(sale) : 'This sale needs an access code.';
}

export function wrongCodeText({ access }: Sale): Text {
  const isPersonal = access.some(({ kind }) => kind === 'invited');
  return isPersonal ? 'That code is not valid, or somebody else has used it.' : 'That code is not valid.';
}

/** Our clock is late by a reply's way here, so without `mostMs` 15 minutes would start at 15:01. */
export function countdown({ nowMs, t }: Scene, label: Text, to: string, mostMs = Infinity): Figure {
  const seconds = Math.max(0, Math.ceil(Math.min(Date.parse(to) - nowMs, mostMs) / 1000));
  const days = Math.floor(seconds / 86_400);
  const time = new Date((seconds % 86_400) * 1000).toISOString().slice(seconds < 3600 ? 14 : 11, 19);
  return { label: t(label), value: days > 0 ? t('{days}d {time}', { days, time }) : time, isTimer: true };
}
