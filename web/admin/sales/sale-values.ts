import type { FormErrors, UseFormReturnType } from '@mantine/form';
import { DateTime } from 'luxon';
import { defaultPaymentGraceSeconds } from '../../../src/client/payment-grace.js';
import { type Count, countOrNull } from '../../shared/count.js';
import { preferences } from '../../shared/preferences.js';
import { t } from '../../shared/text.js';
import type { Sale } from '../api/types.js';
import { changedFields, countFrom, required, slugError } from '../parts/fields.js';
import { BLANK_ITEM, itemBody, itemErrors, itemFrame, type ItemValues, itemValues } from './item-values.js';
import { roomBody, roomErrors, type RoomValues } from './room-values.js';
import {
  accessBody,
  accessErrors,
  type AccessValues,
  accessValues,
  groupBody,
  groupErrors,
  type GroupValues,
} from './rule-values.js';

// A sale as a form holds it, and the way there and back.

const WEEK_SECONDS = 604_800;
const MAX_TITLE_LENGTH = 200;
const MAX_ONE_PER = 5;

type CountName = 'limitPerBuyer' | 'maxLapsedOrders' | 'linePerSecond' | 'paymentGraceSeconds';

export interface SaleValues
  extends
    Omit<Sale, CountName | 'items' | 'access' | 'groups' | 'room' | 'status' | 'endedAt'>,
    Record<CountName, Count> {
  items: ItemValues[];
  access: AccessValues[];
  groups: GroupValues[];
  room: RoomValues | null;
}

export interface SaleFormProps {
  form: UseFormReturnType<SaleValues>;
  /** The sale that is being edited, if it exists already. */
  sale?: Sale;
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
    paymentGraceSeconds: '',
    latePaymentSeconds: 3600,
    limitPerBuyer: 1,
    maxLapsedOrders: '',
    visibility: 'public',
    showStock: true,
    line: 'off',
    regionIds: [],
    metadata: {},
    carts: false,
    linePerSecond: '',
    room: null,
    challenge: 'off',
    test: false,
    access: [],
    onePer: [],
    groups: [],
    items: [BLANK_ITEM],
  };
}

export function hasOwnGrace(sale: Sale): boolean {
  return sale.paymentGraceSeconds !== defaultPaymentGraceSeconds(sale.paymentWindowSeconds);
}

export function saleValues(sale: Sale): SaleValues {
  return {
    ...sale,
    limitPerBuyer: sale.limitPerBuyer ?? '',
    maxLapsedOrders: sale.maxLapsedOrders ?? '',
    linePerSecond: sale.linePerSecond ?? '',
    paymentGraceSeconds: hasOwnGrace(sale) ? sale.paymentGraceSeconds : '',
    access: sale.access.map(accessValues),
    groups: sale.groups.map(({ id, limitPerBuyer }) => ({ id, limitPerBuyer: limitPerBuyer ?? '' })),
    items: sale.items.map((item) => itemValues(item, sale.currency)),
  };
}

/** The slots, the access rules and the room's opening, as far from the sale's start as they were from `formerStart`. */
export function movedTimes(sale: SaleValues, formerStart: string): Pick<SaleValues, 'items' | 'access' | 'room'> {
  const byMs = Date.parse(sale.startsAt) - Date.parse(formerStart);
  const moved = (time: string) => time && new Date(Date.parse(time) + byMs).toISOString();
  return {
    items: sale.items.map((item) => ({ ...item, startsAt: moved(item.startsAt), endsAt: moved(item.endsAt) })),
    access: sale.access.map((rule) => ({ ...rule, startsAt: moved(rule.startsAt) })),
    room: sale.room && { ...sale.room, opensAt: moved(sale.room.opensAt) },
  };
}

export function copiedSale(sale: Sale): SaleValues {
  const durationMs = Date.parse(sale.endsAt) - Date.parse(sale.startsAt);
  const marked = t('{title} (copy)', { title: sale.title });
  const title = marked.length > MAX_TITLE_LENGTH ? sale.title : marked;
  const copy = { ...saleValues(sale), id: '', title, ...upcomingWindow(durationMs) };
  return { ...copy, ...movedTimes(copy, sale.startsAt) };
}

/** Without the spaces around the names by which items and groups refer to each other. */
export function trimmed(sale: SaleValues): SaleValues {
  return {
    ...sale,
    groups: sale.groups.map((group) => ({ ...group, id: group.id.trim() })),
    items: sale.items.map((item) => ({
      ...item,
      sku: item.sku.trim(),
      group: item.group.trim(),
      stockOf: item.stockOf.trim(),
    })),
  };
}

/** The fields that can also be changed later. */
function settingsBody(sale: SaleValues) {
  const { title, startsAt, endsAt, visibility, showStock, line, regionIds, metadata, carts, challenge } = sale;
  return {
    title: title.trim(),
    startsAt,
    endsAt,
    visibility,
    showStock,
    line,
    regionIds,
    metadata,
    carts,
    challenge,
    room: sale.room && roomBody(sale.room),
    access: sale.access.map(accessBody),
    groups: sale.groups.map(groupBody),
    onePer: sale.onePer,
    linePerSecond: countOrNull(sale.linePerSecond),
    paymentWindowSeconds: sale.paymentWindowSeconds,
    paymentGraceSeconds: countOrNull(sale.paymentGraceSeconds),
    latePaymentSeconds: sale.latePaymentSeconds,
    limitPerBuyer: countOrNull(sale.limitPerBuyer),
    maxLapsedOrders: countOrNull(sale.maxLapsedOrders),
  };
}

/** Within the room too, whose rate a colleague may be changing. */
export function editBody(before: SaleValues, after: SaleValues) {
  const body = changedFields(settingsBody(before), settingsBody(after));
  return body.room && before.room ? { ...body, room: changedFields(roomBody(before.room), body.room) } : body;
}

export function newSaleBody(sale: SaleValues) {
  const { id, currency, test, items } = trimmed(sale);
  return { id, currency, test, items: items.map((item) => itemBody(item, currency)), ...settingsBody(sale) };
}

function errorsOfList<Row>(name: string, rows: Row[], errorsOf: (row: Row, index: number) => FormErrors): FormErrors {
  return Object.fromEntries(
    rows.flatMap((row, index) =>
      Object.entries(errorsOf(row, index)).map(([field, error]) => [`${name}.${index}.${field}`, error]),
    ),
  );
}

function durationError(seconds: number, minSeconds: number): string | null {
  if (Number.isInteger(seconds) && seconds >= minSeconds && seconds <= WEEK_SECONDS) return null;
  return t('Enter a time of up to 7 days');
}

export function settingsErrors(sale: SaleValues, saved?: SaleValues): FormErrors {
  const isBackwards = Date.parse(sale.endsAt) <= Date.parse(sale.startsAt);
  const groupIds = sale.groups.map(({ id }) => id.trim());
  return {
    id: sale.id === '' ? null : slugError(sale.id),
    title: required(sale.title),
    startsAt: required(sale.startsAt),
    endsAt: isBackwards ? t('The end must be after the start') : required(sale.endsAt),
    paymentWindowSeconds: durationError(sale.paymentWindowSeconds, 1),
    paymentGraceSeconds: countFrom(0, { isOptional: true, max: 3600 })(sale.paymentGraceSeconds),
    latePaymentSeconds: durationError(sale.latePaymentSeconds, 0),
    limitPerBuyer: countFrom(1, { isOptional: true })(sale.limitPerBuyer),
    maxLapsedOrders: countFrom(1, { isOptional: true })(sale.maxLapsedOrders),
    linePerSecond: countFrom(1, { isOptional: true })(sale.linePerSecond),
    onePer: sale.onePer.length > MAX_ONE_PER ? t('Name at most {max} fields', { max: MAX_ONE_PER }) : null,
    ...(sale.room && roomErrors(sale.room, sale.endsAt, Boolean(saved?.room))),
    ...errorsOfList('access', sale.access, (rule) => accessErrors(rule, sale)),
    ...errorsOfList('groups', sale.groups, (group, index) =>
      groupErrors(group, sale, groupIds.indexOf(group.id.trim()) < index),
    ),
  };
}

export function newSaleErrors(sale: SaleValues): FormErrors {
  const frame = itemFrame(trimmed(sale));
  const { items } = trimmed(sale);
  const skus = items.map(({ sku }) => sku);
  return {
    ...settingsErrors(sale),
    ...errorsOfList('items', items, (item, index) => itemErrors(item, frame, skus.indexOf(item.sku) < index)),
  };
}
