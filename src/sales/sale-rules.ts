import { randomBytes } from 'node:crypto';
import { timeMs } from '../http/validation/formats.js';
import { type FieldError, Problem } from '../http/problems/problem.js';
import type { SaleRecord } from '../ledger/records/records.js';
import { accessErrors, accessRuleOf } from './access.js';
import { editedRoom, roomErrors } from './room-rules.js';
import { type Item, itemsBySku, poolOf } from './sale-state.js';
import { hasEnded, hasStarted } from './sale-status.js';
import type { ItemEdit, NewSale, SaleEdit } from './sale.dto.js';
import { edgeOutside, edgeUnlikeOwners } from './slots.js';

// What may be asked of a sale's definition, beyond each field's own rule.

export const TWICE = { message: 'is there twice', code: 'duplicate' };
export const CLOSED = new Problem('invalid_state', 'The sale is closed, and can no longer be changed.').coded(
  'sale_closed',
);

/** `variant` sets or removes that one key of the metadata. */
export type ItemChange = ItemEdit & { sku: string; variant?: string | null };

/** Names a field of the change at this index, as the caller's request has it. */
export type FieldName = (
  index: number,
  field: 'sku' | 'price' | 'stock' | 'limitPerBuyer' | 'group' | 'variant' | 'stockOf' | 'startsAt' | 'endsAt',
) => string;

export function newSeed(): string {
  return randomBytes(32).toString('hex');
}

export function newSale(request: NewSale, nowMs: number): SaleRecord {
  const defaults: SaleRecord = {
    version: 1,
    startsAt: timeMs(request.startsAt),
    endsAt: timeMs(request.endsAt),
    endedAt: null,
    paused: false,
    paymentWindowSeconds: 900,
    paymentGraceSeconds: null,
    latePaymentSeconds: 3600,
    limitPerBuyer: 1,
    maxLapsedOrders: null,
    visibility: 'public',
    line: 'off',
    currency: request.currency,
    showStock: true,
    seed: newSeed(),
    createdAt: nowMs,
    regionIds: [],
    title: request.title,
    metadata: {},
    carts: false,
    linePerSecond: null,
    groups: [],
    access: [],
    room: null,
    challenge: 'off',
    test: request.test ?? false,
    reportsStock: true,
    onePer: [],
    personKey: null,
  };
  return editedSale(defaults, [], request, nowMs);
}

export function editedSale(sale: SaleRecord, items: Item[], edit: SaleEdit, nowMs: number): SaleRecord {
  const { startsAt, endsAt, regionIds, title, metadata, visibility, showStock, line } = edit;
  const { paymentWindowSeconds, latePaymentSeconds, limitPerBuyer, maxLapsedOrders, carts, linePerSecond } = edit;
  const edited = withGiven(sale, {
    startsAt: timeMs(startsAt),
    endsAt: timeMs(endsAt),
    regionIds: regionIds === undefined ? undefined : [...new Set(regionIds)],
    title,
    metadata,
    visibility,
    showStock,
    line,
    paymentWindowSeconds,
    paymentGraceSeconds: edit.paymentGraceSeconds,
    latePaymentSeconds,
    limitPerBuyer,
    maxLapsedOrders,
    carts,
    linePerSecond,
    groups: edit.groups?.map(({ id, limitPerBuyer = null }) => ({ id, limitPerBuyer })),
    access: edit.access?.map(accessRuleOf),
    room: edit.room && editedRoom(sale.room, edit.room, nowMs),
    challenge: edit.challenge,
    onePer: edit.onePer,
  });
  if (edited.onePer.length > 0 || edited.access.some(({ invited }) => invited)) edited.personKey ??= newSeed();
  if ((edit.test ?? sale.test) !== sale.test) throw Problem.invalidField('test', 'is fixed at creation', 'fixed');
  if (edited.startsAt !== sale.startsAt && (hasStarted(sale, nowMs) || hasEnded(sale, nowMs))) {
    throw new Problem('invalid_state', 'startsAt can change only while the sale is scheduled.').coded('start_has_come');
  }
  if (edited.endsAt !== sale.endsAt && hasEnded(sale, nowMs)) {
    throw new Problem('invalid_state', 'endsAt cannot change once the sale has ended.').coded('end_has_come');
  }
  if (edited.endsAt <= edited.startsAt) {
    throw endsAt === undefined
      ? Problem.invalidField('startsAt', 'must be before endsAt', 'before_end')
      : Problem.invalidField('endsAt', 'must be after startsAt', 'after_start');
  }
  const errors = [...accessErrors(edited), ...groupErrors(edited), ...roomErrors(edited), ...itemErrors(edited, items)];
  if (errors.length > 0) throw Problem.invalid(errors);
  return edited;
}

/** What an edit of the sale would break of its items. */
function itemErrors(sale: SaleRecord, items: Item[]): FieldError[] {
  const groupIds = new Set(sale.groups.map(({ id }) => id));
  const bySku = itemsBySku(items);
  for (const item of items) {
    const { sku, group } = item;
    const error = (field: string, message: string, code: string): FieldError[] => [
      { field, message, code, params: { sku, ...(group !== null && { group }) } },
    ];
    if (exceedsSaleLimit(item, sale))
      return error('limitPerBuyer', `must not be below the limit of item ${sku}`, 'below_item_limit');
    if (group !== null && !groupIds.has(group))
      return error('groups', `must keep ${group}, which item ${sku} names`, 'group_in_use');
    if (edgeOutside(sale, item)) {
      const field = edgeOutside({ ...sale, endsAt: Infinity }, item) ? 'startsAt' : 'endsAt';
      return error(field, `would leave the slot of item ${sku} outside the sale`, 'slot_cut_off');
    }
    if (edgeUnlikeOwners(sale, item, poolOf(item, bySku))) {
      return error('line', `needs item ${sku} to have the slot of the item whose stock it shares`, 'slot_of_owner');
    }
  }
  return [];
}

function groupErrors({ groups }: SaleRecord): FieldError[] {
  const seen = new Set<string>();
  return groups.flatMap(({ id }, at) => {
    const isRepeat = seen.has(id);
    seen.add(id);
    return isRepeat ? [{ field: `groups[${at}].id`, ...TWICE }] : [];
  });
}

export function exceedsSaleLimit(item: Item, sale: SaleRecord): boolean {
  return (item.limitPerBuyer ?? 0) > (sale.limitPerBuyer ?? Infinity);
}

export function withGiven<T extends object>(record: T, fields: Partial<T>): T {
  return { ...record, ...Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) };
}
