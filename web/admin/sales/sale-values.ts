import type { FormErrors } from '@mantine/form';
import { DateTime } from 'luxon';
import { type Count, countOrNull, numberOf } from '../../shared/count.js';
import { toMajor, toMinor } from '../../shared/money.js';
import { preferences } from '../../shared/preferences.js';
import { t } from '../../shared/text.js';
import type { Item, Sale } from '../api/types.js';
import { amountError, countFrom, required, slugError } from '../parts/fields.js';

// A sale and its items as a form holds them, and the way there and back.

const WEEK_SECONDS = 604_800;
export const MAX_TITLE_LENGTH = 200;

export interface ItemValues extends Pick<Item, 'sku' | 'title' | 'active' | 'metadata'> {
  price: string;
  stock: Count;
  limitPerBuyer: Count;
}

type CountName = 'limitPerBuyer' | 'maxLapsedOrders';

export interface SaleValues extends Omit<Sale, CountName | 'items' | 'status'>, Record<CountName, Count> {
  items: ItemValues[];
}

export const BLANK_ITEM: ItemValues = {
  sku: '',
  title: '',
  price: '',
  stock: '',
  limitPerBuyer: '',
  active: true,
  metadata: {},
};

export function itemValues(
  { sku, title, price, stock, limitPerBuyer, active, metadata }: Item,
  currency: string,
): ItemValues {
  return { sku, title, price: toMajor(price, currency), stock, limitPerBuyer: limitPerBuyer ?? '', active, metadata };
}

export function itemBody(item: ItemValues, currency: string) {
  return {
    ...item,
    title: item.title.trim() || item.sku,
    price: toMinor(item.price, currency),
    stock: numberOf(item.stock),
    limitPerBuyer: countOrNull(item.limitPerBuyer),
  };
}

export function itemErrors(
  item: ItemValues,
  currency: string,
  saleLimit: number | null,
  otherSkus: string[],
): FormErrors {
  const isAboveSale = numberOf(item.limitPerBuyer) > (saleLimit ?? Infinity);
  return {
    sku: otherSkus.includes(item.sku) ? t('Another item has this SKU') : required(item.sku),
    price: amountError(item.price, currency),
    stock: countFrom(0)(item.stock),
    limitPerBuyer: isAboveSale
      ? t('The sale allows at most {limit}', { limit: saleLimit ?? 0 })
      : countFrom(1, { isOptional: true })(item.limitPerBuyer),
  };
}

/** From the next whole hour. */
function upcomingWindow(durationMs: number): Pick<Sale, 'startsAt' | 'endsAt'> {
  const startMs = DateTime.now().setZone(preferences.timeZone).startOf('hour').plus({ hours: 1 }).toMillis();
  return { startsAt: new Date(startMs).toISOString(), endsAt: new Date(startMs + durationMs).toISOString() };
}

export function blankSale(): SaleValues {
  return {
    id: '',
    title: '',
    currency: preferences.language === 'zh' ? 'CNY' : 'USD',
    ...upcomingWindow(2 * 3_600_000),
    paymentWindowSeconds: 900,
    latePaymentSeconds: 3600,
    limitPerBuyer: 1,
    maxLapsedOrders: '',
    visibility: 'public',
    showStock: true,
    line: 'off',
    regionIds: [],
    metadata: {},
    items: [BLANK_ITEM],
  };
}

export function saleValues(sale: Sale): SaleValues {
  return {
    ...sale,
    limitPerBuyer: sale.limitPerBuyer ?? '',
    maxLapsedOrders: sale.maxLapsedOrders ?? '',
    items: sale.items.map((item) => itemValues(item, sale.currency)),
  };
}

export function copiedSale(sale: Sale): SaleValues {
  const durationMs = Date.parse(sale.endsAt) - Date.parse(sale.startsAt);
  const marked = t('{title} (copy)', { title: sale.title });
  const title = marked.length > MAX_TITLE_LENGTH ? sale.title : marked;
  return { ...saleValues(sale), id: '', title, ...upcomingWindow(durationMs) };
}

/** The fields that can also be changed later. */
export function settingsBody(sale: SaleValues) {
  const { title, startsAt, endsAt, visibility, showStock, line, regionIds, metadata } = sale;
  return {
    title: title.trim(),
    startsAt,
    endsAt,
    visibility,
    showStock,
    line,
    regionIds,
    metadata,
    paymentWindowSeconds: sale.paymentWindowSeconds,
    latePaymentSeconds: sale.latePaymentSeconds,
    limitPerBuyer: countOrNull(sale.limitPerBuyer),
    maxLapsedOrders: countOrNull(sale.maxLapsedOrders),
  };
}

function durationError(seconds: number, minSeconds: number): string | null {
  if (Number.isInteger(seconds) && seconds >= minSeconds && seconds <= WEEK_SECONDS) return null;
  return t('Enter a time of up to 7 days');
}

export function settingsErrors(sale: SaleValues): FormErrors {
  const isBackwards = Date.parse(sale.endsAt) <= Date.parse(sale.startsAt);
  return {
    id: sale.id === '' ? null : slugError(sale.id),
    title: required(sale.title),
    startsAt: required(sale.startsAt),
    endsAt: isBackwards ? t('The end must be after the start') : required(sale.endsAt),
    paymentWindowSeconds: durationError(sale.paymentWindowSeconds, 1),
    latePaymentSeconds: durationError(sale.latePaymentSeconds, 0),
    limitPerBuyer: countFrom(1, { isOptional: true })(sale.limitPerBuyer),
    maxLapsedOrders: countFrom(1, { isOptional: true })(sale.maxLapsedOrders),
  };
}

export function newSaleErrors(sale: SaleValues): FormErrors {
  const skus = sale.items.map(({ sku }) => sku.trim());
  const ofItems = sale.items.flatMap((item, index) =>
    Object.entries(
      itemErrors({ ...item, sku: skus[index]! }, sale.currency, countOrNull(sale.limitPerBuyer), skus.slice(0, index)),
    ).map(([field, error]) => [`items.${index}.${field}`, error]),
  );
  return { ...settingsErrors(sale), ...Object.fromEntries(ofItems) };
}
