import type { FormErrors } from '@mantine/form';
import { type Count, countOrNull, numberOf } from '../../shared/count.js';
import { toMajor, toMinor } from '../../shared/money.js';
import { t } from '../../shared/text.js';
import type { Item } from '../api/types.js';
import { amountError, countFrom, required } from '../parts/fields.js';
import { instantOf, msOf } from '../parts/time-field.js';
import { limitError, type SaleFrame, timeInSaleError } from './rule-values.js';

// An item as a form holds it, and the way there and back. An empty text stands for null.

export interface ItemValues
  extends
    Pick<Item, 'sku' | 'title' | 'active' | 'metadata'>,
    Record<'price' | 'group' | 'variant' | 'stockOf' | 'startsAt' | 'endsAt', string> {
  stock: Count;
  limitPerBuyer: Count;
}

export const BLANK_ITEM: ItemValues = {
  sku: '',
  title: '',
  price: '',
  stock: '',
  limitPerBuyer: '',
  active: true,
  metadata: {},
  group: '',
  variant: '',
  stockOf: '',
  startsAt: '',
  endsAt: '',
};

/** A browser takes these out of an address, so a request for such an item would go to another route. */
export function isDotSku(sku: string): boolean {
  return sku === '.' || sku === '..';
}

export function itemValues(item: Item, currency: string): ItemValues {
  const { sku, title, stock, active } = item;
  const { variant = '', ...metadata } = item.metadata;
  return {
    sku,
    title,
    price: toMajor(item.price, currency),
    stock,
    limitPerBuyer: item.limitPerBuyer ?? '',
    active,
    metadata,
    group: item.group ?? '',
    variant,
    stockOf: item.stockOf ?? '',
    startsAt: item.startsAt ?? '',
    endsAt: item.endsAt ?? '',
  };
}

export function itemBody({ variant, ...item }: ItemValues, currency: string) {
  return {
    ...item,
    metadata: { ...item.metadata, ...(variant.trim() && { variant: variant.trim() }) },
    title: item.title.trim() || item.sku,
    price: toMinor(item.price, currency),
    stock: item.stockOf ? undefined : numberOf(item.stock),
    limitPerBuyer: countOrNull(item.limitPerBuyer),
    group: item.group || null,
    stockOf: item.stockOf || null,
    startsAt: instantOf(item.startsAt) ?? null,
    endsAt: instantOf(item.endsAt) ?? null,
  };
}

/** What an item may name. */
export interface ItemFrame extends SaleFrame {
  currency: string;
  groupIds: string[];
  /** Of the items with stock of their own. */
  ownerSkus: string[];
}

export function itemFrame(
  sale: SaleFrame & { currency: string; groups: { id: string }[]; items: { sku: string; stockOf: string | null }[] },
): ItemFrame {
  const { currency, startsAt, endsAt, limitPerBuyer } = sale;
  const groupIds = sale.groups.map(({ id }) => id).filter(Boolean);
  const ownerSkus = sale.items.filter(({ sku, stockOf }) => sku && !stockOf).map(({ sku }) => sku);
  return {
    currency,
    startsAt,
    endsAt,
    limitPerBuyer,
    groupIds: [...new Set(groupIds)],
    ownerSkus: [...new Set(ownerSkus)],
  };
}

function skuError(sku: string, isTaken: boolean): string | null {
  if (isDotSku(sku)) return t('A SKU cannot be . or ..');
  return required(sku) ?? (isTaken ? t('Another item has this SKU') : null);
}

export function itemErrors(item: ItemValues, frame: ItemFrame, isSkuTaken: boolean): FormErrors {
  const { group, stockOf, startsAt, endsAt } = item;
  const isBackwards = msOf(endsAt) <= msOf(startsAt || frame.startsAt);
  return {
    sku: skuError(item.sku, isSkuTaken),
    price: amountError(item.price, frame.currency),
    stock: stockOf ? null : countFrom(0)(item.stock),
    limitPerBuyer: limitError(item.limitPerBuyer, frame),
    group: group && !frame.groupIds.includes(group) ? t('There is no such group') : null,
    stockOf: stockOf && !frame.ownerSkus.includes(stockOf) ? t('Choose an item with stock of its own') : null,
    startsAt: timeInSaleError(startsAt, frame),
    endsAt: isBackwards ? t('The end must be after the start') : timeInSaleError(endsAt, frame),
  };
}
