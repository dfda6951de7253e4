import type { FormErrors, UseFormReturnType } from '@mantine/form';
import { DateTime } from 'luxon';
import { defaultPaymentGraceSeconds } from '../../../src/client/payment-grace.js';
import { type Count, countOrNull } from '../../shared/count.js';
import { preferences } from '../../shared/preferences.js';
import { t } from '../../shared/text.js';
import type { Sale } from '../api/types.js';
import { changedFields, mergedFields, mergedRows } from '../parts/edits.js';
import { countFrom, type Duration, durationOf, required, secondsOf, slugError } from '../parts/fields.js';
import { instantOf, msOf, timeError } from '../parts/time-field.js';
import { BLANK_ITEM, itemBody, itemErrors, itemFrame, type ItemValues, itemValues } from './item-values.js';
import { roomBody, roomErrors, type RoomValues, roomValues } from './room-values.js';
import {
  accessBody,
  accessErrors,
  type AccessValues,
  accessValues,
  groupBody,
  groupErrors,
  type GroupValues,
} from './rule-values.js';
import { type SaleTimes, withStart } from './sale-times.js';

// A sale as a form holds it, and the way there and back.

const WEEK_SECONDS = 604_800;
const MAX_TITLE_LENGTH = 200;
const MAX_ONE_PER = 5;

type CountName = 'limitPerBuyer' | 'maxLapsedOrders' | 'linePerSecond' | 'paymentGraceSeconds';
type DurationName = 'paymentWindowSeconds' | 'latePaymentSeconds';

export interface SaleValues
  extends
    Omit<Sale, CountName | DurationName | 'items' | 'access' | 'groups' | 'room' | 'status' | 'endedAt'>,
    Pick<SaleTimes, 'placedFor'>,
    Record<CountName, Count>,
    Record<DurationName, Duration> {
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

function nextHour(): DateTime {
  return DateTime.now().setZone(preferences.timeZone).startOf('hour').plus({ hours: 1 });
}

export function blankSale(): SaleValues {
  const startsAt = nextHour().toJSDate().toISOString();
  return {
    id: '',
    title: '',
    currency: preferences.language === 'zh' ? 'CNY' : 'USD',
    startsAt,
    placedFor: startsAt,
    endsAt: nextHour().plus({ hours: 2 }).toJSDate().toISOString(),
    paymentWindowSeconds: durationOf(900),
    paymentGraceSeconds: '',
    latePaymentSeconds: durationOf(3600),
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
    placedFor: sale.startsAt,
    paymentWindowSeconds: durationOf(sale.paymentWindowSeconds),
    latePaymentSeconds: durationOf(sale.latePaymentSeconds),
    room: sale.room && roomValues(sale.room),
    limitPerBuyer: sale.limitPerBuyer ?? '',
    maxLapsedOrders: sale.maxLapsedOrders ?? '',
    linePerSecond: sale.linePerSecond ?? '',
    paymentGraceSeconds: hasOwnGrace(sale) ? sale.paymentGraceSeconds : '',
    access: sale.access.map(accessValues),
    groups: sale.groups.map(({ id, limitPerBuyer }) => ({ id, limitPerBuyer: limitPerBuyer ?? '' })),
    items: sale.items.map((item) => itemValues(item, sale.currency)),
  };
}

export function copiedSale(sale: Sale): SaleValues {
  const marked = t('{title} (copy)', { title: sale.title });
  const title = marked.length > MAX_TITLE_LENGTH ? sale.title : marked;
  return withStart({ ...saleValues(sale), id: '', title }, nextHour().toJSDate().toISOString(), preferences.timeZone);
}

/** The form after a colleague's edit: what the operator changed stays, and the rest is as the colleague left it. */
export function mergedSale(base: SaleValues, mine: SaleValues, theirs: SaleValues): SaleValues {
  const merged = mergedFields(base, mine, theirs);
  const versions = <Name extends keyof SaleValues>(
    name: Name,
  ): [SaleValues[Name], SaleValues[Name], SaleValues[Name]] => [base[name], mine[name], theirs[name]];
  const skus = new Set(theirs.items.map(({ sku }) => sku));
  return {
    ...merged,
    regionIds: mergedRows(versions('regionIds')),
    onePer: mergedRows(versions('onePer')),
    access: mergedRows(versions('access')),
    groups: mergedRows(versions('groups'), ({ id }) => id),
    items: mergedRows(versions('items'), ({ sku }) => sku).filter(({ sku }) => skus.has(sku)),
    room: base.room && mine.room && theirs.room ? mergedFields(base.room, mine.room, theirs.room) : merged.room,
  };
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
  const { title, visibility, showStock, line, regionIds, metadata, carts, challenge } = sale;
  return {
    title: title.trim(),
    startsAt: instantOf(sale.startsAt),
    endsAt: instantOf(sale.endsAt),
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
    paymentWindowSeconds: secondsOf(sale.paymentWindowSeconds),
    paymentGraceSeconds: countOrNull(sale.paymentGraceSeconds),
    latePaymentSeconds: secondsOf(sale.latePaymentSeconds),
    limitPerBuyer: countOrNull(sale.limitPerBuyer),
    maxLapsedOrders: countOrNull(sale.maxLapsedOrders),
  };
}

export function editBody(before: SaleValues, after: SaleValues) {
  const body = changedFields(settingsBody(before), settingsBody(after));
  const slotOf = ({ sku, startsAt, endsAt }: ItemValues) => ({
    sku,
    startsAt: instantOf(startsAt) ?? null,
    endsAt: instantOf(endsAt) ?? null,
  });
  const savedSlots = new Set(before.items.map((item) => JSON.stringify(slotOf(item))));
  const slots = after.items.map(slotOf).filter((slot) => !savedSlots.has(JSON.stringify(slot)));
  return {
    ...body,
    ...(body.room && before.room && { room: changedFields(roomBody(before.room), body.room) }),
    ...(slots.length > 0 && { slots }),
  };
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

function durationError(duration: Duration, minSeconds: number): string | null {
  const seconds = secondsOf(duration);
  if (Number.isInteger(seconds) && seconds >= minSeconds && seconds <= WEEK_SECONDS) return null;
  return t('Enter a time of up to 7 days');
}

/** The form of a saved sale shows no items, though their slots move with its start. */
function skippedSlotError({ items }: SaleValues): string | null {
  const item = items.find(({ startsAt, endsAt }) => timeError(startsAt) ?? timeError(endsAt));
  return item ? t('The clocks skip the time to which the slot of {sku} would move', { sku: item.sku }) : null;
}

export function settingsErrors(sale: SaleValues, saved?: SaleValues): FormErrors {
  const isBackwards = msOf(sale.endsAt) <= msOf(sale.startsAt);
  const groupIds = sale.groups.map(({ id }) => id.trim());
  return {
    id: sale.id === '' ? null : slugError(sale.id),
    title: required(sale.title),
    startsAt: required(sale.startsAt) ?? timeError(sale.startsAt) ?? (saved && skippedSlotError(sale)),
    endsAt: isBackwards ? t('The end must be after the start') : (required(sale.endsAt) ?? timeError(sale.endsAt)),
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
